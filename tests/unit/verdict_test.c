// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include <stdlib.h>

#include "bench/result/schema.h"
#include "bench/report/describe.h"
#include "lib/array.h"

struct scenario {
	const char *name;
	const char *verdict;
	const char *words; /* that the verdict must hold */
	struct synthetic machine;
};

/* One line a level reads better than what the formatter makes of these. */
/* clang-format off */
static const struct scenario scenarios[] = {
	{ "history: 2.2x on 12 CPUs, most of them idle", "locks",
	  "Not the device: 36% of its raw bandwidth",
	  { .cpus = 12, .raw_megabytes = 55, .levels = {
		{ 1, .cpus = 0.95, .megabytes = 9, .ios = 200, .device_busy = 0.16 },
		{ 3, 2.2, .cpus = 2.6, .megabytes = 20, .ios = 400, .device_busy = 0.36 },
		{ 10, 2.2, .cpus = 3, .megabytes = 20, .ios = 400, .device_busy = 0.36 } } } },
	{ "history: 2.2x on 4 busy CPUs, with ten times the bandwidth", "locks", "1.8x at N=4",
	  { .cpus = 4, .raw_megabytes = 550, .levels = {
		{ 1, .cpus = 1, .megabytes = 20, .ios = 400 },
		{ 4, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 },
		{ 10, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 } } } },
	{ "history: the same, at 3 and 10 streams", "locks", "at N=10",
	  { .cpus = 4, .raw_megabytes = 550, .levels = {
		{ 1, .cpus = 1, .megabytes = 20, .ios = 400 },
		{ 3, 2.2, .cpus = 3, .megabytes = 44, .ios = 900 },
		{ 10, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 } } } },
	{ "history: the same, without the control", "inconclusive", "perhaps not usefully",
	  { .cpus = 4, .raw_megabytes = 550, .no_calibration = true, .levels = {
		{ 1, .cpus = 1, .megabytes = 20, .ios = 400 },
		{ 10, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 } } } },
	{ "growth that the control shares is not a lock", "cpu", "lock-free: 1.8x",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2.2, .cpus = 4, .calibration = 1.8 },
		{ 10, 2.2, .cpus = 4, .calibration = 1.8 } } } },
	{ "a CPU for each worker, on shared cores", "inconclusive", "shared cores",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.3, .cpus = 2, .calibration = 1.5 } } } },
	{ "growth that the profile does not bear out", "inconclusive", "perhaps not usefully",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1, .megabytes = 20, .ios = 400 },
		{ 4, 2.2, .cpus = 4, .megabytes = 44, .ios = 900, .traced = true },
		{ 10, 2.2, .cpus = 4, .megabytes = 44, .ios = 900 } } } },
	{ "spinning, behind too many streams", "locks", "taken in path_openat",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.3, .cpus = 2, .calibration = 1.4, .traced = true, .spinning = 0.3 },
		{ 10, 1.3, .cpus = 2 } } } },
	{ "a lock held across I/O outranks the busy device", "locks", "sleep on locks for 80%",
	  { .cpus = 8, .raw_megabytes = 500, .levels = {
		{ 1, .cpus = 0.1, .megabytes = 2, .ios = 500, .device_busy = 0.9 },
		{ 8, 1.1, .cpus = 0.1, .megabytes = 2, .ios = 550, .device_busy = 1,
		  .traced = true, .sleeping = 0.8 } } } },
	{ "the driver's lock outranks its full bandwidth", "locks", "mdram's own locks take 45%",
	  { .cpus = 2, .raw_megabytes = 900, .levels = {
		{ 1, .cpus = 1, .megabytes = 900, .ios = 900, .device_busy = 1 },
		{ 2, 1, .cpus = 2, .megabytes = 900, .ios = 900, .device_busy = 1,
		  .driver_lock = 0.45 } } } },
	{ "a RAM disk is busy whenever a CPU is", "cpu", "2.0 of 2",
	  { .cpus = 2, .raw_megabytes = 1900, .levels = {
		{ 1, .cpus = 1, .megabytes = 1000, .ios = 1000, .device_busy = 1 },
		{ 2, 1.9, .cpus = 2, .megabytes = 1900, .ios = 1900, .device_busy = 1 },
		{ 8, 1.9, .cpus = 2, .megabytes = 1900, .ios = 1900, .device_busy = 1 } } } },
	{ "bandwidth", "device", "95% of its raw bandwidth",
	  { .cpus = 4, .raw_megabytes = 20, .levels = {
		{ 1, .cpus = 0.1, .flush = 0.9, .megabytes = 18, .ios = 50 },
		{ 4, 1.05, .cpus = 0.1, .flush = 0.95, .megabytes = 19, .ios = 50 } } } },
	{ "bandwidth, on a driver that counts nothing", "device", "the device's counters",
	  { .cpus = 4, .raw_megabytes = 20, .no_counters = true, .levels = {
		{ 1, .cpus = 0.1, .megabytes = 18 },
		{ 4, 1.05, .cpus = 0.1, .megabytes = 19 } } } },
	{ "io.max, which the raw test burst past", "device", "90% of the cgroup's io.max",
	  { .cpus = 2, .raw_megabytes = 45, .io_max_megabytes = 20, .levels = {
		{ 1, .cpus = 0.5, .helper = 0.3, .flush = 0.5, .megabytes = 15, .ios = 50 },
		{ 4, 1.2, .cpus = 0.9, .helper = 0.45, .flush = 0.5, .megabytes = 18, .ios = 50 } } } },
	{ "a long flush that is CPU work too", "cpu", "busy until the flush",
	  { .cpus = 2, .raw_megabytes = 2000, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.4, .flush = 0.4, .megabytes = 400, .ios = 900 },
		{ 4, 1.3, .cpus = 0.9, .helper = 0.5, .flush = 0.5, .megabytes = 520, .ios = 900 } } } },
	{ "I/O rate, at a tiny bandwidth", "device", "I/O rate",
	  { .cpus = 4, .raw_megabytes = 200, .raw_ios = 300, .levels = {
		{ 1, .cpus = 0.05, .megabytes = 1, .ios = 250 },
		{ 4, 1.15, .cpus = 0.05, .megabytes = 1.2, .ios = 290 } } } },
	{ "latency, though it scales", "device", "waiting for the device",
	  { .cpus = 4, .raw_megabytes = 900, .raw_ios = 30000, .raw_latency = 1e-3, .levels = {
		{ 1, .cpus = 0.05, .megabytes = 4, .ios = 900, .device_busy = 0.95 },
		{ 4, 3.8, .cpus = 0.2, .megabytes = 15, .ios = 3400, .device_busy = 1 } } } },
	{ "sleep beside a device that cannot be seen", "inconclusive", "not clear for what",
	  { .cpus = 4, .no_counters = true, .levels = {
		{ 1, .cpus = 0.9, .megabytes = 18 },
		{ 4, 1.05, .cpus = 0.95, .megabytes = 19 } } } },
	{ "waiting for a CPU is not sleep", "inconclusive", "no resource stands out",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 1, .cpus = 1, .runnable = 3 } } } },
	{ "a saturated journal thread", "serial", "jbd2/sda-8 runs 95%",
	  { .cpus = 8, .raw_megabytes = 900, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.4, .megabytes = 50, .ios = 900, .device_busy = 0.4 },
		{ 8, 2.4, .cpus = 1.8, .helper = 0.95, .megabytes = 120, .ios = 2000,
		  .device_busy = 0.9 } } } },
	{ "write-back that hops between threads is not the device", "serial", "on 1.3 CPUs",
	  { .cpus = 4, .raw_megabytes = 2000, .levels = {
		{ 1, .cpus = 0.7, .helper = 0.5, .flush = 0.4, .megabytes = 350, .ios = 900 },
		{ 10, 1.1, .cpus = 0.65, .helper = 0.85, .threads = 4, .flush = 0.65,
		  .megabytes = 390, .ios = 900, .device_busy = 0.65 } } } },
	{ "one CPU of many, with the flush elsewhere", "cpu", "busy until the flush",
	  { .cpus = 1, .online_cpus = 8, .levels = {
		{ 1, .cpus = 0.7, .flush = 0.3, .megabytes = 50, .ios = 900 },
		{ 10, 0.9, .cpus = 0.7, .flush = 0.3, .megabytes = 45, .ios = 800 } } } },
	{ "a quota, whose pauses look like sleep on locks", "cpu", "quota of 0.50",
	  { .cpus = 8, .quota = 0.5, .levels = {
		{ 1, .cpus = 0.5 },
		{ 2, 0.9, .cpus = 0.5, .traced = true, .spinning = 0.03, .sleeping = 0.3 },
		{ 10, 0.9, .cpus = 0.5 } } } },
	{ "stolen CPUs", "cpu", "hypervisor took 50%",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2, .cpus = 2, .steal = 2 } } } },
	{ "other programs", "inconclusive", "Other programs took 50%",
	  { .cpus = 4, .levels = {
		{ 1, .cpus = 1 },
		{ 4, 2, .cpus = 2, .foreign = 2 } } } },
	{ "linear, with every CPU busy", "none", "reaches 1.9x",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.9, .cpus = 2 } } } },
	{ "barely linear, with growth that no trace explains", "inconclusive", "perhaps not usefully",
	  { .cpus = 2, .levels = {
		{ 1, .cpus = 0.8 },
		{ 2, 1.65, .cpus = 1.8 } } } },
	{ "linear, for all the noise shows", "inconclusive", "differ too much",
	  { .cpus = 2, .noise = 0.45, .levels = {
		{ 1, .cpus = 1 },
		{ 2, 1.9, .cpus = 2 } } } },
	{ "one worker", "inconclusive", "no other level",
	  { .cpus = 2, .levels = { { 1, .cpus = 1 } } } },
	{ "busy CPUs with neither a baseline nor a trace", "inconclusive", "kernel locks",
	  { .cpus = 2, .levels = { { 10, .cpus = 2 } } } },
};
/* clang-format on */

