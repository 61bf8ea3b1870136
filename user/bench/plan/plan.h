/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that is settled before the first sample. It is made in three steps:
 *
 *	plan_start()	the variants
 *	plan_lay_out()	the levels, the engines, the input's amounts, and the targets to open
 *	plan_fit()	the input, suited to the open targets
 *
 * From then on it is constant. The open targets and the result belong to the run.
 */
#ifndef BENCH_PLAN_PLAN_H
#define BENCH_PLAN_PLAN_H

#include "bench/plan/variants.h"
#include "bench/target/target.h"

struct plan {
	const struct request *request;
	const struct workload *workload;
	struct variants variants; /* one for each run of the result, in the same order */
	struct levels levels;
	unsigned int repeat;
	unsigned int most_copies; /* of the input that each worker has room for, and could need */
	enum engine raw_engine; /* for the raw figures, whatever the workload uses */
	struct input input;
	bool is_fitted;
	struct strings notes; /* where it departs from the request */
};

/* Any failure is wrong usage. plan_release() follows even that. */
int plan_start(struct plan *plan, const struct request *request, struct error *err);
void plan_release(struct plan *plan);

static inline unsigned int plan_top_level(const struct plan *plan)
{
	return plan->levels.values[plan->levels.count - 1];
}

/* The filesystem that a device gets for @variant; NULL if the workload wants none. */
static inline const struct fs_spec *plan_fs(const struct plan *plan, const struct variant *variant)
{
	return plan->workload->without_filesystem ? NULL : &variant->fs;
}

/* The size of @variant's direct I/O; 0 if it does none. */
size_t plan_direct_block(const struct plan *plan, const struct variant *variant);

/* One input serves every variant. It is cut for the largest blocks, by default the sequential ones. */
const struct params *plan_input_params(const struct plan *plan);

static inline unsigned int plan_least_copies(const struct plan *plan)
{
	return plan->request->params.copies ?: 1;
}

/* The room that one worker needs for the input as it now is, in that many copies. */
struct room plan_worker_need(const struct plan *plan);

#endif
