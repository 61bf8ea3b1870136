// SPDX-License-Identifier: GPL-2.0
#include "bench/run/runner.h"

#include <stdlib.h>

#include "bench/analysis/analysis.h"
#include "bench/run/experiment.h"
#include "bench/run/progress.h"
#include "bench/run/survey.h"
#include "bench/system/clock.h"

#define RETAKE_SECONDS 10 /* for a whole run */
#define EXTENDED_SECONDS 30 /* for all rounds, if some are added */
#define MOST_ROUNDS 48

typedef int variant_pass(struct plan *plan, const struct variant *variant, struct error *err);

static int for_each_variant(struct plan *plan, variant_pass *pass, struct error *err)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (pass(plan, &plan->variants.items[i], err))
			return -1;
	return 0;
}

static int take(struct plan *plan, const struct variant *variant, unsigned int workers,
		struct probe *tracer, struct sample *sample, struct error *err)
{
	struct sample_order order = plan_order(plan, variant, workers);

	order.tracer = tracer;
	*sample = (struct sample){ 0 };
	return plan_switch(plan, variant, err) ? -1 : sample_take(&order, sample, err);
}

static int take_and_discard(struct plan *plan, const struct variant *variant, unsigned int workers,
			    struct probe *tracer, struct error *err)
{
	struct sample sample;
	int result = take(plan, variant, workers, tracer, &sample, err);

	sample_release(&sample);
	return result;
}

/* At the top level, as the first use of memory is the slowest, most of all in a virtual machine. */
static int warm_up(struct plan *plan, const struct variant *variant, struct error *err)
{
	progress_step("warming up");
	/* With --repeat 1 the user wants each thing done once, and a command may be long. */
	if (plan->repeat == 1 || plan->options->params.command)
		return 0;
	return take_and_discard(plan, variant,
				variant == plan->variants.items ? plan_top_level(plan) : 1, NULL,
				err);
}

static int take_with_calibration(struct plan *plan, const struct variant *variant,
				 unsigned int workers, struct sample *sample, struct error *err)
{
	if (take(plan, variant, workers, NULL, sample, err)) {
		sample_release(sample);
		return -1;
	}
	calibration_measure(workers, &sample->calibration);
	return 0;
}

static int record_sample(struct plan *plan, const struct variant *variant, unsigned int workers,
			 struct error *err)
{
	struct level *level;
	struct sample sample;

	if (take_with_calibration(plan, variant, workers, &sample, err))
		return -1;
	level = run_level(plan_run(plan, variant), workers, plan->workload->op_unit);
	*ARRAY_APPEND(level->samples, level->nr_samples) = sample;
	return 0;
}

/*
 * Every level and variant once. The variants take turns to go first, and the levels go down and up
 * in turn, so drift favours none. Most samples of the top level then follow another, or the warm-up,
 * before a virtual machine has handed that much memory back to its host.
 */
static int run_round(struct plan *plan, unsigned int round, unsigned int rounds, struct error *err)
{
	const struct variants *variants = &plan->variants;
	bool down = plan->repeat > 1 && round % 2 == 0;

	for (size_t i = 0; i < plan->levels.count; i++) {
		unsigned int workers = plan->levels.values[down ? plan->levels.count - 1 - i : i];

		for (size_t turn = 0; turn < variants->count; turn++) {
			progress_step("%s x %u, round %u of %u", plan->workload->name, workers,
				      round + 1, rounds);
			if (record_sample(plan, &variants->items[(round + turn) % variants->count],
					  workers, err))
				return -1;
		}
	}
	return 0;
}

/* The top level goes first, since the verdict rests on it. */
static int retake_variant(struct plan *plan, const struct variant *variant, uint64_t start_ns,
			  struct error *err)
{
	struct run *run = plan_run(plan, variant);
	struct sample *slowed, sample;
	unsigned int count = 0;

	for (size_t i = run->nr_levels; i-- > 0;) {
		struct level *level = &run->levels[i];

		while ((slowed = analysis_slowed_sample(level)) &&
		       clock_since(start_ns) < RETAKE_SECONDS) {
			progress_step("%s x %u, again", plan->workload->name, level->concurrency);
			if (take_with_calibration(plan, variant, level->concurrency, &sample, err))
				return -1;
			sample_release(slowed);
			*slowed = sample;
			count++;
		}
	}
	if (count)
		strings_add(&run->notes, "Samples taken again, as the CPUs were at half speed: %u.",
			    count);
	return 0;
}

