// SPDX-License-Identifier: GPL-2.0
#include "bench/report/figure.h"

#include <math.h>
#include <stdio.h>

static struct figure figure_of(double value, int decimals, const char *suffix)
{
	struct figure figure = { "" };

	if (isfinite(value))
		snprintf(figure.text, sizeof(figure.text), value < 1e12 ? "%.*f%s" : "%.*e%s",
			 decimals, value, suffix);
	return figure;
}

static struct figure three_digits(double value, const char *suffix)
{
	return figure_of(value, value < 9.995 ? 2 : value < 99.95, suffix);
}

struct figure figure_count(double value)
{
	struct figure figure;

	if (value >= 999.5e6)
		return three_digits(value / 1e9, "G");
	if (value >= 999999.5)
		return three_digits(value / 1e6, "M");
	if (!(value >= 999.5))
		return value == floor(value) ? figure_of(value, 0, "") : three_digits(value, "");
	snprintf(figure.text, sizeof(figure.text), "%ld,%03ld", lround(value) / 1000,
		 lround(value) % 1000);
	return figure;
}

struct figure figure_megabytes(double bytes)
{
	return figure_count(bytes / 1e6);
}

struct figure figure_seconds(double seconds)
{
	if (seconds > 0 && seconds < 0.9995)
		return figure_of(seconds, seconds < 0.001 ? 5 : 3, "");
	return three_digits(seconds, "");
}

struct figure figure_duration(double seconds)
{
	if (seconds < 999.5e-9)
		return figure_of(seconds * 1e9, 0, " ns");
	if (seconds < 999.5e-6)
		return three_digits(seconds * 1e6, " us");
	if (seconds < 999.5e-3)
		return three_digits(seconds * 1e3, " ms");
	return three_digits(seconds, " s");
}

struct figure figure_percent(double share)
{
	return figure_of(100 * share, 0, "%");
}

struct figure figure_workers(unsigned int count)
{
	return figure_of(count, 0, count == 1 ? " worker" : " workers");
}

struct figure figure_tenths(double value)
{
	return figure_of(value, 1, "");
}

static struct figure ratio_of(double value, const char *suffix)
{
	return value > 0 && value < 0.1 ? figure_of(value, 3, suffix) : three_digits(value, suffix);
}

struct figure figure_ratio(double value)
{
	return ratio_of(value, "");
}

struct figure figure_factor(double value)
{
	return ratio_of(value, "x");
}
