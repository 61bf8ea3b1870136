// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats/noise.h"

#include "bench/analysis/stats/summary.h"

#define TRUSTED_ERROR 0.1

/* Of the level's time, as a share of it. One sample shows none. */
static double error_of(const struct level *level)
{
	return fmax(level->derived.spread / sqrt((double)level->nr_samples), 0);
}

/*
 * Samples that agree can all be slow, as when the machine was busy throughout. A level that gains
 * more than it can shows the least that the error is. The factor allows for twice the error.
 */
struct noise noise_of(const struct run *run)
{
	const struct level *one = run_one_worker(run), *top;
	struct noise noise = { .factor = 1 };
	double excess = 1 + TRUSTED_ERROR;

	if (!one || run->nr_levels < 2)
		return noise;
	top = &run->levels[run->nr_levels - 1];
	if (fmax(error_of(one), error_of(top)) > TRUSTED_ERROR) {
		noise.scattered = error_of(one) > error_of(top) ? one : top;
		noise.factor = 1 + 2 * hypot(error_of(one), error_of(top));
	}
	for (const struct level *level = one + 1; level <= top; level++) {
		double gain = level->derived.effective_concurrency / level->concurrency;

		if (gain > excess) {
			excess = gain;
			noise.too_fast = level;
			noise.factor = fmax(noise.factor, gain * gain);
		}
	}
	return noise;
}
