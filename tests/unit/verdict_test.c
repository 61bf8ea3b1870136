// SPDX-License-Identifier: GPL-2.0
/* Eight workers, traced, whose losses are planted. One worker alone runs for a second. */
#include "synthetic.h"

#include <stdlib.h>

#include "bench/analysis/budget/budget.h"
#include "bench/result/schema.h"
#include "lib/base/array.h"

#define WORKERS 8
#define SAMPLES 3
#define TRIALS 2000

/* The seconds that each worker spends beyond its work. Write-back is the flush. */
struct plant {
	double extra[NR_TIME_KINDS];
	double crowded; /* share of the write-back */
};

static double total_of(const struct plant *plant)
{
	double total = 1;

	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++)
		total += plant->extra[kind];
	return total;
}

static double cpu_of(const struct plant *plant)
{
	return 1 + plant->extra[TIME_INFLATION] + plant->extra[TIME_SPIN];
}

static struct sample sample_of(unsigned int workers, const struct plant *plant)
{
	return (struct sample){
		.seconds = total_of(plant),
		.work_seconds = total_of(plant) - plant->extra[TIME_WRITEBACK],
		.flush_seconds = plant->extra[TIME_WRITEBACK],
		.ops = (uint64_t)workers * SYNTHETIC_OPS,
		.usage = { .system_seconds = workers * cpu_of(plant),
			   .runnable_seconds = workers * plant->extra[TIME_CPU_WAIT],
			   .finished_seconds = workers * plant->extra[TIME_IDLE] },
		.calibration = { 1e-5, 1e-4 },
	};
}

static void add_level(struct run *run, unsigned int workers, const struct plant *plant)
{
	struct level *level = run_level(run, workers, "files");
	struct trace *trace = level->trace = alloc_zeroed(1, sizeof(*trace));

	for (int i = 0; i < SAMPLES; i++)
		*ARRAY_APPEND(level->samples, level->nr_samples) = sample_of(workers, plant);
	*trace = (struct trace){ .source = SOURCE_TRACE,
				 .seconds = total_of(plant),
				 .flush_seconds = plant->extra[TIME_WRITEBACK],
				 .ops = level->samples->ops,
				 .cpu_seconds = workers * cpu_of(plant) };
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		struct trace_state *state = ARRAY_APPEND(trace->states, trace->nr_states);

		state->in_flush = kind == TIME_WRITEBACK;
		state->kind = kind == TIME_INFLATION ? TIME_WORK : kind;
		state->seconds = workers * (kind == TIME_WORK ? 1 : plant->extra[kind]);
		state->crowded_seconds = state->in_flush ? plant->crowded * state->seconds : 0;
		string_set(&state->site, "in_%s", time_kind_names[kind]);
	}
}

static struct result *planted(struct plant alone, struct plant plant)
{
	struct result *result = result_new("extract");
	struct run *run = ARRAY_APPEND(result->runs, result->nr_runs);

	result->environment.allowed_cpus = result->environment.online_cpus = WORKERS;
	string_set(&run->target.kind, "mdram");
	string_set(&run->target.fs, "ext4");
	add_level(run, 1, &alone);
	add_level(run, WORKERS, &plant);
	analysis_run(result);
	return result;
}

#define PLANT(...) planted((struct plant){ 0 }, (struct plant){ .extra = __VA_ARGS__ })

static const struct verdict *verdict_of(struct result *result)
{
	analysis_run(result);
	return &result->runs->verdict;
}

static void expect(struct result *result, const char *name, const char *site, const char *words)
{
	const struct verdict *verdict = verdict_of(result);

	assert_string_equal(bottleneck_names[verdict->bottleneck], name);
	assert_string_equal(verdict->nr_limits ? verdict->limits[0].site ?: "" : "", site);
	assert_mentions(verdict->summary, words);
	result_free(result);
}

