// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include "bench/cli/parse.h"
#include "bench/plan/variants.h"
#include "bench/workload/table.h"

static struct error err;

static void assert_levels(const struct levels *levels, const char *expected)
{
	char text[256] = "";

	for (size_t i = 0; i < levels->count; i++)
		snprintf(text + strlen(text), 8, "%s%u", i ? "," : "", levels->values[i]);
	assert_string_equal(text, expected);
}

static void sweeps_hold_one_the_top_and_the_cpus(UNUSED_STATE)
{
	static const struct {
		unsigned int top, cpus;
		const char *levels;
	} cases[] = {
		{ 1, 8, "1" },		{ 2, 2, "1,2" },
		{ 10, 2, "1,2,4,10" },	{ 10, 6, "1,2,4,6,10" },
		{ 10, 12, "1,2,4,10" }, { 1024, 2, "1,2,4,16,64,256,1024" },
	};
	struct levels levels;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		levels_sweep(cases[i].top, cases[i].cpus, &levels);
		assert_levels(&levels, cases[i].levels);
	}
}

static void lists_are_sorted_and_checked(UNUSED_STATE)
{
	struct levels levels;

	assert_int_equal(levels_parse("10,1,3,3", &levels, &err), 0);
	assert_levels(&levels, "1,3,10");
	assert_refused(levels_parse("1,", &levels, &err), EINVAL, "''");
	assert_refused(levels_parse("0", &levels, &err), ERANGE, "0");
	assert_refused(levels_parse("4097", &levels, &err), ERANGE, "4096");
}

static void two_axes_give_every_combination(UNUSED_STATE)
{
	char *argv[] = { "mdbench", "--mount-options=nodev",   "--vary", "fs=ext4,xfs",
			 "--vary",  "mount=noatime+sync,async" };
	static const char *const expected[][2] = {
		{ "ext4", "nodev,noatime,sync" },
		{ "ext4", "nodev,async" },
		{ "xfs", "nodev,noatime,sync" },
		{ "xfs", "nodev,async" },
	};
	static struct variants variants;
	struct options options;

	assert_int_equal(cli_parse(&options, ARRAY_SIZE(argv), argv, &err), 0);
	assert_int_equal(variants_expand(&options.request, &variants, &err), 0);
	assert_int_equal(variants.count, ARRAY_SIZE(expected));
	for (size_t i = 0; i < variants.count; i++) {
		assert_string_equal(variants.items[i].fs.type, expected[i][0]);
		assert_string_equal(variants.items[i].fs.mount_options, expected[i][1]);
	}
	assert_string_equal(pairs_get(&variants.items[0].labels, "mount"), "noatime+sync");
	variants_release(&variants);
	cli_release(&options);
}

static void sizes_beyond_32_bits_are_exact(UNUSED_STATE)
{
	char *argv[] = { "mdbench", "raw", "--size=4GiB", "--count=5000000000", "--duration=0.25" };
	struct options options;

	assert_int_equal(cli_parse(&options, ARRAY_SIZE(argv), argv, &err), 0);
	assert_int_equal(options.request.params.size, 4294967296);
	assert_int_equal(options.request.params.count, 5000000000);
	assert_int_equal(options.request.params.duration_ns, 250000000);
	cli_release(&options);
}

/* A name that is misspelt there would let every workload take the real option. */
static void workloads_list_only_options_that_exist(UNUSED_STATE)
{
	for (size_t i = 0; workloads[i]; i++) {
		for (const char *const *name = workloads[i]->options; name && *name; name++) {
			const struct option_spec *spec = option_table.specs;

			while (spec->name && strcmp(spec->name, *name) != 0)
				spec++;
			if (!spec->name)
				fail_msg("%s lists --%s", workloads[i]->name, *name);
		}
	}
}

static void only_some_mdram_settings_can_vary(UNUSED_STATE)
{
	struct overrides overrides = { 0 };
	struct override limit = { "mdram.limit", "1G", .is_mdram = true };
	struct override label = { "mdram.label", "a", .is_mdram = true };

	assert_int_equal(overrides_add(&overrides, limit, &err), 0);
	assert_refused(overrides_add(&overrides, label, &err), EINVAL,
		       "only bandwidth, latency, locking, limit, cache and flush-latency can vary");
	assert_int_equal(overrides.count, 1);
}

static void long_help_wraps_under_its_column(UNUSED_STATE)
{
	const struct option_spec spec = { .name = "a",
					  .argument = "N",
					  .help = "12345 7890 next line" };
	char text[256] = "", expected[256];
	FILE *stream = fmemopen(text, sizeof(text), "w");

	assert_non_null(stream);
	option_print(stream, &spec, "--", ' ', 70);
	fclose(stream);
	snprintf(expected, sizeof(expected), "%-70s12345 7890\n%70snext line\n", "  --a N", "");
	assert_string_equal(text, expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sweeps_hold_one_the_top_and_the_cpus),
		cmocka_unit_test(lists_are_sorted_and_checked),
		cmocka_unit_test(two_axes_give_every_combination),
		cmocka_unit_test(sizes_beyond_32_bits_are_exact),
		cmocka_unit_test(workloads_list_only_options_that_exist),
		cmocka_unit_test(only_some_mdram_settings_can_vary),
		cmocka_unit_test(long_help_wraps_under_its_column),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
