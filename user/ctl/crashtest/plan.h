/* SPDX-License-Identifier: GPL-2.0 */
/* Which crash states to check. The same history and seed give the same plan. */
#ifndef CTL_CRASHTEST_PLAN_H
#define CTL_CRASHTEST_PLAN_H

#include <stdint.h>

#include "ctl/crashtest/history.h"

struct crash_state {
	size_t position; /* of the cut */
	size_t printed; /* bytes of the command's output that came before it */
	size_t flushes; /* since the command began */
	size_t unflushed; /* the writes that the cut could lose */
	enum mdram_lose lose;
	uint64_t seed; /* for the driver */
};

struct crash_plan {
	struct crash_state *states; /* by rising position; for the caller to free */
	size_t count;
	/* The moments at which most can be lost, and how many of them have a state. */
	size_t cuts, covered_cuts;
};

/* There are fewer states than @wanted only if no cut can lose a write. With 0, it chooses how many. */
struct crash_plan crash_plan_make(const struct history *history, size_t wanted, uint64_t seed);

#endif