static void each_kind_counts_towards_its_limit(void **state)
{
	(void)state;
	expect(PLANT({ [TIME_LOCK] = 0.1 }), "none", "", "Nothing limits");
	expect(PLANT({ [TIME_INFLATION] = 1 }), "locks", "in_inflation",
	       "locks (100% of the lost time)");
	expect(PLANT({ [TIME_SPIN] = 1 }), "locks", "in_spin", "locks (100%");
	expect(PLANT({ [TIME_LOCK] = 1, [TIME_IDLE] = 3 }), "locks", "in_lock", "locks (100%");
	expect(PLANT({ [TIME_CPU_WAIT] = 1 }), "cpu", "run queue", "CPUs (100%");
	expect(PLANT({ [TIME_DEVICE] = 1 }), "device", "in_device", "device (100%");
	expect(PLANT({ [TIME_JOURNAL] = 1 }), "serial", "in_journal", "thread (100%");
	expect(PLANT({ [TIME_WRITEBACK] = 1 }), "serial", "in_writeback", "thread (100%");
	expect(PLANT({ [TIME_WRITEBACK] = 1 }, 0.75), "cpu", "in_writeback", "CPUs (75%");
	expect(PLANT({ [TIME_SLEEP] = 1 }), "inconclusive", "in_sleep", "own sleep (100%");
	expect(PLANT({ [TIME_IDLE] = 1 }), "inconclusive", "in_idle", "unequal work (100%");
	expect(PLANT({ [TIME_LOCK] = 1.1, [TIME_DEVICE] = 0.9 }), "locks", "in_lock",
	       "close call: locks (55% of the lost time) and the device (45%)");
}

static struct result *on_shared_cores(struct result *result)
{
	for (int i = 0; i < SAMPLES; i++)
		result->runs->levels[1].samples[i].calibration.compute_seconds *= 1.8;
	return result;
}

static void inflation_goes_with_spinning_the_calibration_or_the_noise(void **state)
{
	struct result *result = PLANT({ [TIME_INFLATION] = 0.5 });

	(void)state;
	expect(on_shared_cores(PLANT({ [TIME_INFLATION] = 1 })), "cpu", "in_inflation",
	       "CPUs (80% of the lost time), then locks (20%)");
	expect(on_shared_cores(PLANT({ [TIME_INFLATION] = 0.6, [TIME_SPIN] = 0.4 })), "locks",
	       "in_spin", "locks (80% of the lost time), then the CPUs (20%)");
	expect(PLANT({ [TIME_INFLATION] = 1, [TIME_SPIN] = 0.2 }), "locks", "in_inflation",
	       "locks (100%");
	result->runs->levels[0].samples[0] =
		sample_of(1, &(struct plant){ .extra = { [TIME_INFLATION] = 0.4 } });
	expect(on_shared_cores(result), "inconclusive", "in_inflation",
	       "noise (80% of the lost time)");
}

static void a_device_that_sets_the_pace_limits_a_run_that_scales(void **state)
{
	const struct plant slow = { .extra = { [TIME_DEVICE] = 4 } },
			   quick = { .extra = { [TIME_DEVICE] = 0.3 } };

	(void)state;
	expect(planted(slow, slow), "device", "in_device", "sets its pace");
	expect(planted(quick, quick), "none", "", "Nothing limits");
}

static void the_largest_must_lead_in_most_samples(void **state)
{
	static const struct plant samples[SAMPLES] = {
		{ .extra = { [TIME_CPU_WAIT] = 3, [TIME_WRITEBACK] = 1 } },
		{ .extra = { [TIME_CPU_WAIT] = 1.2, [TIME_WRITEBACK] = 3 } },
		{ .extra = { [TIME_CPU_WAIT] = 1.2, [TIME_INFLATION] = 3 } },
	};
	struct result *result = PLANT({ [TIME_CPU_WAIT] = 3, [TIME_WRITEBACK] = 1 });

	(void)state;
	for (int i = 0; i < SAMPLES; i++)
		result->runs->levels[1].samples[i] = sample_of(WORKERS, &samples[i]);
	expect(result, "inconclusive", "run queue", "samples disagree");
}

