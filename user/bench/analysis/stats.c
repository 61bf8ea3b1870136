// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats.h"

#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/array.h"

/*
 * An outlier is far from the median both as a factor and in median absolute deviations. With few
 * samples the second test alone would reject ordinary values, and narrow the intervals unduly.
 */
#define OUTLIER_FACTOR(count) ((count) < 5 ? 2 : 1.5)
#define OUTLIER_DEVIATIONS 8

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

struct range series_ordinary(const struct series *series)
{
	double median = series_median(series), reach;
	struct series deviations = { 0 };
	size_t first = 0, last;

	if (!series->count)
		return (struct range){ NAN, NAN };
	last = series->count - 1;
	if (series->count >= 3 && series->values[0] > 0) {
		for (size_t i = 0; i <= last; i++)
			series_add(&deviations, fabs(log(series->values[i] / median)));
		reach = fmax(OUTLIER_FACTOR(series->count),
			     exp(OUTLIER_DEVIATIONS * series_median(&deviations)));
		series_release(&deviations);
		while (first < last && series->values[first] * reach < median)
			first++;
		while (first < last && series->values[last] > median * reach)
			last--;
	}
	return (struct range){ series->values[first], series->values[last] };
}

/* The 97.5th percentile of Student's t: a table, then the start of its expansion in 1/df. */
static double student_t(double df)
{
	static const double table[] = { 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306 };
	size_t whole = (size_t)fmax(df, 1);

	if (whole >= ARRAY_SIZE(table))
		return 1.96 + 2.373 / df + 3.2 / (df * df);
	return table[whole - 1] + (table[whole] - table[whole - 1]) * fmax(df - (double)whole, 0);
}

struct log_moments {
	double count, mean, variance;
	unsigned int outliers;
};

static struct log_moments log_moments(const struct series *series)
{
	struct range ordinary = series_ordinary(series);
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

/* Welch's interval for the difference of two means. */
static double welch_margin(struct log_moments a, struct log_moments b)
{
	double error_a, error_b, error;

	if (a.count < 2 || b.count < 2)
		return NAN;
	/* What is left after dropping an outlier may be close together by chance. */
	if (a.outliers)
		a.variance = fmax(a.variance, b.variance);
	if (b.outliers)
		b.variance = fmax(a.variance, b.variance);
	error_a = a.variance / a.count;
	error_b = b.variance / b.count;
	error = error_a + error_b;
	if (!(error > 1e-24))
		return 1e-9; /* equal samples; this much keeps rounding from being significant */
	return sqrt(error) *
	       student_t(error * error /
			 (error_a * error_a / (a.count - 1) + error_b * error_b / (b.count - 1)));
}

/* Timings vary by factors, so the interval is taken on their logarithms. */
struct ratio_estimate stats_ratio(const struct series *baseline, const struct series *candidate)
{
	struct ratio_estimate estimate = {
		.baseline = series_median(baseline),
		.candidate = series_median(candidate),
	};
	double margin = NAN;

	if (baseline->count && candidate->count && baseline->values[0] > 0 &&
	    candidate->values[0] > 0) {
		struct log_moments a = log_moments(baseline), b = log_moments(candidate);

		estimate.baseline = exp(a.mean);
		estimate.candidate = exp(b.mean);
		estimate.outliers = a.outliers + b.outliers;
		margin = welch_margin(a, b);
	}
	estimate.ratio = quotient(estimate.candidate, estimate.baseline);
	estimate.low = estimate.ratio * exp(-margin);
	estimate.high = estimate.ratio * exp(margin);
	return estimate;
}
