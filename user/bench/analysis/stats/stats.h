/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics for a handful of positive, skewed values. NAN stands for "unknown" throughout. */
#ifndef BENCH_ANALYSIS_STATS_STATS_H
#define BENCH_ANALYSIS_STATS_STATS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct series {
	double *values; /* rising */
	size_t count;
};

/* Ignores a value that is not finite. */
void series_add(struct series *series, double value);
void series_release(struct series *series);

double series_median(const struct series *series);

/* The same, and releases @series. */
double series_take_median(struct series series);

/* The values from @low to @high are ordinary; the others are outliers. */
struct range {
	double low, high;
};

struct range series_ordinary(const struct series *series);

/* Half that range, over the median. It needs two values. */
double series_spread(const struct series *series);

/* The chance that the truth lies beyond one end of a 95% interval. */
#define INTERVAL_TAIL 0.025

/* A smaller speed-up is not worth a change of set-up. */
#define LEAST_GAIN 1.05

struct ratio_estimate {
	double ratio, low, high; /* the interval needs two samples of each */
	double error, degrees; /* Welch's, of the ratio's logarithm, and its degrees of freedom */
	double baseline, candidate; /* geometric means */
	unsigned int outliers;
	bool has_many_outliers; /* over a fifth of one side, as one of very few samples is */
};

struct ratio_estimate stats_ratio(const struct series *baseline, const struct series *candidate);

/* The value that Student's t exceeds with the chance @tail, which is below a half. */
double stats_student_t(double tail, double degrees);

static inline double quotient(double dividend, double divisor)
{
	return divisor > 0 ? dividend / divisor : NAN;
}

/* From 0 to 1, and 0 if either is unknown. */
static inline double share_of(double part, double whole)
{
	return fmin(fmax(quotient(part, whole), 0), 1);
}

/* For measured fields, in which zero means "not measured". */
static inline double measured(double value)
{
	return value > 0 ? value : NAN;
}

#endif
