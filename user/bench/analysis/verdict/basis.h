/* SPDX-License-Identifier: GPL-2.0 */
/* What verdict.c decided, for wording.c and advice.c to put into words. */
#ifndef BENCH_ANALYSIS_VERDICT_BASIS_H
#define BENCH_ANALYSIS_VERDICT_BASIS_H

#include "bench/analysis/stats/resources.h"
#include "bench/analysis/verdict/ranking.h"

enum reason {
	REASON_LARGEST, /* the verdict is the first of the ranking */
	REASON_SCALES,
	REASON_DEVICE_SETS_PACE, /* of a run that scales */
	REASON_TOO_SHORT,
	REASON_NOISY, /* too much so to tell whether it scales */
	REASON_SAMPLES_DIFFER,
	REASON_CONFIRMED, /* an experiment chose it */
	REASON_REFUTED, /* the experiments cleared the first of the ranking */
};

struct verdict_basis {
	const struct result *result;
	const struct run *run;
	const struct level *level; /* the highest */
	const struct level_splits *splits;
	const struct budget *budget;
	struct device_load load;
	bool has_scaling; /* there is a level of one worker, and a higher one */
	bool has_loss; /* so the ranking is of the loss, and not of the time */
	struct ranking ranking;
	bool is_close; /* between the first two */
	struct ceiling ceiling; /* if it has scaling */
	bool has_low_ceiling; /* even with every CPU, the loss would not be small */
	bool cpus_would_help;
	enum bottleneck bottleneck;
	enum reason reason;
};

/* The main site of the part that gives @bottleneck the most, or NULL. */
static inline const char *basis_site(const struct verdict_basis *basis, enum bottleneck bottleneck)
{
	const struct budget_part *part =
		budget_part(basis->budget, basis->ranking.main_kind[bottleneck]);

	return !part ? NULL : part->nr_sites ? part->sites[0].name : part->helper;
}

#endif
