// SPDX-License-Identifier: GPL-2.0
#include "bench/report/scaling_chart.h"

#include <math.h>

#include "bench/report/figure.h"
#include "bench/report/plot.h"
#include "bench/report/table.h"

static void extend(struct plot *plot, const struct run *run, size_t offset)
{
	for (size_t i = 0; i < run->nr_levels; i++)
		plot_extend(plot, run->levels[i].concurrency, level_value(&run->levels[i], offset));
}

static void begin_plot(FILE *out, const struct plot *plot, const char *title)
{
	plot_begin(out, plot, title, "workers");
	plot_ticks(out, plot, 1);
}

static void draw_curve(FILE *out, const struct plot *plot, const struct run *run, size_t offset)
{
	const struct level *end = run->nr_levels ? run->levels + run->nr_levels : run->levels;

	fputs("<polyline points=\"", out);
	for (const struct level *level = run->levels; level != end; level++)
		if (isfinite(level_value(level, offset)))
			fprintf(out, "%.1f,%.1f ", plot_x(plot, level->concurrency),
				plot_y(plot, level_value(level, offset)));
	fputs("\"/>\n", out);
	for (const struct level *level = run->levels; level != end; level++)
		if (isfinite(level_value(level, offset)))
			fprintf(out,
				"<circle cx=%.1f cy=%.1f r=4><title>N=%u: %s</title></circle>\n",
				plot_x(plot, level->concurrency),
				plot_y(plot, level_value(level, offset)), level->concurrency,
				figure_count(level_value(level, offset)).text);
}

/* It rises with the workers, and is flat from where they would fill the CPUs. */
static void draw_ideal(FILE *out, const struct plot *plot, const struct run *run)
{
	double most = run->levels[run->nr_levels - 1].derived.ideal_concurrency;

	fprintf(out,
		"<path class=ideal d=\"M%g %gL%.1f %.1fH%g\"/>"
		"<text x=%g y=14 text-anchor=end>- - what the CPUs allow</text>\n",
		PLOT_LEFT, PLOT_BOTTOM, plot_x(plot, most), plot_y(plot, most), PLOT_RIGHT,
		PLOT_RIGHT);
}

void chart_scaling(FILE *out, const struct run *run)
{
	struct plot plot = { .y_max = 1 };

	if (run->nr_levels < 2)
		return;
	extend(&plot, run, LEVEL(ideal_concurrency));
	extend(&plot, run, LEVEL(busy_cpus));
	extend(&plot, run, LEVEL(effective_concurrency));
	fputs("<section class=card>\n<h3>Scaling</h3>\n", out);
	begin_plot(out, &plot, "Effective concurrency and busy CPUs against the ideal");
	draw_ideal(out, &plot, run);
	fputs("<g class=busy><text x=170 y=14>&#9679; busy CPUs</text>", out);
	draw_curve(out, &plot, run, LEVEL(busy_cpus));
	fputs("</g>\n<g class=effective><text x=0 y=14>&#9679; effective concurrency</text>", out);
	draw_curve(out, &plot, run, LEVEL(effective_concurrency));
	fputs("</g>\n</svg>\n</section>\n", out);
}

static void draw_variants(FILE *out, const struct result *result, size_t offset, const char *title)
{
	struct plot plot = { 0 };

	for (size_t i = 0; i < result->nr_runs; i++)
		extend(&plot, &result->runs[i], offset);
	if (!isnormal(plot.y_max))
		return;
	fprintf(out, "<section class=card>\n<h3>%s</h3>\n", title);
	begin_plot(out, &plot, title);
	for (size_t i = 0; i < result->nr_runs; i++) {
		plot_begin_curve(out, i);
		draw_curve(out, &plot, &result->runs[i], offset);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
	for (size_t i = 0; i < result->nr_runs; i++)
		plot_key_entry(out, i, result->runs[i].derived.label);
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
