/* SPDX-License-Identifier: GPL-2.0 */
/* What a stream of I/O has done: the latency of each call, and its progress over time. */
#ifndef BENCH_ENGINE_TALLY_H
#define BENCH_ENGINE_TALLY_H

#include <stddef.h>

#include "bench/engine/histogram.h"

/* How finely progress is noted. When @most_marks are used up, the interval doubles. */
struct tally_grid {
	uint64_t interval_ns; /* 0 for not at all */
	size_t most_marks; /* even */
};

struct tally {
	struct histogram reads, writes, syncs;
	struct tally_grid grid;
	uint64_t start_ns, next_mark_ns;
	uint64_t *marks; /* the I/Os done by the end of each interval */
	size_t nr_marks;
};

/* Starts afresh. @tally is zeroed, or has been started before. */
void tally_start(struct tally *tally, struct tally_grid grid, uint64_t start_ns);
void tally_release(struct tally *tally);

void tally_add_marks(struct tally *tally, uint64_t now_ns);

/* Call it before counting the I/Os that ended at @now_ns. */
static inline void tally_advance(struct tally *tally, uint64_t now_ns)
{
	if (now_ns >= tally->next_mark_ns)
		tally_add_marks(tally, now_ns);
}

static inline uint64_t tally_ios(const struct tally *tally)
{
	return tally->reads.count + tally->writes.count;
}

/* The I/Os done within @ns of the start, which is a whole number of intervals above 0. */
uint64_t tally_ios_within(const struct tally *tally, uint64_t ns);

#endif