static char *words_of(const struct verdict *verdict)
{
	char *evidence = describe_list(&verdict->evidence, "", " ", "");
	char *unseen = describe_list(&verdict->unseen, "", ", ", ""), *words = NULL;

	string_set(&words, "%s %s %s", verdict->summary, evidence ?: "", unseen ?: "");
	free(evidence);
	free(unseen);
	return words;
}

static void judge_scenario(void **state)
{
	const struct scenario *scenario = *state;
	struct result *result = synthetic_result(&scenario->machine);
	const struct verdict *verdict = &result->runs->verdict;
	char *words = words_of(verdict);

	if (strcmp(bottleneck_names[verdict->bottleneck], scenario->verdict) != 0)
		fail_msg("%s: %s", bottleneck_names[verdict->bottleneck], words);
	assert_mentions(words, scenario->words);
	assert_null(strstr(words, "nan"));
	free(words);
	result_free(result);
}

static void experiments_confirm_or_overturn(void **state)
{
	struct result *result = synthetic_result(&synthetic_ordinary);
	struct run *run = result->runs;
	double rate = run->levels[2].derived.ops_per_s;

	(void)state;
	*ARRAY_APPEND(run->experiments, run->nr_experiments) =
		(struct experiment){ RESOURCE_LATENCY, .concurrency = 10, 1e-5, 2e-5,
				     .ops_per_s = 0.8 * rate };
	*ARRAY_APPEND(run->experiments, run->nr_experiments) =
		(struct experiment){ RESOURCE_CPUS, .concurrency = 10, 2, 1,
				     .ops_per_s = 0.55 * rate };
	analysis_run(result);
	assert_near(run->experiments[0].derived.capacity_ratio, 0.5, 1e-9);
	assert_false(run->experiments[0].derived.is_limit);
	assert_true(run->experiments[1].derived.is_limit);
	assert_int_equal(run->verdict.bottleneck, BOTTLENECK_CPU);

	run->experiments[1].ops_per_s = 0.95 * rate;
	analysis_run(result);
	assert_int_equal(run->verdict.bottleneck, BOTTLENECK_INCONCLUSIVE);
	result_free(result);
}