static void a_polled_pass_that_saw_little_still_divides_all_the_time(void **state)
{
	struct result *result = PLANT({ [TIME_CPU_WAIT] = 1, [TIME_LOCK] = 3 });
	struct level *top = &result->runs->levels[1];
	struct trace_state *states = top->trace->states;

	(void)state;
	top->trace->source = SOURCE_SAMPLED;
	states[TIME_CPU_WAIT].kind = TIME_WORK;
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++)
		states[kind].seconds /= 10;
	analysis_run(result);
	assert_near(budget_part(top->derived.budget, TIME_WORK)->seconds, WORKERS, 1e-9);
	expect(result, "locks", "in_lock", "locks (75% of the lost time), then the CPUs (25%)");
}

static double random_extra(unsigned short *seed)
{
	return erand48(seed) < 0.4 ? 0 : 3 * erand48(seed);
}

static struct plant random_plant(unsigned short *seed)
{
	struct plant plant = { .crowded = erand48(seed) < 0.5 ? 0 : erand48(seed) };

	for (enum time_kind kind = TIME_INFLATION; kind < NR_TIME_KINDS; kind++)
		plant.extra[kind] = random_extra(seed);
	return plant;
}

static void parts_and_losses_add_up(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };

	(void)state;
	for (int trial = 0; trial < TRIALS; trial++) {
		struct plant alone = random_plant(seed), other = random_plant(seed);
		struct result *result = planted(alone, random_plant(seed));
		struct level *top = &result->runs->levels[1];
		double seconds = 0, loss = 0;

		/* A timed run, one of whose samples is unlike the trace. */
		top->samples[0] = sample_of(WORKERS, &other);
		top->samples[1].ops /= 2;
		analysis_run(result);
		for (size_t i = 0; i < top->derived.budget->nr_parts; i++) {
			assert_true(top->derived.budget->parts[i].seconds >= 0);
			seconds += top->derived.budget->parts[i].seconds;
			loss += top->derived.budget->parts[i].loss_seconds;
		}
		assert_near(seconds, WORKERS * top->derived.seconds, 1e-9);
		assert_near(loss / top->derived.seconds,
			    WORKERS - top->derived.effective_concurrency, 1e-9);
		result_free(result);
	}
}

static size_t rank_of(struct plant plant, enum bottleneck bottleneck)
{
	struct result *result = planted((struct plant){ 0 }, plant);
	const struct verdict *verdict = &result->runs->verdict;
	size_t rank = NR_BOTTLENECKS;

	for (size_t i = 0; i < verdict->nr_limits; i++)
		if (verdict->limits[i].bottleneck == bottleneck)
			rank = i;
	result_free(result);
	return rank;
}

static void more_of_a_cause_never_lowers_its_rank(void **state)
{
	static const struct {
		enum time_kind kind;
		enum bottleneck limit;
	} causes[] = {
		{ TIME_INFLATION, BOTTLENECK_LOCKS },  { TIME_SPIN, BOTTLENECK_LOCKS },
		{ TIME_LOCK, BOTTLENECK_LOCKS },       { TIME_CPU_WAIT, BOTTLENECK_CPU },
		{ TIME_DEVICE, BOTTLENECK_DEVICE },    { TIME_JOURNAL, BOTTLENECK_SERIAL },
		{ TIME_WRITEBACK, BOTTLENECK_SERIAL },
	};
	unsigned short seed[3] = { 4, 5, 6 };
	unsigned int rose = 0;

	(void)state;
	for (size_t trial = 0; trial < TRIALS; trial++) {
		const typeof(*causes) cause = causes[trial % ARRAY_SIZE(causes)];
		struct plant plant = random_plant(seed);
		size_t before, after;

		/* Write-back while no CPU is free is another cause. */
		plant.crowded *= cause.kind != TIME_WRITEBACK;
		before = rank_of(plant, cause.limit);
		plant.extra[cause.kind] += 2 * erand48(seed);
		after = rank_of(plant, cause.limit);
		if (after > before)
			fail_msg("trial %zu: more %s moved it from %zu to %zu", trial,
				 time_kind_names[cause.kind], before, after);
		rose += after < before;
	}
	assert_true(rose > TRIALS / 4);
}

