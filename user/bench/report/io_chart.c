// SPDX-License-Identifier: GPL-2.0
#include "bench/report/io_chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/report/figure.h"
#include "bench/report/plot.h"
#include "bench/result/facts.h"

#define MOST_TICKS 9

/* The swept values stand side by side, in the order in which they were given. */
struct sweep {
	const struct result *result;
	const char *key;
	bool in_bytes;
	unsigned int concurrency;
	struct strings values, curves;
	struct plot plot;
};

static size_t place_in(struct strings *list, const char *text)
{
	size_t place = 0;

	strings_add(list, "%s", text ?: "");
	while (strcmp(list->items[place], text ?: "") != 0)
		place++;
	return place;
}

/* Returns the curve that @run is on. Its @y is NAN if it did not reach the highest level. */
static size_t locate(struct sweep *sweep, const struct run *run, double *x, double *y)
{
	const struct level *top = run->nr_levels ? &run->levels[run->nr_levels - 1] : NULL;
	char *label = run_label_without(run, sweep->key, NULL);
	size_t curve = place_in(&sweep->curves, label);

	free(label);
	*x = 0.5 + (double)place_in(&sweep->values, pairs_get(&run->variant, sweep->key));
	*y = NAN;
	if (top && top->concurrency == sweep->concurrency)
		*y = sweep->in_bytes ? top->derived.payload_bytes_per_s / 1e6
				     : top->derived.ops_per_s;
	return curve;
}

static void draw_points(FILE *out, struct sweep *sweep, size_t curve, bool as_dots)
{
	for (size_t i = 0; i < sweep->result->nr_runs; i++) {
		double x, y;

		if (locate(sweep, &sweep->result->runs[i], &x, &y) != curve || !isfinite(y))
			continue;
		x = plot_x(&sweep->plot, x);
		if (as_dots)
			fprintf(out, "<circle cx=%.1f cy=%.1f r=4><title>%s</title></circle>\n", x,
				plot_y(&sweep->plot, y), figure_count(y).text);
		else
			fprintf(out, "%.1f,%.1f ", x, plot_y(&sweep->plot, y));
	}
}

static void draw_sweep(FILE *out, struct sweep *sweep)
{
	const char *title = sweep->in_bytes ? "MB/s by block size" : "I/Os a second by depth";

	fprintf(out, "<section class=card>\n<h3>%s, N=%u</h3>\n", title, sweep->concurrency);
	plot_begin(out, &sweep->plot, title, sweep->key);
	for (size_t i = 0; i < sweep->values.count; i += howmany(sweep->values.count, MOST_TICKS))
		plot_tick(out, &sweep->plot, 0.5 + (double)i, sweep->values.items[i]);
	for (size_t curve = 0; curve < sweep->curves.count; curve++) {
		plot_begin_curve(out, curve);
		fputs("<polyline points=\"", out);
		draw_points(out, sweep, curve, false);
		fputs("\"/>\n", out);
		draw_points(out, sweep, curve, true);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
	for (size_t curve = 0; curve < sweep->curves.count; curve++)
		if (*sweep->curves.items[curve])
			plot_key_entry(out, curve, sweep->curves.items[curve]);
	fputs("</div>\n</section>\n", out);
}

void chart_sweep(FILE *out, const struct result *result)
{
	struct sweep sweep = { .result = result, .key = result_swept_key(result) };
	double x, y;

	if (!sweep.key)
		return;
	sweep.in_bytes = !strcmp(sweep.key, KEY_BLOCK_SIZE);
	for (size_t i = 0; i < result->nr_runs; i++)
		for (size_t j = 0; j < result->runs[i].nr_levels; j++)
			sweep.concurrency =
				MAX(sweep.concurrency, result->runs[i].levels[j].concurrency);
	for (size_t i = 0; i < result->nr_runs; i++) {
		locate(&sweep, &result->runs[i], &x, &y);
		plot_extend(&sweep.plot, x + 0.5, y);
	}
	if (isnormal(sweep.plot.y_max))
		draw_sweep(out, &sweep);
	strings_release(&sweep.values);
	strings_release(&sweep.curves);
}

static void extend_to_level(struct plot *plot, const struct level *level)
{
	for (size_t i = 0; i < level->nr_samples; i++) {
		const struct sample *sample = &level->samples[i];

		for (size_t j = 0; j < sample->nr_timeline; j++)
			plot_extend(plot, sample->timeline[j].seconds,
				    sample->timeline[j].payload_bytes_per_s / 1e6);
	}
}

/* A point's rate holds for the whole interval that ends there, so the line is in steps. */
static void draw_sample(FILE *out, const struct plot *plot, const struct sample *sample)
{
	fputs("<path class=steps d=\"", out);
	for (size_t i = 0; i < sample->nr_timeline; i++) {
		const struct timeline_point *point = &sample->timeline[i];

		if (i)
			fputc('V', out);
		else
			fprintf(out, "M%g ", PLOT_LEFT);
		fprintf(out, "%.1fH%.2f", plot_y(plot, point->payload_bytes_per_s / 1e6),
			plot_x(plot, point->seconds));
	}
	fputs("\"/>\n", out);
}

void chart_timeline(FILE *out, const struct run *run)
{
	const char *title = "Throughput over time, MB/s";
	struct plot plot = { 0 };
	char name[32];

	for (size_t i = 0; i < run->nr_levels; i++)
		extend_to_level(&plot, &run->levels[i]);
	if (!isnormal(plot.x_max) || !isnormal(plot.y_max))
		return;
	fprintf(out, "<section class=card>\n<h3>%s</h3>\n", title);
	plot_begin(out, &plot, title, "seconds; a line for each sample");
	plot_ticks(out, &plot, 0);
	for (size_t i = 0; i < run->nr_levels; i++) {
		plot_begin_curve(out, i);
		for (size_t j = 0; j < run->levels[i].nr_samples; j++)
			draw_sample(out, &plot, &run->levels[i].samples[j]);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
	for (size_t i = 0; i < run->nr_levels; i++) {
		snprintf(name, sizeof(name), "N=%u", run->levels[i].concurrency);
		plot_key_entry(out, i, name);
	}
	fputs("</div>\n</section>\n", out);
}
