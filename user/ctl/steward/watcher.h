/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device that stays can be mounted by anyone, at any time. The watcher is one process for all such
 * devices. It gives each filesystem that appears on them a steward, and replaces a steward that was
 * killed. It ends with the last of the devices that were made since the one that it began for.
 *
 * One that starts in a job or a container serves a single device, under a lock that no other needs.
 */
#ifndef CTL_STEWARD_WATCHER_H
#define CTL_STEWARD_WATCHER_H

#include "lib/base/strings.h"
#include "lib/mdram/control.h"

/* Starts the watcher if @device needs it and it is not running. Warns after a failure. */
void watcher_start(const struct control_device *device, struct strings *warnings);

/* After a job: starts one for each device from @first_id on, since the job may have made it. */
void watcher_replace(uint64_t first_id, struct strings *warnings);

#endif
