// SPDX-License-Identifier: GPL-2.0
#include "bench/run/measure.h"

#include "bench/run/measurements.h"
#include "bench/run/progress.h"
#include "lib/base/clock.h"

/* Of the time that the run itself took, so that it all ends within three times that. */
#define REMEDY_TIME 1.75

static int measure_levels(struct runner *runner, struct error *err)
{
	const struct request *request = runner->plan->request;
	const char *verified = request->workload->verified;
	struct strings *notes = &runner->result->notes;

	if (copies_choose(runner, err) || rounds_run(runner, err) ||
	    (request->test_verdict && runner_each(runner, experiments_run, err)))
		return -1;
	if (request->params.verify && verified)
		strings_add(notes, "Verified %s.", verified);
	else if (request->params.verify)
		strings_add(notes, "This workload has no data for --verify to check.");
	return 0;
}

static void keep_last(struct runner *runner)
{
	struct sample_order order = runner_order(runner, runner->latest, 1);
	struct result *result = runner->result;
	char path[PATH_MAX];

	worker_dir_path(order.target->dir, order.job.params, 0, path);
	string_set(&result->kept, "%s", sample_is_on_volume(&order) ? order.target->path : path);
	for (unsigned int i = 0; i < order.target->disks; i++)
		target_keep(target_disk(order.target, i), &result->notes);
}

static unsigned int count_steps(const struct runner *runner)
{
	const struct plan *plan = runner->plan;
	unsigned int steps = 0;

	for (size_t i = 0; i < plan->variants.count; i++)
		steps += raw_figures_steps(runner, &plan->variants.items[i]) +
			 dd_rows_steps(plan, &plan->variants.items[i]);
	if (!plan->workload->skips_levels)
		steps += plan->input.may_repeat + rounds_steps(plan);
	if (plan->request->test_verdict)
		steps += EXPERIMENT_COUNT * plan->variants.count;
	if (plan->request->remedies)
		steps += REMEDY_STEPS * plan->variants.count;
	return steps;
}

int measure_all(struct runner *runner, struct error *err)
{
	const struct plan *plan = runner->plan;
	uint64_t start_ns = clock_ns();
	int result = 0;

	progress_begin(count_steps(runner));
	if (runner_each(runner, raw_figures_measure, err) || dd_rows_measure(runner, err) ||
	    (!plan->workload->skips_levels && measure_levels(runner, err)))
		result = -1;
	if (!result && plan->request->remedies)
		result = remedies_run(runner, REMEDY_TIME * clock_since(start_ns), err);
	progress_end();
	if (!result && plan->request->target.keep)
		keep_last(runner);
	return result;
}
