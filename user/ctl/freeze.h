/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holding a device's filesystems still. A guardian process does the freezing, and thaws when its
 * socket to this process closes, which it does however this process ends. Should the guardian be
 * the one to die, freeze_end() thaws.
 *
 * Between the two calls, print nothing: the output may be a file on a frozen filesystem.
 */
#ifndef CTL_FREEZE_H
#define CTL_FREEZE_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/blockdev.h"
#include "lib/control.h"

struct freeze {
	struct blockdev disk;
	struct freeze_target *targets; /* one for each use of the disk; shared with the guardian */
	int lock_fd, socket;
	pid_t guardian;
};

/* Freezes what can be frozen, and flushes the caches of @device and its partitions. */
int freeze_begin(struct freeze *freeze, const struct control_device *device, struct error *err);

/* Thaws. If a copy was made, warns of whatever could not be frozen. */
void freeze_end(struct freeze *freeze, bool copied);

/* Whether the open file @fd is on a filesystem mounted from @device or a partition of it. */
bool freeze_would_block(const struct control_device *device, int fd);

#endif
