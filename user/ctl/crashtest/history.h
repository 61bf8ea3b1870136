/* SPDX-License-Identifier: GPL-2.0 */
/* What a command did to the disk, and what it had printed by then. */
#ifndef CTL_CRASHTEST_HISTORY_H
#define CTL_CRASHTEST_HISTORY_H

#include <stddef.h>

#include "uapi/mdram.h"

/* A position is a moment between events: the number of those before it. */
struct history {
	struct mdram_event *events; /* the mark of each is a length of @output */
	size_t count;
	size_t begin; /* the position at which the command began. All before it is durable */
	size_t end; /* where it ended. The rest is write-back of what it left in the page cache */
	size_t end_mark;
	char *output;
	size_t output_size;
};

#endif