static void add_phase(struct sample *sample, const char *name, double cpu_seconds)
{
	struct phase *phase = ARRAY_APPEND(sample->phases, sample->nr_phases);

	*phase = (struct phase){ .system_seconds = cpu_seconds, .ops = sample->ops / 2 };
	string_set(&phase->name, "%s", name);
}

static void growth_in_one_large_phase_convicts(void **state)
{
	const struct synthetic machine = { .cpus = 2,
					   .levels = { { 1, .cpus = 1 }, { 2, 1.5, .cpus = 2 } } };
	struct result *result = synthetic_result(&machine);
	struct run *run = result->runs;

	(void)state;
	assert_int_equal(run->verdict.bottleneck, BOTTLENECK_INCONCLUSIVE);
	for (size_t i = 0; i < 3; i++) {
		add_phase(&run->levels[0].samples[i], "create", 0.5);
		add_phase(&run->levels[0].samples[i], "remove", 0.5);
		add_phase(&run->levels[1].samples[i], "create", 1.67);
		add_phase(&run->levels[1].samples[i], "remove", 1);
	}
	analysis_run(result);
	assert_int_equal(run->verdict.bottleneck, BOTTLENECK_LOCKS);
	assert_mentions(run->verdict.evidence.items[0], "in create is 1.7x");
	result_free(result);
}