static void the_lines_give_idle_time_to_what_caused_it(void **state)
{
	struct result *result = PLANT({ [TIME_LOCK] = 1.5, [TIME_IDLE] = 1.5 });

	(void)state;
	assert_int_equal(verdict_of(result)->nr_lines, 1);
	assert_string_equal(verdict_of(result)->evidence.items[1],
			    "6.0 sleep on a lock in in_lock.");
	result_free(result);
}

static void the_ceiling_keeps_what_more_cpus_would_not_cure(void **state)
{
	struct result *result = PLANT({ [TIME_CPU_WAIT] = 3, [TIME_WRITEBACK] = 1 }, 1);

	(void)state;
	assert_near(verdict_of(result)->ceiling, 4, 1e-9);
	assert_mentions(verdict_of(result)->remarks.items[0], "than 4.0 while write-back is one");
	/* That thread also worked before the flush. */
	for (int i = 0; i < SAMPLES; i++)
		result->runs->levels[1].samples[i].usage.busiest_helper_seconds = 4;
	assert_near(verdict_of(result)->ceiling, 2, 1e-9);
	result_free(result);

	result = PLANT({ [TIME_CPU_WAIT] = 3, [TIME_IDLE] = 1 });
	assert_near(verdict_of(result)->ceiling, WORKERS, 1e-9);
	assert_int_equal(verdict_of(result)->remarks.count, 0);
	result_free(result);
}

static struct result *tested(struct result *result, double bandwidth, double latency, double cpus)
{
	const struct experiment experiments[] = {
		{ RESOURCE_BANDWIDTH, .before = 2, .after = 1, .ops_per_s = bandwidth },
		{ RESOURCE_LATENCY, .before = 1, .after = 2, .ops_per_s = latency },
		{ RESOURCE_CPUS, .before = 2, .after = 1, .ops_per_s = cpus },
	};
	struct run *run = result->runs;

	for (size_t i = 0; i < ARRAY_SIZE(experiments); i++) {
		struct experiment *added = ARRAY_APPEND(run->experiments, run->nr_experiments);

		*added = experiments[i];
		added->concurrency = WORKERS;
		added->ops_per_s *= run->levels[1].derived.ops_per_s;
	}
	return result;
}

static void experiments_appear_and_can_decide(void **state)
{
	struct result *result = tested(PLANT({ [TIME_CPU_WAIT] = 3 }), 1, 0.9, 0.5);
	const struct strings *evidence = &verdict_of(result)->evidence;

	(void)state;
	assert_mentions(evidence->items[evidence->count - 1], "50% with fewer CPUs (a limit)");
	expect(result, "cpu", "run queue", "Limited by");
	expect(tested(PLANT({ [TIME_CPU_WAIT] = 3 }), 1, 1, 1), "inconclusive", "run queue",
	       "experiments clear the CPUs");
	expect(tested(PLANT({ [TIME_CPU_WAIT] = 3 }), 0.5, 1, 1), "device", "run queue",
	       "experiments convict the device");
	expect(tested(PLANT({ [TIME_LOCK] = 1.1, [TIME_DEVICE] = 1 }), 1, 0.5, 1), "device",
	       "in_lock", "convict");
	expect(tested(PLANT({ [TIME_SLEEP] = 1 }), 1, 0.5, 1), "device", "in_sleep", "convict");
	expect(tested(PLANT({ [TIME_LOCK] = 3 }), 1, 1, 0.5), "locks", "in_lock", "Limited by");
	result = tested(PLANT({ [TIME_CPU_WAIT] = 3 }), 1, 1, 1);
	for (int i = 0; i < SAMPLES; i++)
		result->runs->levels[1].samples[i].usage.foreign_seconds = 24;
	expect(result, "cpu", "other programs", "Limited by other programs");
	expect(tested(PLANT({ 0 }), 1, 1, 0.5), "none", "", "Nothing limits");
}

