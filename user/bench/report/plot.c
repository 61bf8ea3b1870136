// SPDX-License-Identifier: GPL-2.0
#include "bench/report/plot.h"

#include <math.h>

#include "bench/report/figure.h"
#include "bench/report/markup.h"

#define HEADROOM 1.1

void plot_extend(struct plot *plot, double x, double y)
{
	plot->x_max = fmax(plot->x_max, x);
	plot->y_max = fmax(plot->y_max, isfinite(y) ? HEADROOM * y : 0);
}

double plot_x(const struct plot *plot, double x)
{
	return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * x / plot->x_max;
}

double plot_y(const struct plot *plot, double y)
{
	return PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * fmin(y / plot->y_max, 1);
}

/* 1, 2 or 5 times a power of ten, giving at most six ticks. */
static double tick_step(double range)
{
	double power = pow(10, floor(log10(range / 6)));

	if (range / power <= 6)
		return power;
	return range / power <= 12 ? 2 * power : range / power <= 30 ? 5 * power : 10 * power;
}

void plot_begin(FILE *out, const struct plot *plot, const char *title, const char *x_name)
{
	double step = tick_step(plot->y_max);

	fprintf(out, "<svg class=scaling viewBox=\"0 0 440 290\" role=img aria-label=\"%s\">\n",
		title);
	for (int i = 0; i * step <= plot->y_max; i++)
		fprintf(out,
			"<path class=grid d=\"M%g %.1fH%g\"/>"
			"<text x=%g y=%.1f text-anchor=end>%s</text>\n",
			PLOT_LEFT, plot_y(plot, i * step), PLOT_RIGHT, PLOT_LEFT - 8,
			plot_y(plot, i * step) + 4, figure_count(i * step).text);
	fprintf(out, "<text x=%g y=%g text-anchor=middle>%s</text>\n", (PLOT_LEFT + PLOT_RIGHT) / 2,
		PLOT_BOTTOM + 37, x_name);
}

void plot_tick(FILE *out, const struct plot *plot, double x, const char *text)
{
	fprintf(out, "<text x=%.1f y=%g text-anchor=middle>", plot_x(plot, x), PLOT_BOTTOM + 18);
	markup_text(out, text);
	fputs("</text>\n", out);
}

void plot_ticks(FILE *out, const struct plot *plot, double least_step)
{
	double step = fmax(tick_step(plot->x_max), least_step);
	char text[32];

	for (int i = 1; i * step <= plot->x_max; i++) {
		snprintf(text, sizeof(text), "%g", i * step);
		plot_tick(out, plot, i * step, text);
	}
}

void plot_begin_curve(FILE *out, size_t index)
{
	fprintf(out, "<g class=variant style=--n:%zu>", index);
}

void plot_key_entry(FILE *out, size_t index, const char *text)
{
	fprintf(out, "<span><i class=variant style=--n:%zu></i>", index);
	markup_text(out, text);
	fputs("</span>\n", out);
}
