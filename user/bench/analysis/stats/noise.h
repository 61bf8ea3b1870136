/* SPDX-License-Identifier: GPL-2.0 */
/* How far the speed-ups of a run can be trusted. */
#ifndef BENCH_ANALYSIS_STATS_NOISE_H
#define BENCH_ANALYSIS_STATS_NOISE_H

#include "bench/result/result.h"

struct noise {
	/* Of one worker and the highest level, the one whose samples lie too far apart; or NULL. */
	const struct level *scattered;
	const struct level
		*too_fast; /* its N workers do the work of clearly more than N; or NULL */
	double factor; /* by which the highest speed-up may be off; 1 if both are NULL */
};

/* Needs the summary. A run without speed-ups has no noise. */
struct noise noise_of(const struct run *run);

#endif
