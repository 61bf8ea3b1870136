/* SPDX-License-Identifier: GPL-2.0 */
/* Which crash states to check, and in what order. The same runs and seed give the same plan. */
#ifndef CTL_CRASHTEST_PLAN_PLAN_H
#define CTL_CRASHTEST_PLAN_PLAN_H

#include "ctl/crashtest/plan/recipe.h"

struct plan_request {
	const struct run *runs;
	struct contents *contents; /* for each of them */
	size_t run_count;
	bool is_portable; /* also states of the first run that only POSIX allows */
	size_t least,
		most; /* states. Between the two, their number follows from that of the cuts */
	uint64_t seed;
};

struct planned {
	struct recipe recipe;
	size_t number; /* from 0, by run and then by time */
	bool is_torn;
	bool is_checked; /* for the caller */
};

struct crash_plan {
	struct menu menu;
	struct planned
		*states; /* harshest first. There are fewer than asked for if no more differ */
	size_t count;
};

struct crash_plan crash_plan_make(const struct plan_request *request);
void crash_plan_release(struct crash_plan *plan);

/* Needs state_release(). */
struct crash_state crash_plan_state(const struct crash_plan *plan, size_t index);

/* Counts of what a test has, and of what its checked states have covered. */
struct coverage {
	size_t planned, torn, portable; /* states */
	unsigned int schedules; /* the set of those whose runs have a checked state of the disk */
	bool has_portable; /* states to check */
	size_t cuts, covered_cuts;
	size_t lines,
		covered_lines; /* the cuts of the first run that come next after a printed line */
};

void crash_plan_add_coverage(const struct crash_plan *plan, bool has_first_run,
			     struct coverage *coverage);

#endif