/* An emulator has no steady speed, and a command runs only as often as the user asked. */
static bool may_take_more(const struct plan *plan)
{
	return !plan->result->environment.emulated && !plan->options->params.command;
}

static int retake_slowed(struct plan *plan, struct error *err)
{
	uint64_t start_ns = clock_ns();

	if (!may_take_more(plan))
		return 0;
	for (size_t i = 0; i < plan->variants.count; i++)
		if (retake_variant(plan, &plan->variants.items[i], start_ns, err))
			return -1;
	return 0;
}

static int trace_locks(struct plan *plan, const struct variant *variant, struct error *err)
{
	struct level *level =
		analysis_trace_level(&plan->result->environment, plan_run(plan, variant));
	struct probe *tracer;
	int result = 0;

	progress_step("tracing locks");
	if (!level || plan->repeat == 1)
		return 0;
	tracer = probe_open(variant->target->devno);
	if (probe_trace_prepare(tracer))
		result = take_and_discard(plan, variant, level->concurrency, tracer, err);
	probe_trace_finish(tracer, level);
	probe_close(tracer);
	return result;
}

static int run_rounds(struct plan *plan, unsigned int from, unsigned int to, struct error *err)
{
	for (unsigned int round = from; round < to; round++)
		if (run_round(plan, round, to, err))
			return -1;
	return 0;
}

/*
 * Doubles the rounds while noise keeps the verdict open. Looking after each round would give a
 * lucky sample too many chances to decide, and a comparison of variants needs a count fixed ahead.
 */
static int extend_rounds(struct plan *plan, double seconds_a_round, struct error *err)
{
	struct run *run = plan_run(plan, plan->variants.items);
	unsigned int rounds = plan->repeat;

	if (plan->options->repeat || plan->variants.count > 1 || !may_take_more(plan))
		return 0;
	for (; 2 * rounds <= MOST_ROUNDS && 2 * rounds * seconds_a_round <= EXTENDED_SECONDS;
	     rounds *= 2) {
		analysis_run(plan->result);
		if (!analysis_wants_samples(run))
			break;
		if (run_rounds(plan, rounds, 2 * rounds, err))
			return -1;
	}
	if (rounds > plan->repeat)
		strings_add(&run->notes, "Took %u rounds, as the first %u were noisy.", rounds,
			    plan->repeat);
	return 0;
}

static int run_workload(struct plan *plan, struct error *err)
{
	const char *verified = plan->workload->verified;
	double seconds_a_round;
	uint64_t start_ns;

	if (for_each_variant(plan, warm_up, err))
		return -1;
	start_ns = clock_ns();
	if (run_rounds(plan, 0, plan->repeat, err))
		return -1;
	seconds_a_round = clock_since(start_ns) / plan->repeat;
	if (retake_slowed(plan, err) || for_each_variant(plan, trace_locks, err) ||
	    extend_rounds(plan, seconds_a_round, err) ||
	    (plan->options->test_verdict && for_each_variant(plan, experiments_run, err)))
		return -1;
	if (plan->options->params.verify && verified)
		strings_add(&plan->result->notes, "Verified %s.", verified);
	else if (plan->options->params.verify)
		strings_add(&plan->result->notes,
			    "This workload has no data for --verify to check.");
	return 0;
}

static void keep_last(struct plan *plan)
{
	struct target *target = plan->latest->target;
	struct result *result = plan->result;
	bool ours = target->undo;
	char path[PATH_MAX], *command;

	sample_worker_dir(target, &plan->latest->params, 0, path);
	if (target->kind == TARGET_FILE)
		string_set(&result->kept, "%s", target->path);
	else
		string_set(&result->kept, "%s", plan->workload->phases ? path : target->dir);
	if (!ours)
		return;
	command = target_keep(target);
	strings_add(&result->notes, "To remove what was kept: %s", command);
	free(command);
}

static unsigned int count_steps(const struct plan *plan)
{
	unsigned int each = 2 + plan->repeat * plan->levels.count +
			    (plan->options->test_verdict ? EXPERIMENT_COUNT : 0);

	return survey_steps(plan) + (plan->workload->phases ? each * plan->variants.count : 0);
}

int runner_run(struct plan *plan, struct error *err)
{
	int result = 0;

	progress_begin(count_steps(plan));
	if (for_each_variant(plan, survey_raw, err) || for_each_variant(plan, survey_dd, err) ||
	    (plan->workload->phases && run_workload(plan, err)))
		result = -1;
	progress_end();
	if (!result && plan->options->target.keep)
		keep_last(plan);
	return result;
}
