// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats/stats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"

/*
 * The one rule for outliers is the modified z-score of Iglewicz and Hoaglin ("How to Detect and
 * Handle Outliers", 1993): the distance from the median, in median absolute deviations. With few
 * samples that alone would reject ordinary values, and narrow the intervals unduly, so an outlier
 * must be far off as a factor too. It is also rare: more would be a real part of the figure.
 */
#define OUTLIER_DEVIATIONS 8
#define OUTLIER_FACTOR(count) ((count) < 5 ? 2 : 1.5)
#define RARE 5 /* one in so many */
#define MOST_OUTLIERS(count) MAX((count) / RARE, 1) /* at either end */
#define STUDENT_STEPS 2000

void series_add(struct series *series, double value)
{
	size_t low = 0, high = series->count;

	if (!isfinite(value))
		return;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (series->values[middle] > value)
			high = middle;
		else
			low = middle + 1;
	}
	series->values = alloc_grow(series->values, series->count, sizeof(value));
	memmove(series->values + low + 1, series->values + low,
		(series->count++ - low) * sizeof(value));
	series->values[low] = value;
}

void series_release(struct series *series)
{
	free(series->values);
	*series = (struct series){ 0 };
}

double series_median(const struct series *series)
{
	if (!series->count)
		return NAN;
	return (series->values[(series->count - 1) / 2] + series->values[series->count / 2]) / 2;
}

double series_take_median(struct series series)
{
	double median = series_median(&series);

	series_release(&series);
	return median;
}

struct range series_ordinary(const struct series *series)
{
	const double *values = series->values;
	size_t count = series->count, below = 0, above = 0;
	double median = series_median(series), reach;
	struct series deviations = { 0 };

	if (!count)
		return (struct range){ NAN, NAN };
	if (count < 3 || values[0] <= 0)
		return (struct range){ values[0], values[count - 1] };
	for (size_t i = 0; i < count; i++)
		series_add(&deviations, fabs(log(values[i] / median)));
	reach = fmax(OUTLIER_FACTOR(count),
		     exp(OUTLIER_DEVIATIONS * series_take_median(deviations)));
	for (size_t i = 0; i < count; i++) {
		below += values[i] * reach < median;
		above += values[i] > median * reach;
	}
	return (struct range){ values[below <= MOST_OUTLIERS(count) ? below : 0],
			       values[count - 1 - (above <= MOST_OUTLIERS(count) ? above : 0)] };
}

double series_spread(const struct series *series)
{
	struct range ordinary = series_ordinary(series);

	if (series->count < 2)
		return NAN;
	return quotient(ordinary.high - ordinary.low, 2 * series_median(series));
}

/*
 * With t = sqrt(degrees) / tan(angle), the density is in proportion to sin(angle)^(degrees - 1). So
 * this adds that up from the far end of the tail, where the angle is 0.
 */
double stats_student_t(double tail, double degrees)
{
	const double step = M_PI_2 / STUDENT_STEPS;
	double left = tail * sqrt(M_PI) * exp(lgamma(degrees / 2) - lgamma((degrees + 1) / 2));

	for (int i = 0; isfinite(left) && i < STUDENT_STEPS; i++) {
		double area = step * pow(sin((i + 0.5) * step), degrees - 1);

		if (area >= left)
			return sqrt(degrees) / tan((i + left / area) * step);
		left -= area;
	}
	return NAN;
}

struct log_moments {
	double count, mean, variance;
	unsigned int outliers;
};

static struct log_moments log_moments(const struct series *series, struct range ordinary)
{
	struct log_moments moments = { 0 };
	double squares = 0;

	for (size_t i = 0; i < series->count; i++) {
		double value = series->values[i], step = log(value) - moments.mean;

		if (value < ordinary.low || value > ordinary.high) {
			moments.outliers++;
			continue;
		}
		moments.mean += step / ++moments.count;
		squares += step * (log(value) - moments.mean);
	}
	moments.variance = quotient(squares, moments.count - 1);
	return moments;
}

static void set_welch_error(struct ratio_estimate *estimate, struct log_moments a,
			    struct log_moments b)
{
	double error_a, error_b, error;

	/* What is left after dropping an outlier may be close together by chance. */
	if (a.outliers)
		a.variance = fmax(a.variance, b.variance);
	if (b.outliers)
		b.variance = fmax(a.variance, b.variance);
	error_a = a.variance / a.count;
	error_b = b.variance / b.count;
	error = error_a + error_b;
	if (error > 1e-24) {
		estimate->error = sqrt(error);
		estimate->degrees =
			error * error /
			(error_a * error_a / (a.count - 1) + error_b * error_b / (b.count - 1));
	} else {
		/* The samples are equal. This much keeps rounding from being significant. */
		estimate->error = 1e-10;
		estimate->degrees = 1;
	}
}

static bool has_logarithms(const struct series *series)
{
	return series->count && series->values[0] > 0;
}

/* Timings vary by factors, so the interval is taken on their logarithms. */
struct ratio_estimate stats_ratio(const struct series *baseline, const struct series *candidate)
{
	struct ratio_estimate estimate = {
		.baseline = series_median(baseline),
		.candidate = series_median(candidate),
		.error = NAN,
		.degrees = NAN,
	};
	double margin;

	if (has_logarithms(baseline) && has_logarithms(candidate)) {
		const struct range all = { 0, INFINITY };
		struct log_moments a = log_moments(baseline, series_ordinary(baseline));
		struct log_moments b = log_moments(candidate, series_ordinary(candidate));
		bool many_a = a.outliers > baseline->count / RARE;
		bool many_b = b.outliers > candidate->count / RARE;

		/* A machine with two speeds could leave each side with another one. */
		if (many_a && many_b) {
			a = log_moments(baseline, all);
			b = log_moments(candidate, all);
		}
		estimate.baseline = exp(a.mean);
		estimate.candidate = exp(b.mean);
		estimate.outliers = a.outliers + b.outliers;
		estimate.has_many_outliers = many_a || many_b;
		if (a.count > 1 && b.count > 1)
			set_welch_error(&estimate, a, b);
	}
	margin = estimate.error * stats_student_t(INTERVAL_TAIL, estimate.degrees);
	estimate.ratio = quotient(estimate.candidate, estimate.baseline);
	estimate.low = estimate.ratio * exp(-margin);
	estimate.high = estimate.ratio * exp(margin);
	return estimate;
}
