// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/analysis.h"

#include "bench/analysis/cautions.h"
#include "bench/analysis/compare.h"
#include "bench/analysis/stats.h"
#include "bench/analysis/summary.h"
#include "bench/analysis/verdict.h"

/* A busy sibling thread costs less than this. Two virtual CPUs on one core cost more. */
#define SLOWED 1.8
#define UNSTEADY 0.05 /* spread */

void analysis_run(struct result *result)
{
	result_clear_derived(result);
	for (size_t i = 0; i < result->nr_runs; i++) {
		struct run *run = &result->runs[i];

		pairs_join(&run->derived.label, &run->variant);
		summary_fill(run);
		cautions_fill(result, run);
		verdict_fill(result, run);
	}
	compare_variants(result);
}

struct level *analysis_trace_level(const struct environment *environment, struct run *run)
{
	struct level *level;

	if (!run->nr_levels)
		return NULL;
	level = &run->levels[verdict_fit_level(environment, run)];
	return level->nr_samples && level->concurrency > 1 ? level : NULL;
}

struct sample *analysis_slowed_sample(struct level *level)
{
	double least = INFINITY, most = 0;
	struct sample *slowest = NULL;

	for (size_t i = 0; i < level->nr_samples; i++) {
		double seconds = measured(level->samples[i].calibration.compute_seconds);

		least = fmin(least, seconds);
		if (seconds > most) {
			most = seconds;
			slowest = &level->samples[i];
		}
	}
	return most > SLOWED * least ? slowest : NULL;
}

bool analysis_wants_samples(const struct run *run)
{
	const struct level *one = run_one_worker(run), *top;

	if (run->verdict.bottleneck != BOTTLENECK_INCONCLUSIVE || !one)
		return false;
	top = &run->levels[run->nr_levels - 1];
	return top != one && top->derived.seconds >= SHORTEST_SAMPLE_SECONDS &&
	       fmax(top->derived.spread, one->derived.spread) > UNSTEADY;
}
