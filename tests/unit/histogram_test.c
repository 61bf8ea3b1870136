// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include "bench/engine/histogram.h"

static void quantiles_are_within_one_percent(UNUSED_STATE)
{
	static const uint64_t units[] = { 1, 37, 1000003 }, ranks[] = { 5000, 9000, 9900, 9990 };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		struct histogram histogram = { 0 };

		for (uint64_t rank = 1; rank <= 10000; rank++)
			histogram_add(&histogram, rank * units[i]);
		for (size_t j = 0; j < ARRAY_SIZE(ranks); j++) {
			uint64_t exact = ranks[j] * units[i];

			assert_in_range(histogram_quantile(&histogram, (double)ranks[j] / 10000),
					exact - exact / 100, exact + exact / 100);
		}
	}
}

static void extremes_are_kept(UNUSED_STATE)
{
	struct histogram histogram = { 0 };

	assert_int_equal(histogram_quantile(&histogram, 0.5), 0);
	histogram_add(&histogram, 0);
	histogram_add(&histogram, UINT64_MAX);
	assert_int_equal(histogram_quantile(&histogram, 0.5), 0);
	assert_int_equal(histogram_quantile(&histogram, 1), UINT64_MAX);
}

static void billions_of_ios_add_up(UNUSED_STATE)
{
	struct histogram all = { 0 }, copy;

	for (int i = 0; i < 99; i++)
		histogram_add(&all, 50);
	histogram_add(&all, 1000000);
	for (int doubling = 0; doubling < 30; doubling++) {
		copy = all;
		histogram_merge(&all, &copy);
	}
	assert_int_equal(all.count, UINT64_C(100) << 30);
	assert_int_equal(histogram_quantile(&all, 0.9), 50);
	assert_in_range(histogram_quantile(&all, 0.999), 990000, 1000000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantiles_are_within_one_percent),
		cmocka_unit_test(extremes_are_kept),
		cmocka_unit_test(billions_of_ios_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
