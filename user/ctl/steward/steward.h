/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A steward is a process that keeps one mounted filesystem from accepting more than there is memory
 * for. driver/queue/room.h has the driver's side. It ends when the filesystem is unmounted.
 */
#ifndef CTL_STEWARD_STEWARD_H
#define CTL_STEWARD_STEWARD_H

#include "ctl/fs/mounted.h"

/* Whether @device takes its memory as it is written. */
bool steward_suits(const struct control_device *device);

/* Returns once the free space is right. Does nothing if @fs has a steward already. */
int steward_start(struct fs_mounted *fs, struct error *err);

/* For a device that has just been mounted. A filesystem that can have no steward is left alone. */
int steward_start_on(const struct control_device *device, struct error *err);

#endif