static void a_failed_run_has_no_verdict(void **state)
{
	struct result *result = synthetic_result(&synthetic_ordinary);

	(void)state;
	string_set(&result->error, "I/O error");
	analysis_run(result);
	assert_int_equal(result->runs->verdict.bottleneck, BOTTLENECK_INCONCLUSIVE);
	result_free(result);
}

static void the_trace_is_taken_where_each_worker_has_a_cpu(void **state)
{
	static const unsigned int expected[][2] = { { 1, 2 }, { 2, 2 }, { 9, 2 }, { 12, 10 } };
	struct result *result = synthetic_result(&synthetic_ordinary);

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		result->environment.allowed_cpus = expected[i][0];
		assert_int_equal(
			analysis_trace_level(&result->environment, result->runs)->concurrency,
			expected[i][1]);
	}
	result_free(result);
}

static void one_slow_sample_of_five_is_not_noise(void **state)
{
	static const struct synthetic linear = {
		.cpus = 2, .levels = { { 1, .cpus = 1 }, { 2, 1.9, .cpus = 2 } }
	};
	static const double seconds[] = { 1.1, 1.15, 1, 1.25, 2 };
	struct result *result = synthetic_result(&linear);
	struct level *two = &result->runs->levels[1];

	(void)state;
	while (two->nr_samples < ARRAY_SIZE(seconds)) {
		struct sample copy = two->samples[0];

		copy.usage.busiest_helper = NULL;
		*ARRAY_APPEND(two->samples, two->nr_samples) = copy;
	}
	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++)
		two->samples[i].seconds = two->samples[i].work_seconds = seconds[i];
	analysis_run(result);
	assert_true(two->derived.spread > 0.4);
	assert_int_equal(result->runs->verdict.bottleneck, BOTTLENECK_NONE);

	two->samples[3].seconds = two->samples[3].work_seconds = 1.9;
	analysis_run(result);
	assert_int_equal(result->runs->verdict.bottleneck, BOTTLENECK_INCONCLUSIVE);
	result_free(result);
}

int main(void)
{
	struct CMUnitTest tests[5 + ARRAY_SIZE(scenarios)] = {
		cmocka_unit_test(experiments_confirm_or_overturn),
		cmocka_unit_test(growth_in_one_large_phase_convicts),
		cmocka_unit_test(one_slow_sample_of_five_is_not_noise),
		cmocka_unit_test(a_failed_run_has_no_verdict),
		cmocka_unit_test(the_trace_is_taken_where_each_worker_has_a_cpu),
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		tests[5 + i] = (struct CMUnitTest){ scenarios[i].name, judge_scenario,
						    .initial_state = (void *)&scenarios[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
