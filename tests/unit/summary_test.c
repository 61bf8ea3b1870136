// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include "bench/analysis/stats/dd_summary.h"
#include "bench/analysis/stats/summary.h"

static int set_up(void **state)
{
	*state = synthetic_result(&synthetic_ordinary);
	return 0;
}

static int tear_down(void **state)
{
	result_free(*state);
	return 0;
}

static struct run *run_of(void **state)
{
	return ((struct result *)*state)->runs;
}

static bool has_note(void **state, const char *part)
{
	const struct strings *notes = &run_of(state)->derived.cautions;

	analysis_run(*state);
	for (size_t i = 0; i < notes->count; i++)
		if (strstr(notes->items[i], part))
			return true;
	return false;
}

static void figures_follow_their_definitions(void **state)
{
	const struct level_summary *ten = &run_of(state)->levels[2].derived;

	assert_near(ten->seconds, 10 / 1.9, 1e-9);
	assert_near(ten->work_seconds + ten->flush_seconds, ten->seconds, 1e-9);
	assert_near(ten->effective_concurrency, 1.9, 1e-9);
	assert_near(ten->slowdown_per_worker, 10 / 1.9, 1e-9);
	assert_near(ten->ops_per_s, 1.9 * SYNTHETIC_OPS, 1e-6);
	assert_near(ten->payload_bytes_per_s, 1.9 * SYNTHETIC_BYTES, 1e-3);
	assert_near(ten->share_of_raw, 21.0 / 200, 1e-6);
	assert_near(ten->busy_cpus, 1.75 + 0.2, 1e-9);
	assert_near(ten->spread, 0.01, 1e-9);
	assert_int_equal(run_of(state)->derived.cautions.count, 0);
}

static void a_timed_run_scales_by_its_rates(void **state)
{
	struct level *two = &run_of(state)->levels[1];

	for (size_t i = 0; i < two->nr_samples; i++) {
		two->samples[i].seconds = 1;
		two->samples[i].work_seconds = 0.45;
		two->samples[i].ops = 1400 + 100 * i;
	}
	analysis_run(*state);
	assert_near(two->derived.effective_concurrency, 1.5, 1e-9);
	assert_near(two->derived.work_effective_concurrency, 3, 1e-9);
}

static void huge_totals_do_not_overflow(void **state)
{
	struct level *one = &run_of(state)->levels[0];

	for (size_t i = 0; i < one->nr_samples; i++) {
		one->samples[i].ops = 5000000000;
		one->samples[i].payload_bytes = 5000000000 * 4096;
	}
	analysis_run(*state);
	assert_near(one->derived.ops_per_s, 5e9, 1);
	assert_near(one->derived.payload_bytes_per_s, 5e9 * 4096, 1);
}

static void what_was_not_measured_is_unknown(void **state)
{
	struct synthetic machine = { .cpus = 2,
				     .no_counters = true,
				     .levels = { { 4, .cpus = 1 } } };
	const struct level_summary *four = &synthetic_run(*state, &machine)->levels->derived;

	analysis_run(*state);
	assert_true(isnan(four->device_bytes_per_s));
	assert_true(isnan(four->share_of_raw));
	assert_true(isnan(four->effective_concurrency));
}

static void raw_bandwidth_is_interpolated(void **state)
{
	struct raw *raw = &run_of(state)->raw;

	raw->levels[2].write_bytes_per_s = 1000e6;
	assert_near(raw_at(raw, 4).write_bytes_per_s, 400e6, 1);
	assert_near(raw_at(raw, 64).write_bytes_per_s, 1000e6, 1);
}

/* The top level does this I/O each second. Returns what the verdict says of the device. */
static const char *judge_io(void **state, struct device_usage each_second)
{
	struct run *run = run_of(state);
	struct level *ten = &run->levels[2];

	for (size_t i = 0; i < ten->nr_samples; i++) {
		ten->samples[i].seconds = 1;
		ten->samples[i].usage.device = each_second;
		ten->samples[i].usage.device.source = COUNTERS_DEVICE;
	}
	analysis_run(*state);
	for (size_t i = 0; i < run->verdict.evidence.count; i++)
		if (strcasestr(run->verdict.evidence.items[i], "device ran at"))
			return run->verdict.evidence.items[i];
	return "";
}

