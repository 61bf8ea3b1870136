/* SPDX-License-Identifier: GPL-2.0 */
/* Holding a device's filesystems still, and saying what could not be held. For a worker. */
#ifndef CTL_FREEZE_H
#define CTL_FREEZE_H

#include "ctl/process/guardian.h"
#include "lib/base/strings.h"
#include "lib/block/blockdev.h"
#include "lib/mdram/control.h"

struct freeze {
	struct blockdev disk;
	struct guardians guardians; /* a place for each use of the disk; one for each filesystem */
	struct strings *warnings;
};

/* Flushes the caches of @device and its partitions, and freezes what can be frozen. */
int freeze_begin(struct freeze *freeze, const struct control_device *device,
		 struct strings *warnings, struct error *err);

/* Whether a filesystem was thawed early, because this process stood still. */
bool freeze_has_lapsed(const struct freeze *freeze);

/* Thaws. If a copy was made, warns of whatever was not frozen for it. */
void freeze_end(struct freeze *freeze, bool copied);

/* Ends a stall of @device, and a freeze of its mount @dir, whoever began them. @dir may be NULL. */
void freeze_unblock(const struct control_device *device, const char *dir);

#endif