static void one_level_shows_where_the_time_went(void **state)
{
	struct result *result = result_new("extract");
	struct run *run = ARRAY_APPEND(result->runs, result->nr_runs);

	(void)state;
	add_level(run, 4, &(struct plant){ .extra = { [TIME_JOURNAL] = 3 } });
	assert_string_equal(verdict_of(result)->lines[0].amount, "75%");
	assert_null(strstr(run->verdict.advice, "concurrency"));
	assert_true(isnan(run->levels->derived.budget->parts[0].loss_seconds));
	assert_false(run->verdict.ceiling > 0);
	expect(result, "serial", "in_journal", "(75% of the time)");
}

static void advice_guesses_nothing(void **state)
{
	struct result *result = PLANT({ [TIME_WRITEBACK] = 3 });

	(void)state;
	assert_string_equal(verdict_of(result)->advice,
			    "Add --remedies to measure what lifts the limit.");
	result->runs->tried_remedies = true;
	assert_string_equal(verdict_of(result)->advice, "");
	result_free(result);

	result = PLANT({ [TIME_WRITEBACK] = 3 }, 1);
	assert_int_equal(verdict_of(result)->bottleneck, BOTTLENECK_CPU);
	assert_null(strstr(verdict_of(result)->advice, "more CPUs"));
	result_free(result);

	result = PLANT({ [TIME_CPU_WAIT] = 3 });
	assert_mentions(verdict_of(result)->advice, "more CPUs");
	result_free(result);
}

static void advice_follows_the_experiments(void **state)
{
	struct result *result = tested(PLANT({ [TIME_DEVICE] = 3 }), 0.5, 1, 1);

	(void)state;
	assert_int_equal(verdict_of(result)->bottleneck, BOTTLENECK_DEVICE);
	assert_mentions(verdict_of(result)->advice, "more bandwidth");
	assert_null(strstr(verdict_of(result)->advice, "latency"));
	result_free(result);

	result = tested(PLANT({ [TIME_DEVICE] = 3 }), 1, 0.5, 1);
	assert_mentions(verdict_of(result)->advice, "lower latency");
	result_free(result);

	result = PLANT({ [TIME_DEVICE] = 3 });
	assert_null(strstr(verdict_of(result)->advice, "latency"));
	result_free(result);
}

static void one_worker_is_told_nothing_of_workers(void **state)
{
	(void)state;
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		struct result *result = result_new("files");
		struct plant plant = { 0 };

		plant.extra[kind] = 3;
		pairs_set(&result->settings, "sharing", "shared");
		add_level(ARRAY_APPEND(result->runs, result->nr_runs), 1, &plant);
		assert_null(strstr(verdict_of(result)->advice, "workers"));
		assert_null(strstr(verdict_of(result)->advice, "sharing"));
		assert_null(strstr(verdict_of(result)->advice, "more CPUs"));
		result_free(result);
	}
}

static void a_pass_that_ran_apart_or_lost_events_is_noted(void **state)
{
	struct result *result = PLANT({ [TIME_LOCK] = 1 });
	const struct strings *cautions = &result->runs->derived.cautions;
	struct trace *trace = result->runs->levels[1].trace;

	(void)state;
	trace->seconds = 2 * 1.09;
	analysis_run(result);
	assert_int_equal(cautions->count, 0);
	trace->seconds = 2 * 1.11;
	trace->lost_events = 7;
	analysis_run(result);
	assert_mentions(cautions->items[0], "11% slower");
	assert_mentions(cautions->items[1], "lost 7 events");
	result_free(result);
}

/* Every sample of one worker takes @slower times as long as it should, times its own of @scatter. */
static struct result *with_one_slowed(struct result *result, double slower, double scatter)
{
	for (int i = 0; i < SAMPLES; i++)
		result->runs->levels->samples[i].seconds *= slower * (1 + scatter * (i - 1));
	analysis_run(result);
	return result;
}

static bool is_distrusted(const struct result *result)
{
	const struct strings *cautions = &result->runs->derived.cautions;

	for (size_t i = 0; i < cautions->count; i++)
		if (strstr(cautions->items[i], "cannot be trusted"))
			return true;
	return false;
}

