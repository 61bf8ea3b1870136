/* SPDX-License-Identifier: GPL-2.0 */
/* A level's budget as the result shows it: the parts, their losses, and their sites. */
#ifndef BENCH_ANALYSIS_BUDGET_BUDGET_H
#define BENCH_ANALYSIS_BUDGET_BUDGET_H

#include "bench/analysis/budget/split.h"

/* Sites that are no kernel function. */
#define SITE_DRIVER "mdram"
#define SITE_DECODING "decompression"
#define SITE_QUEUE "run queue"
#define SITE_QUOTA "CPU quota"
#define SITE_FOREIGN "other programs"
#define SITE_STOLEN "hypervisor"

/* One level's splits. */
struct level_splits {
	struct level_in_run at;
	struct time_split *samples;
	struct time_split typical, traced;
	const struct level_splits *alone; /* those of one worker, which may be these; or NULL */
	bool is_at_set_limit; /* as in struct device_load */
	double growth; /* calibration_growth() over one worker */
	double noise; /* cpu_time_noise() of one worker */
};

void level_splits_init(struct level_splits *splits, struct level_in_run at,
		       const struct level_splits *alone);
void level_splits_release(struct level_splits *splits);

struct budget *budget_of(const struct level_splits *splits);

/* NULL if no time is of that kind. */
const struct budget_part *budget_part(const struct budget *budget, enum time_kind kind);

#endif
