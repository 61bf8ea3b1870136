// SPDX-License-Identifier: GPL-2.0
#include "bench/run/rounds.h"

#include "bench/analysis/analysis.h"
#include "bench/run/progress.h"
#include "bench/system/clock.h"

#define RETAKE_SECONDS 10 /* for a whole run */
#define EXTENDED_SECONDS 30 /* for all rounds, if some are added */
#define MOST_ROUNDS 48

static int take(struct runner *runner, const struct variant *variant, unsigned int workers,
		struct probe *tracer, struct sample *sample, struct error *err)
{
	struct sample_order order = runner_order(runner, variant, workers);

	order.tracer = tracer;
	*sample = (struct sample){ 0 };
	return runner_hold(runner, variant, err) ? -1 : sample_take(&order, sample, err);
}

static int take_and_discard(struct runner *runner, const struct variant *variant,
			    unsigned int workers, struct probe *tracer, struct error *err)
{
	struct sample sample;
	int result = take(runner, variant, workers, tracer, &sample, err);

	sample_release(&sample);
	return result;
}

/* At the top level, as the first use of memory is the slowest, most of all in a virtual machine. */
static int warm_up(struct runner *runner, const struct variant *variant, struct error *err)
{
	const struct plan *plan = runner->plan;
	unsigned int workers = variant == plan->variants.items ? plan_top_level(plan) : 1;

	progress_step("warming up");
	/* With --repeat 1 the user wants each thing done once. */
	if (plan->repeat == 1 || plan->workload->exact_repeats)
		return 0;
	return take_and_discard(runner, variant, workers, NULL, err);
}

static int take_with_calibration(struct runner *runner, const struct variant *variant,
				 unsigned int workers, struct sample *sample, struct error *err)
{
	if (take(runner, variant, workers, NULL, sample, err)) {
		sample_release(sample);
		return -1;
	}
	calibration_measure(workers, &sample->calibration);
	return 0;
}

static int record_sample(struct runner *runner, const struct variant *variant, unsigned int workers,
			 struct error *err)
{
	struct level *level;
	struct sample sample;

	if (take_with_calibration(runner, variant, workers, &sample, err))
		return -1;
	level = run_level(runner_run_of(runner, variant), workers, runner->plan->workload->op_unit);
	*ARRAY_APPEND(level->samples, level->nr_samples) = sample;
	return 0;
}

/*
 * Every level and variant once. The variants take turns to go first, and the levels go down and up
 * in turn, so drift favours none. Most samples of the top level then follow another, or the warm-up,
 * before a virtual machine has handed that much memory back to its host.
 */
static int run_round(struct runner *runner, unsigned int round, unsigned int rounds,
		     struct error *err)
{
	const struct plan *plan = runner->plan;
	const struct variants *variants = &plan->variants;
	bool down = plan->repeat > 1 && round % 2 == 0;

	for (size_t i = 0; i < plan->levels.count; i++) {
		unsigned int workers = plan->levels.values[down ? plan->levels.count - 1 - i : i];

		for (size_t turn = 0; turn < variants->count; turn++) {
			progress_step("%s x %u, round %u of %u", plan->workload->name, workers,
				      round + 1, rounds);
			if (record_sample(runner,
					  &variants->items[(round + turn) % variants->count],
					  workers, err))
				return -1;
		}
	}
	return 0;
}

/* The top level goes first, since the verdict rests on it. */
static int retake_variant(struct runner *runner, const struct variant *variant, uint64_t start_ns,
			  struct error *err)
{
	struct run *run = runner_run_of(runner, variant);
	struct sample *slowed, sample;
	unsigned int count = 0;

	for (size_t i = run->nr_levels; i-- > 0;) {
		struct level *level = &run->levels[i];

		while ((slowed = analysis_slowed_sample(level)) &&
		       clock_since(start_ns) < RETAKE_SECONDS) {
			progress_step("%s x %u, again", runner->plan->workload->name,
				      level->concurrency);
			if (take_with_calibration(runner, variant, level->concurrency, &sample,
						  err))
				return -1;
			sample_release(slowed);
			*slowed = sample;
			count++;
		}
	}
	if (count)
		strings_add(&run->notes, "%u %s repeated, because the CPUs ran at half speed.",
			    count, count == 1 ? "sample was" : "samples were");
	return 0;
}

/* An emulator has no steady speed. */
static bool may_take_more(const struct runner *runner)
{
	return !runner->result->environment.emulated && !runner->plan->workload->exact_repeats;
}

static int retake_slowed(struct runner *runner, struct error *err)
{
	uint64_t start_ns = clock_ns();

	if (!may_take_more(runner))
		return 0;
	for (size_t i = 0; i < runner->plan->variants.count; i++)
		if (retake_variant(runner, &runner->plan->variants.items[i], start_ns, err))
			return -1;
	return 0;
}

static int trace_locks(struct runner *runner, const struct variant *variant, struct error *err)
{
	struct level *level =
		analysis_trace_level(&runner->result->environment, runner_run_of(runner, variant));
	struct probe *tracer;
	int result = 0;

	progress_step("tracing locks");
	if (!level || runner->plan->repeat == 1)
		return 0;
	tracer = probe_open(runner_target(runner, variant)->devno);
	if (probe_trace_prepare(tracer))
		result = take_and_discard(runner, variant, level->concurrency, tracer, err);
	probe_trace_finish(tracer, level);
	probe_close(tracer);
	return result;
}

static int run_rounds(struct runner *runner, unsigned int from, unsigned int to, struct error *err)
{
	for (unsigned int round = from; round < to; round++)
		if (run_round(runner, round, to, err))
			return -1;
	return 0;
}

/*
 * Doubles the rounds while noise keeps the verdict open. Looking after each round would give a
 * lucky sample too many chances to decide, and a comparison of variants needs a count fixed ahead.
 */
static int extend_rounds(struct runner *runner, double seconds_a_round, struct error *err)
{
	const struct plan *plan = runner->plan;
	struct run *run = runner_run_of(runner, plan->variants.items);
	unsigned int rounds = plan->repeat;

	if (plan->request->repeat || plan->variants.count > 1 || !may_take_more(runner))
		return 0;
	for (; 2 * rounds <= MOST_ROUNDS && 2 * rounds * seconds_a_round <= EXTENDED_SECONDS;
	     rounds *= 2) {
		analysis_run(runner->result);
		if (!analysis_wants_samples(run))
			break;
		if (run_rounds(runner, rounds, 2 * rounds, err))
			return -1;
	}
	if (rounds > plan->repeat)
		strings_add(&run->notes, "Took %u rounds, as the first %u were noisy.", rounds,
			    plan->repeat);
	return 0;
}

unsigned int rounds_steps(const struct plan *plan)
{
	/* With the warm-up and the trace. */
	return (2 + plan->repeat * plan->levels.count) * plan->variants.count;
}

int rounds_run(struct runner *runner, struct error *err)
{
	unsigned int repeat = runner->plan->repeat;
	double seconds_a_round;
	uint64_t start_ns;

	if (runner_each(runner, warm_up, err))
		return -1;
	start_ns = clock_ns();
	if (run_rounds(runner, 0, repeat, err))
		return -1;
	seconds_a_round = clock_since(start_ns) / repeat;
	if (retake_slowed(runner, err) || runner_each(runner, trace_locks, err))
		return -1;
	return extend_rounds(runner, seconds_a_round, err);
}
