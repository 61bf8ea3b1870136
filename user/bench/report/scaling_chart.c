// SPDX-License-Identifier: GPL-2.0
#include "bench/report/scaling_chart.h"

#include <math.h>

#include "bench/report/figure.h"
#include "bench/report/markup.h"
#include "bench/report/table.h"

/* The plot's edges within the chart's 440 by 290 units. */
#define LEFT 58.0
#define RIGHT 425.0
#define TOP 30.0
#define BOTTOM 248.0

#define HEADROOM 1.1

struct axes {
	double x_max, y_max;
};

static void extend(struct axes *axes, const struct run *run, size_t offset)
{
	for (size_t i = 0; i < run->nr_levels; i++) {
		double value = level_value(&run->levels[i], offset);

		axes->x_max = fmax(axes->x_max, run->levels[i].concurrency);
		axes->y_max = fmax(axes->y_max, isfinite(value) ? HEADROOM * value : 0);
	}
}

static double x_of(const struct axes *axes, double workers)
{
	return LEFT + (RIGHT - LEFT) * workers / axes->x_max;
}

static double y_of(const struct axes *axes, double value)
{
	return BOTTOM - (BOTTOM - TOP) * fmin(value / axes->y_max, 1);
}

/* 1, 2 or 5 times a power of ten, giving at most six ticks. */
static double tick_step(double range)
{
	double power = pow(10, floor(log10(range / 6)));

	if (range / power <= 6)
		return power;
	return range / power <= 12 ? 2 * power : range / power <= 30 ? 5 * power : 10 * power;
}

static void begin_plot(FILE *out, const struct axes *axes, const char *label)
{
	double x_step = fmax(tick_step(axes->x_max), 1), y_step = tick_step(axes->y_max);

	fprintf(out, "<svg class=scaling viewBox=\"0 0 440 290\" role=img aria-label=\"%s\">\n",
		label);
	for (int i = 0; i * y_step <= axes->y_max; i++)
		fprintf(out,
			"<path class=grid d=\"M%g %.1fH%g\"/>"
			"<text x=%g y=%.1f text-anchor=end>%s</text>\n",
			LEFT, y_of(axes, i * y_step), RIGHT, LEFT - 8, y_of(axes, i * y_step) + 4,
			figure_count(i * y_step).text);
	for (int i = 1; i * x_step <= axes->x_max; i++)
		fprintf(out, "<text x=%.1f y=%g text-anchor=middle>%g</text>\n",
			x_of(axes, i * x_step), BOTTOM + 18, i * x_step);
	fprintf(out, "<text x=%g y=%g text-anchor=middle>workers</text>\n", (LEFT + RIGHT) / 2,
		BOTTOM + 37);
}

static void draw_curve(FILE *out, const struct axes *axes, const struct run *run, size_t offset)
{
	const struct level *end = run->nr_levels ? run->levels + run->nr_levels : run->levels;

	fputs("<polyline points=\"", out);
	for (const struct level *level = run->levels; level != end; level++)
		if (isfinite(level_value(level, offset)))
			fprintf(out, "%.1f,%.1f ", x_of(axes, level->concurrency),
				y_of(axes, level_value(level, offset)));
	fputs("\"/>\n", out);
	for (const struct level *level = run->levels; level != end; level++)
		if (isfinite(level_value(level, offset)))
			fprintf(out,
				"<circle cx=%.1f cy=%.1f r=4><title>N=%u: %s</title></circle>\n",
				x_of(axes, level->concurrency),
				y_of(axes, level_value(level, offset)), level->concurrency,
				figure_count(level_value(level, offset)).text);
}

/* It rises with the workers, and is flat from where they would fill the CPUs. */
static void draw_ideal(FILE *out, const struct axes *axes, const struct run *run)
{
	double most = run->levels[run->nr_levels - 1].derived.ideal_concurrency;

	fprintf(out,
		"<path class=ideal d=\"M%g %gL%.1f %.1fH%g\"/>"
		"<text x=%g y=14 text-anchor=end>- - what the CPUs allow</text>\n",
		LEFT, BOTTOM, x_of(axes, most), y_of(axes, most), RIGHT, RIGHT);
}

void chart_scaling(FILE *out, const struct run *run)
{
	struct axes axes = { .y_max = 1 };

	if (run->nr_levels < 2)
		return;
	extend(&axes, run, LEVEL(ideal_concurrency));
	extend(&axes, run, LEVEL(busy_cpus));
	extend(&axes, run, LEVEL(effective_concurrency));
	fputs("<section class=card>\n<h3>Scaling</h3>\n", out);
	begin_plot(out, &axes, "Effective concurrency and busy CPUs against the ideal");
	draw_ideal(out, &axes, run);
	fputs("<g class=busy><text x=170 y=14>&#9679; busy CPUs</text>", out);
	draw_curve(out, &axes, run, LEVEL(busy_cpus));
	fputs("</g>\n<g class=effective><text x=0 y=14>&#9679; effective concurrency</text>", out);
	draw_curve(out, &axes, run, LEVEL(effective_concurrency));
	fputs("</g>\n</svg>\n</section>\n", out);
}

static void draw_variants(FILE *out, const struct result *result, size_t offset, const char *title)
{
	struct axes axes = { 0 };

	for (size_t i = 0; i < result->nr_runs; i++)
		extend(&axes, &result->runs[i], offset);
	if (!isnormal(axes.y_max))
		return;
	fprintf(out, "<section class=card>\n<h3>%s</h3>\n", title);
	begin_plot(out, &axes, title);
	for (size_t i = 0; i < result->nr_runs; i++) {
		fprintf(out, "<g class=variant style=--n:%zu>", i);
		draw_curve(out, &axes, &result->runs[i], offset);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
	for (size_t i = 0; i < result->nr_runs; i++) {
		fprintf(out, "<span><i class=variant style=--n:%zu></i>", i);
		markup_text(out, result->runs[i].derived.label);
		fputs("</span>\n", out);
	}
	fputs("</div>\n</section>\n", out);
}

void chart_variants(FILE *out, const struct result *result)
{
	if (result->nr_runs < 2 || result->runs[0].nr_levels < 2)
		return;
	fputs("<div class=pair>\n", out);
	/* Rates of different work have no common scale. */
	if (result->runs[0].derived.rank)
		draw_variants(out, result, LEVEL(ops_per_s), "Operations a second, by variant");
	draw_variants(out, result, LEVEL(effective_concurrency),
		      "Effective concurrency, by variant");
	fputs("</div>\n", out);
}
