// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/remedies.h"

#include <stdlib.h>

#include "bench/analysis/stats/stats.h"

static void fill_remedy(struct remedy *remedy)
{
	struct series without = { 0 }, with = { 0 };
	struct ratio_estimate estimate;

	for (size_t i = 0; i < remedy->nr_rounds; i++) {
		series_add(&without, measured(remedy->rounds[i].baseline_ops_per_s));
		series_add(&with, measured(remedy->rounds[i].ops_per_s));
	}
	estimate = stats_ratio(&without, &with);
	remedy->derived.speedup = estimate.ratio;
	remedy->derived.low = estimate.low;
	remedy->derived.high = estimate.high;
	remedy->derived.is_gain = estimate.low > 1 && estimate.ratio >= LEAST_GAIN;
	series_release(&without);
	series_release(&with);
}

static int best_first(const void *left, const void *right)
{
	double a = fmax(((const struct remedy *)left)->derived.speedup, 0);
	double b = fmax(((const struct remedy *)right)->derived.speedup, 0);

	return (a < b) - (a > b);
}

void remedies_fill(struct run *run)
{
	for (size_t i = 0; i < run->nr_remedies; i++)
		fill_remedy(&run->remedies[i]);
	if (run->nr_remedies)
		qsort(run->remedies, run->nr_remedies, sizeof(*run->remedies), best_first);
}
