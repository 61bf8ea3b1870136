// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/analysis.h"

#include "bench/analysis/budget/flames.h"
#include "bench/analysis/compare/compare.h"
#include "bench/analysis/stats/dd_summary.h"
#include "bench/analysis/stats/io_summary.h"
#include "bench/analysis/stats/noise.h"
#include "bench/analysis/stats/stats.h"
#include "bench/analysis/stats/summary.h"
#include "bench/analysis/verdict/cautions.h"
#include "bench/analysis/verdict/decoding.h"
#include "bench/analysis/verdict/experiments.h"
#include "bench/analysis/verdict/remedies.h"
#include "bench/analysis/verdict/verdict.h"

/* A busy sibling thread costs less than this. Two virtual CPUs on one core cost more. */
#define SLOWED 1.8
#define COLD 1.5

void analysis_run(struct result *result)
{
	result_clear_derived(result);
	for (size_t i = 0; i < result->nr_runs; i++) {
		struct run *run = &result->runs[i];

		pairs_join(&run->derived.label, &run->variant);
		summary_fill(&result->environment, run);
		dd_summary_fill(run);
		decoding_fill(result, run);
		io_summary_fill(result, run);
		experiments_fill(run);
		remedies_fill(run);
		cautions_fill(result, run);
		verdict_fill(result, run);
		if (run->nr_levels && run->levels[run->nr_levels - 1].trace)
			flames_fill(run->levels[run->nr_levels - 1].trace);
	}
	compare_variants(result);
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

bool analysis_trace_was_cold(const struct level *level)
{
	return level_trace_slowdown(level) > COLD;
}

bool analysis_wants_samples(const struct run *run)
{
	return noise_of(run).factor > 1 &&
	       run->levels[run->nr_levels - 1].derived.seconds >= SHORTEST_SAMPLE_SECONDS;
}
