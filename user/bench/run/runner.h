/* SPDX-License-Identifier: GPL-2.0 */
/* What changes while a plan is carried out: the open targets, and the growing result. */
#ifndef BENCH_RUN_RUNNER_H
#define BENCH_RUN_RUNNER_H

#include "bench/plan/plan.h"
#include "bench/run/sample.h"

struct runner {
	const struct plan *plan;
	struct result *result; /* with one run for each variant */
	struct target_set targets;
	const struct variant *latest; /* the last to have used its target */
	unsigned int copies; /* of the input, for each worker */
};

/*
 * The caller has set the first two members. This opens the target of each variant, and checks the
 * variant against it. target_set_close() follows even a failure.
 */
int runner_open(struct runner *runner, struct error *err);

static inline struct target *runner_target(const struct runner *runner,
					   const struct variant *variant)
{
	return runner->targets.items[variant->target_index];
}

static inline struct run *runner_run_of(const struct runner *runner, const struct variant *variant)
{
	return &runner->result->runs[variant - runner->plan->variants.items];
}

/* Call before writing to @variant's target. */
int runner_hold(struct runner *runner, const struct variant *variant, struct error *err);

/* An ordinary sample of @variant, for the caller to adjust and take. */
struct sample_order runner_order(const struct runner *runner, const struct variant *variant,
				 unsigned int workers);

/* Gives @order the settings of @variant, which need not be one of the plan's. */
void runner_order_as(const struct runner *runner, const struct variant *variant,
		     struct sample_order *order);

typedef int variant_pass(struct runner *runner, const struct variant *variant, struct error *err);

/* In order, up to the first failure. */
int runner_each(struct runner *runner, variant_pass *pass, struct error *err);

#endif
