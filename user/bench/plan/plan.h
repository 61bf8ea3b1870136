/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that is settled, and checked, before the first sample. */
#ifndef BENCH_PLAN_PLAN_H
#define BENCH_PLAN_PLAN_H

#include "bench/plan/variant.h"
#include "bench/run/sample.h"

struct plan {
	const struct options *options;
	const struct workload *workload;
	struct variants variants; /* one for each run of the result, in the same order */
	struct result *result;

	struct levels levels;
	unsigned int repeat;
	enum engine raw_engine; /* for the raw figures, whatever the workload uses */
	struct input input;
	struct target *targets;
	size_t target_count;
	const struct variant *latest; /* the last to have used its target */
};

static inline unsigned int plan_top_level(const struct plan *plan)
{
	return plan->levels.values[plan->levels.count - 1];
}

static inline struct run *plan_run(const struct plan *plan, const struct variant *variant)
{
	return &plan->result->runs[variant - plan->variants.items];
}

/* One input serves every variant. It is cut for the largest blocks, which sequential I/O has. */
const struct params *plan_input_params(const struct plan *plan);

/* The caller has set the first four members. plan_close() follows even a failure. */
int plan_open(struct plan *plan, struct error *err);
int plan_close(struct plan *plan, struct error *err);

/* Call before using @variant's target. Two names may be one device, so only one is held at a time. */
int plan_switch(struct plan *plan, const struct variant *variant, struct error *err);

/* An ordinary sample of @variant, for the caller to adjust and take. */
struct sample_order plan_order(const struct plan *plan, const struct variant *variant,
			       unsigned int workers);

/* Fills the result's settings, input and runs from the plan, as far as it has got. */
void plan_record(const struct plan *plan);
void plan_print(const struct plan *plan, FILE *stream);

#endif
