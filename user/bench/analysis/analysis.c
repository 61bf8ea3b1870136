// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/analysis.h"

#include "bench/analysis/compare.h"
#include "bench/analysis/notes.h"
#include "bench/analysis/summary.h"
#include "bench/analysis/verdict.h"

void analysis_run(struct result *result)
{
	for (size_t i = 0; i < result->nr_runs; i++) {
		struct run *run = &result->runs[i];

		pairs_join(&run->derived.label, &run->variant);
		summary_fill(run);
		notes_fill(result, run);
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
