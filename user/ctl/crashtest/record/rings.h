/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the requests that a program is about to submit to io_uring or to Linux's older AIO. */
#ifndef CTL_CRASHTEST_RECORD_RINGS_H
#define CTL_CRASHTEST_RECORD_RINGS_H

#include "ctl/crashtest/record/action.h"

struct ring;

/* A zeroed one knows of no ring. */
struct rings {
	struct ring *items;
	size_t count;
};

/*
 * Takes the one action in @actions, of any type. After a submission it adds an action for each
 * request, which is ACTION_UNKNOWN for one that cannot be read.
 */
void rings_expand(struct rings *rings, pid_t tid, struct actions *actions);
void rings_release(struct rings *rings);

#endif