static void like_is_set_against_like_in_the_table_and_the_verdict(void **state)
{
	const struct level_summary *ten = &run_of(state)->levels[2].derived;
	struct raw_level *raw = &run_of(state)->raw.levels[2];

	*raw = (struct raw_level){ 10, 200e6, 400e6, 800e6, 5e5, 1e6 };
	assert_mentions(judge_io(state, (struct device_usage){ .read_bytes = 360e6, .reads = 360 }),
			"90% of its top bandwidth");
	assert_near(ten->share_of_raw, 0.9, 1e-9);
	assert_mentions(
		judge_io(state, (struct device_usage){ .write_bytes = 400e6, .writes = 400 }),
		"50% of its top bandwidth");
	assert_near(ten->share_of_raw, 0.5, 1e-9);
	assert_mentions(judge_io(state, (struct device_usage){ .read_bytes = 2e8, .reads = 7e5 }),
			"70% of its top I/O rate");
	assert_near(ten->share_of_raw, 0.7, 1e-9);
	assert_mentions(judge_io(state, (struct device_usage){ .write_bytes = 2e8, .writes = 3e5 }),
			"60% of its top I/O rate");
	assert_near(ten->share_of_raw, 0.6, 1e-9);
}

static void a_raw_test_that_was_outrun_gives_no_share(void **state)
{
	assert_null(
		strstr(judge_io(state, (struct device_usage){ .write_bytes = 1e8, .writes = 4e5 }),
		       "of its top"));
	assert_true(isnan(run_of(state)->levels[2].derived.share_of_raw));
	assert_true(has_note(state, "outran the test of the device"));
}

static void an_outlier_is_marked_and_decides_nothing(void **state)
{
	struct level *one = &run_of(state)->levels[0];

	one->samples[0].seconds = 30;
	assert_true(has_note(state, "1 outlier"));
	assert_true(one->samples[0].derived.outlier);
	assert_false(one->samples[1].derived.outlier);
	assert_near(one->derived.seconds, 1, 1e-9);
	one->samples[0].seconds = 0.01;
	assert_true(has_note(state, "too short"));
}

static void the_dirty_threshold_is_noted_only_between_levels(void **state)
{
	run_of(state)->dirty_threshold_bytes = 50000000;
	assert_true(
		has_note(state, "From 10 workers on, the data passes the dirty-page threshold"));
	run_of(state)->dirty_threshold_bytes = 1000000;
	assert_false(has_note(state, "dirty"));
	run_of(state)->dirty_threshold_bytes = 500000000;
	assert_false(has_note(state, "dirty"));
}

static void a_parallel_single_stream_is_noted(void **state)
{
	for (size_t i = 0; i < 3; i++)
		run_of(state)->levels[0].samples[i].usage.helper_seconds = 0.6;
	assert_true(has_note(state, "alone keeps 1.5 CPUs busy"));
}

static void direct_io_that_misses_the_device_is_noted(void **state)
{
	pairs_set_bool(&((struct result *)*state)->settings, "direct", true);
	assert_false(has_note(state, "cache"));
	for (size_t i = 0; i < 3; i++)
		run_of(state)->levels[0].samples[i].usage.device.write_bytes = SYNTHETIC_BYTES / 10;
	assert_true(has_note(state, "only 10% of the \"direct\" I/O"));
}

static struct dd_row *set_dd_times(struct dd_row *row, double first, double second, double third)
{
	const double times[] = { first, second, third };

	row->nr_samples = 0;
	for (size_t i = 0; i < 3; i++)
		*ARRAY_APPEND(row->samples, row->nr_samples) = (struct dd_sample){ times[i], 1 };
	return row;
}

