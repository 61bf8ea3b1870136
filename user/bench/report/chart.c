// SPDX-License-Identifier: GPL-2.0
#include "bench/report/chart.h"

#include <math.h>
#include <stdlib.h>

#include "bench/report/markup.h"

/* The plot's edges within the scaling chart's 440 by 290 units. */
#define LEFT 40.0
#define RIGHT 425.0
#define TOP 30.0
#define BOTTOM 248.0

#define INTERVAL_WIDTH 200

void chart_bars_add(struct chart_bars *bars, const char *kind, char *label, double value,
		    struct figure figure)
{
	if (isfinite(value) && value > 0)
		*ARRAY_APPEND(bars->items, bars->count) =
			(struct chart_bar){ kind, label, value, figure };
	else
		free(label);
}

void chart_bars(FILE *out, const char *caption, struct chart_bars *bars)
{
	double longest = 0;

	if (!bars->count)
		return;
	for (size_t i = 0; i < bars->count; i++)
		longest = fmax(longest, bars->items[i].value);
	fputs("<section class=card>\n", out);
	markup_element(out, "h3", caption);
	fputs("<div class=bars>\n", out);
	for (size_t i = 0; i < bars->count; i++) {
		const struct chart_bar *bar = &bars->items[i];

		markup_element(out, "span", bar->label);
		fprintf(out, "<span><i class=%s style=\"width:%.1f%%\"></i></span>", bar->kind,
			100 * bar->value / longest);
		markup_element(out, "b", bar->figure.text);
		free(bar->label);
	}
	fputs("</div>\n</section>\n", out);
	free(bars->items);
	*bars = (struct chart_bars){ 0 };
}

struct axes {
	double x_max, y_max;
};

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
	double power = pow(10, floor(log10(fmax(range / 6, 1))));

	if (range / power <= 6)
		return power;
	return range / power <= 12 ? 2 * power : range / power <= 30 ? 5 * power : 10 * power;
}

static void draw_axes(FILE *out, const struct axes *axes)
{
	double x_step = tick_step(axes->x_max), y_step = tick_step(axes->y_max);

	for (int i = 0; i * y_step <= axes->y_max; i++)
		fprintf(out,
			"<path class=grid d=\"M%g %.1fH%g\"/>"
			"<text x=%g y=%.1f text-anchor=end>%g</text>\n",
			LEFT, y_of(axes, i * y_step), RIGHT, LEFT - 8, y_of(axes, i * y_step) + 4,
			i * y_step);
	for (int i = 1; i * x_step <= axes->x_max; i++)
		fprintf(out, "<text x=%.1f y=%g text-anchor=middle>%g</text>\n",
			x_of(axes, i * x_step), BOTTOM + 18, i * x_step);
	fprintf(out, "<text x=%g y=%g text-anchor=middle>workers</text>\n", (LEFT + RIGHT) / 2,
		BOTTOM + 37);
	fprintf(out,
		"<path class=ideal d=\"M%g %gL%g %.1f\"/>"
		"<text x=%g y=14 text-anchor=end>- - ideal</text>\n",
		LEFT, BOTTOM, RIGHT, y_of(axes, axes->x_max), RIGHT);
}

static const struct curve {
	const char *class_name, *legend;
	double legend_x;
	size_t offset;
} curves[] = {
	{ "busy", "busy CPUs", LEFT + 190, offsetof(struct level_summary, busy_cpus) },
	{ "effective", "effective concurrency", LEFT,
	  offsetof(struct level_summary, effective_concurrency) },
};

static double curve_value(const struct curve *curve, const struct level *level)
{
	return *(const double *)((const char *)&level->derived + curve->offset);
}

static void draw_curve(FILE *out, const struct axes *axes, const struct curve *curve,
		       const struct run *run)
{
	const struct level *end = run->levels + run->nr_levels;

	fprintf(out, "<g class=%s><text x=%g y=14>&#9679; %s</text><polyline points=\"",
		curve->class_name, curve->legend_x, curve->legend);
	for (const struct level *level = run->levels; level < end; level++)
		if (isfinite(curve_value(curve, level)))
			fprintf(out, "%.1f,%.1f ", x_of(axes, level->concurrency),
				y_of(axes, curve_value(curve, level)));
	fputs("\"/>\n", out);
	for (const struct level *level = run->levels; level < end; level++)
		if (isfinite(curve_value(curve, level)))
			fprintf(out,
				"<circle cx=%.1f cy=%.1f r=4><title>N=%u: %.2f</title></circle>\n",
				x_of(axes, level->concurrency),
				y_of(axes, curve_value(curve, level)), level->concurrency,
				curve_value(curve, level));
	fputs("</g>\n", out);
}

void chart_scaling(FILE *out, const struct run *run)
{
	struct axes axes;

	if (run->nr_levels < 2)
		return;
	axes.x_max = axes.y_max = run->levels[run->nr_levels - 1].concurrency;
	for (size_t i = 0; i < run->nr_levels; i++)
		for (size_t c = 0; c < 2; c++)
			if (isfinite(curve_value(&curves[c], &run->levels[i])))
				axes.y_max =
					fmax(axes.y_max, curve_value(&curves[c], &run->levels[i]));
	fputs("<section class=card>\n<h3>Scaling</h3>\n"
	      "<svg class=scaling viewBox=\"0 0 440 290\" role=img "
	      "aria-label=\"Effective concurrency and busy CPUs against the ideal\">\n",
	      out);
	draw_axes(out, &axes);
	draw_curve(out, &axes, &curves[0], run);
	draw_curve(out, &axes, &curves[1], run);
	fputs("</svg>\n</section>\n", out);
}

static double interval_x(double ratio, double widest_ratio)
{
	double position = fmin(fmax(log(ratio) / log(widest_ratio), -1), 1);

	return INTERVAL_WIDTH / 2.0 + position * (INTERVAL_WIDTH / 2.0 - 5);
}

void chart_interval(FILE *out, const struct comparison *comparison, double widest_ratio)
{
	static const char *const tones[] = {
		[OUTCOME_NO_INTERVAL] = "",
		[OUTCOME_NO_DIFFERENCE] = "",
		[OUTCOME_BETTER] = " better",
		[OUTCOME_WORSE] = " worse",
	};

	fprintf(out,
		"<svg class=\"interval%s\" width=%d height=22 style=margin:auto aria-hidden=true>"
		"<path class=ideal d=\"M%d 0V22\"/>",
		tones[comparison->outcome], INTERVAL_WIDTH, INTERVAL_WIDTH / 2);
	if (isfinite(comparison->ratio_low))
		fprintf(out, "<polyline points=\"%.1f,11 %.1f,11\"/>",
			interval_x(comparison->ratio_low, widest_ratio),
			interval_x(comparison->ratio_high, widest_ratio));
	fprintf(out, "<circle cx=%.1f cy=11 r=4 /></svg>",
		interval_x(comparison->ratio, widest_ratio));
}
