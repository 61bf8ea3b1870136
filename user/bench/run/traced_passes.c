// SPDX-License-Identifier: GPL-2.0
#include "bench/run/traced_passes.h"

#include <math.h>
#include <sys/param.h>

#include "bench/analysis/analysis.h"
#include "bench/run/progress.h"

/* Of a timed sample. A trace gives only shares of the time, and this is enough for those. */
#define LONGEST_PASS_NS (30 * NS_PER_S)

/* With --repeat 1 the user wants each thing done once. */
unsigned int traced_passes_steps(const struct plan *plan)
{
	if (plan->repeat == 1)
		return 0;
	return (plan->levels.count > 1 ? 2 : 1) * plan->variants.count;
}

static int trace_level(struct runner *runner, const struct variant *variant, unsigned int workers,
		       struct watch *watch, struct error *err)
{
	const struct workload *workload = runner->plan->workload;
	struct level *level = run_level(runner_run_of(runner, variant), workers, workload->op_unit);
	struct sample_order order = runner_order(runner, variant, workers);
	struct params params = variant->params;
	struct sample sample = { 0 };
	struct trace *trace = NULL;
	int result;

	progress_step("%s x %u, traced", workload->name, workers);
	params.duration_ns = MIN(params.duration_ns, LONGEST_PASS_NS);
	order.job.params = &params;
	order.watch = watch;
	order.trace = &trace;
	result = runner_hold(runner, variant, err) ? -1 : sample_take(&order, &sample, err);
	if (!result && trace) {
		trace->seconds = sample.seconds;
		trace->flush_seconds = sample.flush_seconds;
		trace->ops = sample.ops;
		trace->cpu_seconds =
			fmax(sample.usage.user_seconds + sample.usage.system_seconds, 0);
		trace->flush_cpu_seconds = fmax(sample.usage.flush_cpu_seconds, 0);
		trace->runnable_seconds = sample.usage.runnable_seconds;
		trace_free(level->trace);
		level->trace = trace;
	} else {
		trace_free(trace);
	}
	if (!sample.interrupted || level->nr_samples) {
		sample_release(&sample);
		return result;
	}
	strings_add(order.notes,
		    "The only sample is of the traced pass, which tracing may have slowed.");
	runner_record(runner, variant, workers, &sample, result);
	return result;
}

/* The highest level goes first, as it touches all the memory that any other will. */
int traced_passes_run(struct runner *runner, struct error *err)
{
	const struct plan *plan = runner->plan;
	struct watch *watch;
	int result = 0;

	if (!traced_passes_steps(plan))
		return 0;
	watch = watch_open();
	for (size_t i = 0; i < plan->variants.count && !result; i++) {
		const struct variant *variant = &plan->variants.items[i];

		result = trace_level(runner, variant, plan_top_level(plan), watch, err);
		if (!result && plan->levels.count > 1)
			result = trace_level(runner, variant, plan->levels.values[0], watch, err);
	}
	watch_close(watch);
	return result;
}

int traced_passes_retake(struct runner *runner, struct error *err)
{
	const struct variant *first = runner->plan->variants.items;
	const struct run *run = runner_run_of(runner, first);
	struct watch *watch;
	int result;

	analysis_run(runner->result);
	if (!analysis_trace_was_cold(&run->levels[run->nr_levels - 1]))
		return 0;
	watch = watch_open();
	result = trace_level(runner, first, plan_top_level(runner->plan), watch, err);
	watch_close(watch);
	return result;
}
