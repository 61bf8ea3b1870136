// SPDX-License-Identifier: GPL-2.0
#include "bench/run/runner.h"

#include "bench/plan/check.h"
#include "bench/run/apply.h"

int runner_each(struct runner *runner, variant_pass *pass, struct error *err)
{
	const struct variants *variants = &runner->plan->variants;

	for (size_t i = 0; i < variants->count; i++)
		if (pass(runner, &variants->items[i], err))
			return -1;
	return 0;
}

/* This finds a refused value now, and not after half the samples. */
static int try_overrides(struct runner *runner, const struct variant *variant, struct error *err)
{
	struct override_undo undo = { 0 };
	int result =
		overrides_apply(&variant->overrides, runner_target(runner, variant), &undo, err);

	runner_run_of(runner, variant)->dirty_threshold_bytes = probe_dirty_threshold();
	return overrides_restore(&undo, result ? NULL : err) ? -1 : result;
}

static int open_variant(struct runner *runner, const struct variant *variant, struct error *err)
{
	if (variant->target_index == runner->targets.count &&
	    target_set_open(&runner->targets, &variant->target, err))
		return -1;
	if (plan_check(runner->plan, variant, runner_target(runner, variant), err))
		return -1;
	return variant->target.dry_run ? 0 : try_overrides(runner, variant, err);
}

int runner_open(struct runner *runner, struct error *err)
{
	return runner_each(runner, open_variant, err);
}

int runner_hold(struct runner *runner, const struct variant *variant, struct error *err)
{
	runner->latest = variant;
	return target_set_hold(&runner->targets, runner_target(runner, variant), err);
}

void runner_order_as(const struct runner *runner, const struct variant *variant,
		     struct sample_order *order)
{
	order->job.params = &variant->params;
	order->fs = plan_fs(runner->plan, variant);
	order->overrides = &variant->overrides;
	order->own_disks = variant->own_disks;
	order->own_cgroups = variant->own_cgroups;
	order->at_once = variant->at_once;
}

struct sample_order runner_order(const struct runner *runner, const struct variant *variant,
				 unsigned int workers)
{
	struct sample_order order = {
		.job = { .workload = runner->plan->workload,
			 .input = &runner->plan->input,
			 .workers = workers,
			 .copies = runner->copies },
		.target = runner_target(runner, variant),
		.notes = &runner_run_of(runner, variant)->notes,
	};

	runner_order_as(runner, variant, &order);
	return order;
}
