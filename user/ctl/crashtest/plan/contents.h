/* SPDX-License-Identifier: GPL-2.0 */
/* What each write of a run changed, sector by sector. It tells whether two states are the same disk. */
#ifndef CTL_CRASHTEST_PLAN_CONTENTS_H
#define CTL_CRASHTEST_PLAN_CONTENTS_H

#include "ctl/crashtest/state.h"

struct sector_change;

struct write_effect {
	struct span changed; /* from the first sector that differs to the last; may be empty */
	bool overwrites; /* one of those held more than zeros */
	uint64_t digest; /* of the disk before it, with all earlier writes kept */
	size_t first_sector; /* in the list of changes */
};

struct contents {
	const struct history *history;
	struct write_effect *writes; /* for each event, and one more */
	struct sector_change *changes;
	size_t change_count;
	struct map pages; /* numbers those that were written, from 1 */
	size_t page_count;
	size_t *visits; /* for each of their sectors: the last digest that has settled it */
	size_t digests;
};

/* Needs contents_release() in either case. */
int contents_read(const struct run *run, struct contents *contents, struct error *err);
void contents_release(struct contents *contents);

/*
 * What contents_read() does with each event in turn, from where the command began, given the bytes of its
 * range before and after. Both are NULL for a flush, and for a range that is too long to read.
 */
void contents_add(struct contents *contents, size_t event, const char *before, const char *after);

/* Of a state of the disk. It is 0 for the disk on which the command began. */
uint64_t contents_digest(struct contents *contents, const struct crash_state *state);

#endif
