/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the kernel write back, between a program's calls, what it might have written by itself. */
#ifndef CTL_CRASHTEST_RECORD_STEER_H
#define CTL_CRASHTEST_RECORD_STEER_H

#include "ctl/crashtest/history.h"

#define STEER_MAX_DIRTY 64

struct dirty_file {
	size_t file;
	size_t first, last; /* the calls that have changed it since it was clean */
	bool has_grown;
};

/* The caller sets the first group, and zeroes the rest. */
struct steering {
	struct history *history; /* has the schedule */
	const char *fs;
	size_t budget; /* of chances taken and files written back, since each adds to the recording */
	uint64_t seed;

	size_t seen, spent; /* calls; and of the budget */
	struct dirty_file dirty[STEER_MAX_DIRTY]; /* by rising @first */
	size_t dirty_count;
	unsigned int due; /* the set of schedules that have something to do */
	size_t long_write; /* the last call that wrote to several pages */
	size_t mixes; /* so far */
	uint64_t recent[3]; /* what the last calls were like */
	struct map habits; /* how often each such sequence has come */
};

/* For what a program may have changed unseen. Calls with the same @likeness do the same job. */
void steer_note_unknown(struct steering *steering, uint64_t likeness);

/* Comes between two calls. */
void steer(struct steering *steering);

static inline bool steer_waits_for_syncs(const struct steering *steering)
{
	return steering->history->schedule == SCHEDULE_REVERSE ||
	       steering->history->schedule == SCHEDULE_MIXED;
}

/* Comes before a sync of @file, or with 0, before a sync of everything and at the command's end. */
void steer_before_sync(struct steering *steering, size_t file);

void steer_release(struct steering *steering);

#endif
