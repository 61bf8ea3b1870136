// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include <stdlib.h>

#include "bench/analysis/stats/stats.h"
#include "lib/base/array.h"

#define TRIALS 4000

static unsigned short seed[3] = { 1, 2, 3 };

static double normal(void)
{
	double radius = sqrt(-2 * log(1 - erand48(seed)));

	return radius * cos(2 * M_PI * erand48(seed));
}

struct source {
	size_t count;
	double centre, sigma;
	double wild_chance; /* of each sample being 3 times slower */
	double wild_first; /* a factor for the first sample, or 0 */
};

static struct series draw(struct source source)
{
	struct series series = { 0 };

	for (size_t i = 0; i < source.count; i++) {
		double value = source.centre * exp(source.sigma * normal());

		if (erand48(seed) < source.wild_chance)
			value *= 3;
		series_add(&series,
			   !i && source.wild_first > 0 ? value * source.wild_first : value);
	}
	return series;
}

/* The share of trials whose interval leaves out @ratio. */
static double excluded(struct source a, struct source b, double ratio)
{
	unsigned int hits = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct series baseline = draw(a), candidate = draw(b);
		struct ratio_estimate estimate = stats_ratio(&baseline, &candidate);

		hits += estimate.low > ratio || estimate.high < ratio;
		series_release(&baseline);
		series_release(&candidate);
	}
	return (double)hits / TRIALS;
}

static void equal_distributions_rarely_differ(void **state)
{
	static const size_t counts[] = { 2, 3, 5, 9, 30 };
	static const double sigmas[] = { 0.02, 0.1, 0.4 }, wild_chances[] = { 0, 0.05 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(counts) * ARRAY_SIZE(sigmas) * 2; i++) {
		struct source source = { counts[i / 6], 1, sigmas[i / 2 % 3], wild_chances[i % 2],
					 0 };
		double rate = excluded(source, source, 1);

		/* 5%, and three standard errors of this many trials. */
		if (rate > 0.061)
			fail_msg("%.1f%% with %zu samples, sigma %g, wild chance %g", 100 * rate,
				 source.count, source.sigma, source.wild_chance);
	}
}

static void the_interval_covers_the_true_ratio_and_no_more(void **state)
{
	struct source a = { 9, 1, 0.05, 0, 0 }, b = { 5, 2, 0.1, 0, 0 };

	(void)state;
	assert_near(excluded(a, b, 2), 0.05, 0.015);
}

static void a_large_gain_survives_a_wild_sample(void **state)
{
	static const double factors[] = { 13, 40, 1000 };

	(void)state;
	for (size_t i = 0; i < 3 * ARRAY_SIZE(factors); i++) {
		struct source slow = { 3 + 2 * (i % 3), 13, 0.05, 0, 0 };
		struct source fast = { slow.count, 1, 0.05, 0, factors[i / 3] };

		assert_near(excluded(slow, fast, 1), 1, 0.005);
	}
}

static struct series series_of(const double *values, size_t count)
{
	struct series series = { 0 };

	for (size_t i = 0; i < count; i++)
		series_add(&series, values[i]);
	return series;
}

#define SERIES(...) \
	series_of((double[]){ __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }) / sizeof(double))

/* Logarithms 0, 0.1, 0.2 against 1, 1.1, 1.2: standard error 0.08165, t(4) = 2.776. */
static void an_interval_worked_by_hand(void **state)
{
	struct series a = SERIES(1, exp(0.1), exp(0.2)), b = SERIES(exp(1), exp(1.1), exp(1.2));
	struct ratio_estimate estimate = stats_ratio(&a, &b);

	(void)state;
	assert_near(log(estimate.ratio), 1, 1e-9);
	assert_near(log(estimate.low), 1 - 0.2267, 1e-4);
	assert_near(log(estimate.high), 1 + 0.2267, 1e-4);
	series_release(&a);
	series_release(&b);
}

static void one_sample_or_a_zero_gives_no_interval(void **state)
{
	struct series one = SERIES(2), zero = SERIES(0, 4, 4), three = SERIES(1, 1, 1);

	(void)state;
	assert_near(stats_ratio(&three, &one).ratio, 2, 1e-9);
	assert_true(isnan(stats_ratio(&three, &one).low));
	assert_near(stats_ratio(&three, &zero).ratio, 4, 1e-9);
	assert_true(isnan(stats_ratio(&three, &zero).high));
	series_release(&one);
	series_release(&zero);
	series_release(&three);
}

static void only_gross_values_are_outliers(void **state)
{
	struct series tight = SERIES(1.3, 1, NAN, 1.001, 0.999), wild = SERIES(9, 1, 1.1, 0.1, 0.9);

	(void)state;
	assert_near(series_median(&tight), 1.0005, 1e-9);
	assert_near(series_ordinary(&tight).high, 1.3, 0);
	assert_near(series_ordinary(&wild).low, 0.9, 0);
	assert_near(series_ordinary(&wild).high, 1.1, 0);
	series_release(&tight);
	series_release(&wild);
}

static void two_speeds_on_both_sides_make_no_difference(void **state)
{
	struct series slow = SERIES(3, 3.1, 1), fast = SERIES(1, 1.03, 3);
	struct ratio_estimate estimate = stats_ratio(&slow, &fast);

	(void)state;
	assert_true(estimate.low < 1 && estimate.high > 1);
	series_release(&slow);
	series_release(&fast);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_distributions_rarely_differ),
		cmocka_unit_test(the_interval_covers_the_true_ratio_and_no_more),
		cmocka_unit_test(a_large_gain_survives_a_wild_sample),
		cmocka_unit_test(an_interval_worked_by_hand),
		cmocka_unit_test(one_sample_or_a_zero_gives_no_interval),
		cmocka_unit_test(two_speeds_on_both_sides_make_no_difference),
		cmocka_unit_test(only_gross_values_are_outliers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