static void a_file_that_seems_faster_is_explained(void **state)
{
	struct run *run = run_of(state);

	*ARRAY_APPEND(run->dd, run->nr_dd) = (struct dd_row){ DD_DEVICE, .bytes = 6, .seconds = 6 };
	*ARRAY_APPEND(run->dd, run->nr_dd) = (struct dd_row){ DD_FILE, .bytes = 6, .seconds = 1 };
	analysis_run(*state);
	assert_null(run->derived.dd_explanation);
	set_dd_times(&run->dd[0], 6, 5.5, 7);
	set_dd_times(&run->dd[1], 1.1, 1, 0.9);
	analysis_run(*state);
	assert_mentions(run->derived.dd_explanation ?: "", "seems 6.0x faster");
	set_dd_times(&run->dd[1], 1, 3, 7);
	analysis_run(*state);
	assert_null(run->derived.dd_explanation);
	set_dd_times(&run->dd[1], 7, 7, 7);
	analysis_run(*state);
	assert_null(run->derived.dd_explanation);
}

static void a_dd_row_settles_once_its_middle_samples_agree(void **state)
{
	struct run *run = run_of(state);
	struct dd_row *row = ARRAY_APPEND(run->dd, run->nr_dd);

	assert_true(dd_row_is_settled(set_dd_times(row, 1, 1.05, 0.95)));
	assert_false(dd_row_is_settled(set_dd_times(row, 1, 3, 3)));
	assert_false(dd_row_is_settled(set_dd_times(row, 1, 1, 3)));
	*ARRAY_APPEND(row->samples, row->nr_samples) = (struct dd_sample){ 1, 1 };
	assert_true(dd_row_is_settled(row));
}

static void only_the_calibration_picks_a_sample_to_take_again(void **state)
{
	struct level *level = &run_of(state)->levels[1];
	double usual = level->samples[0].calibration.compute_seconds;

	level->samples[0].seconds *= 5;
	level->samples[1].calibration.compute_seconds = 1.5 * usual;
	assert_null(analysis_slowed_sample(level));
	level->samples[2].calibration.compute_seconds = 0;
	assert_null(analysis_slowed_sample(level));
	level->samples[2].calibration.compute_seconds = 2.1 * usual;
	assert_ptr_equal(analysis_slowed_sample(level), &level->samples[2]);
}

static void only_the_spread_asks_for_more_samples(void **state)
{
	struct run *run = run_of(state);
	struct level *top = &run->levels[run->nr_levels - 1];

	analysis_run(*state);
	for (enum bottleneck verdict = 0; verdict < NR_BOTTLENECKS; verdict++) {
		run->verdict.bottleneck = verdict;
		top->derived.spread = 0.3;
		assert_true(analysis_wants_samples(run));
		top->derived.spread = 0.1;
		assert_false(analysis_wants_samples(run));
	}
	run->levels[0].derived.spread = 0.3;
	assert_true(analysis_wants_samples(run));
	top->derived.seconds = 0.01;
	assert_false(analysis_wants_samples(run));
}

static void the_ideal_stops_at_what_the_cpus_allow(void **state)
{
	struct result *result = *state;
	const struct level *levels = run_of(state)->levels;

	analysis_run(result);
	assert_near(levels[0].derived.ideal_concurrency, 1, 0);
	assert_near(levels[2].derived.ideal_concurrency, 2, 1e-9);
	result->environment.cpu_quota = 1.5;
	analysis_run(result);
	assert_near(levels[2].derived.ideal_concurrency, 1.5, 1e-9);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(figures_follow_their_definitions),
		TEST(a_timed_run_scales_by_its_rates),
		TEST(huge_totals_do_not_overflow),
		TEST(what_was_not_measured_is_unknown),
		TEST(raw_bandwidth_is_interpolated),
		TEST(like_is_set_against_like_in_the_table_and_the_verdict),
		TEST(a_raw_test_that_was_outrun_gives_no_share),
		TEST(an_outlier_is_marked_and_decides_nothing),
		TEST(only_the_calibration_picks_a_sample_to_take_again),
		TEST(only_the_spread_asks_for_more_samples),
		TEST(the_ideal_stops_at_what_the_cpus_allow),
		TEST(the_dirty_threshold_is_noted_only_between_levels),
		TEST(a_parallel_single_stream_is_noted),
		TEST(direct_io_that_misses_the_device_is_noted),
		TEST(a_file_that_seems_faster_is_explained),
		TEST(a_dd_row_settles_once_its_middle_samples_agree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