static void noise_is_told_and_leaves_open_what_it_could_turn(void **state)
{
	static const struct {
		double lock, slower, scatter;
		bool is_distrusted;
		const char *verdict;
	} cases[] = {
		{ 0, 1.05, 0.05, false, "none" },     { 0, 1.15, 0, true, "none" },
		{ 0, 1.85, 0, true, "inconclusive" }, { 0.2, 1, 0.4, true, "inconclusive" },
		{ 4, 1, 0.4, true, "locks" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct result *result = with_one_slowed(PLANT({ [TIME_LOCK] = cases[i].lock }),
							cases[i].slower, cases[i].scatter);

		assert_int_equal(is_distrusted(result), cases[i].is_distrusted);
		assert_int_equal(analysis_wants_samples(result->runs), cases[i].is_distrusted);
		assert_string_equal(bottleneck_names[verdict_of(result)->bottleneck],
				    cases[i].verdict);
		result_free(result);
	}
}

/* The top level reads 100 MB a second, in calls of 1 ms. */
static struct result *throttled(struct result *result, struct device_limits limits)
{
	for (int i = 0; i < SAMPLES; i++) {
		struct sample *sample = &result->runs->levels[1].samples[i];

		sample->usage.device =
			(struct device_usage){ .source = COUNTERS_DEVICE,
					       .read_bytes = (uint64_t)(1e8 * sample->seconds) };
		sample->usage.limits = limits;
		sample->latency.mean = 1e-3;
	}
	return result;
}

#define THROTTLED(plant, ...) throttled(plant, (struct device_limits){ __VA_ARGS__ })

static void a_set_limit_that_is_reached_decides_though_the_cpus_are_full(void **state)
{
	(void)state;
	expect(THROTTLED(PLANT({ [TIME_CPU_WAIT] = 3 }), .bytes = 1.04e8), "device", "",
	       "device (100%");
	expect(THROTTLED(PLANT({ [TIME_INFLATION] = 3 }), .read_bytes = 1e8), "device", "",
	       "device (100%");
	expect(THROTTLED(PLANT({ 0 }), .latency_seconds = 0.9e-3), "device", "in_work",
	       "sets its pace");
	expect(THROTTLED(PLANT({ [TIME_CPU_WAIT] = 3 }), .bytes = 2e8, .latency_seconds = 5e-3),
	       "cpu", "run queue", "CPUs (100%");
}

static void a_failed_run_has_no_verdict(void **state)
{
	struct result *result = PLANT({ [TIME_LOCK] = 1 });

	(void)state;
	string_set(&result->error, "I/O error");
	expect(result, "inconclusive", "", "did not finish");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_counts_towards_its_limit),
		cmocka_unit_test(inflation_goes_with_spinning_the_calibration_or_the_noise),
		cmocka_unit_test(a_device_that_sets_the_pace_limits_a_run_that_scales),
		cmocka_unit_test(the_largest_must_lead_in_most_samples),
		cmocka_unit_test(a_polled_pass_that_saw_little_still_divides_all_the_time),
		cmocka_unit_test(parts_and_losses_add_up),
		cmocka_unit_test(more_of_a_cause_never_lowers_its_rank),
		cmocka_unit_test(the_lines_give_idle_time_to_what_caused_it),
		cmocka_unit_test(the_ceiling_keeps_what_more_cpus_would_not_cure),
		cmocka_unit_test(experiments_appear_and_can_decide),
		cmocka_unit_test(one_level_shows_where_the_time_went),
		cmocka_unit_test(advice_guesses_nothing),
		cmocka_unit_test(advice_follows_the_experiments),
		cmocka_unit_test(one_worker_is_told_nothing_of_workers),
		cmocka_unit_test(a_pass_that_ran_apart_or_lost_events_is_noted),
		cmocka_unit_test(noise_is_told_and_leaves_open_what_it_could_turn),
		cmocka_unit_test(a_set_limit_that_is_reached_decides_though_the_cpus_are_full),
		cmocka_unit_test(a_failed_run_has_no_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
