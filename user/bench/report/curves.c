// SPDX-License-Identifier: GPL-2.0
/* A page's charts of curves. Each draws nothing if the result has no such figures. */
#include "bench/report/charts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/report/figure.h"
#include "bench/report/markup.h"
#include "bench/report/table.h"
#include "bench/result/facts.h"
#include "lib/base/text.h"

/* The plot's edges within the chart's 440 by 290 units. */
#define PLOT_LEFT 58.0
#define PLOT_RIGHT 425.0
#define PLOT_TOP 42.0
#define PLOT_BOTTOM 248.0
#define HEADROOM 1.1
#define MOST_TICKS 9 /* of a sweep */

/* Both axes start from zero. */
struct plot {
	double x_max, y_max;
};

struct curve {
	struct point {
		double x, y;
	} points[MAX(MAX_LEVELS, MAX_VARIANTS)];
	size_t count;
	bool is_over_workers;
};

/* Makes room for a point, whose @y may be unknown. */
static void plot_extend(struct plot *plot, double x, double y)
{
	plot->x_max = fmax(plot->x_max, x);
	plot->y_max = fmax(plot->y_max, isfinite(y) ? HEADROOM * y : 0);
}

static double plot_x(const struct plot *plot, double x)
{
	return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * x / plot->x_max;
}

static double plot_y(const struct plot *plot, double y)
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

/* Opens the SVG, and draws all but the ticks of the x axis. Neither text is the user's. */
static void plot_begin(FILE *out, const struct plot *plot, const char *title, const char *x_name)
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

static void plot_tick(FILE *out, const struct plot *plot, double x, const char *text)
{
	fprintf(out, "<text x=%.1f y=%g text-anchor=middle>", plot_x(plot, x), PLOT_BOTTOM + 18);
	text_print_markup(out, text);
	fputs("</text>\n", out);
}

/* Round numbers, no closer than @least_step. */
static void plot_ticks(FILE *out, const struct plot *plot, double least_step)
{
	double step = fmax(tick_step(plot->x_max), least_step);
	char text[32];

	for (int i = 1; i * step <= plot->x_max; i++) {
		snprintf(text, sizeof(text), "%g", i * step);
		plot_tick(out, plot, i * step, text);
	}
}

/* Leaves out a point whose @y is unknown, but for its place on the x axis. */
static void add_point(struct plot *plot, struct curve *curve, double x, double y)
{
	plot_extend(plot, x, y);
	if (isfinite(y))
		curve->points[curve->count++] = (struct point){ x, y };
}

static void draw_curve(FILE *out, const struct plot *plot, const struct curve *curve)
{
	const struct point *end = curve->points + curve->count;

	fputs("<polyline points=\"", out);
	for (const struct point *at = curve->points; at < end; at++)
		fprintf(out, "%.1f,%.1f ", plot_x(plot, at->x), plot_y(plot, at->y));
	fputs("\"/>\n", out);
	for (const struct point *at = curve->points; at < end; at++) {
		fprintf(out, "<circle cx=%.1f cy=%.1f r=4><title>", plot_x(plot, at->x),
			plot_y(plot, at->y));
		if (curve->is_over_workers)
			fprintf(out, "%s: ", figure_workers((unsigned int)at->x).text);
		fprintf(out, "%s</title></circle>\n", figure_count(at->y).text);
	}
}

/* Each in the colour of its index. This closes the SVG, and opens its key. */
static void draw_curves(FILE *out, const struct plot *plot, const struct curve *curves,
			size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fprintf(out, "<g class=variant style=--n:%zu>", i);
		draw_curve(out, plot, &curves[i]);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
}

static void draw_key_entry(FILE *out, size_t index, const char *text)
{
	fprintf(out, "<span><i class=variant style=--n:%zu></i>", index);
	text_print_markup(out, text);
	fputs("</span>\n", out);
}

static struct curve curve_of(struct plot *plot, const struct run *run, size_t offset)
{
	struct curve curve = { .is_over_workers = true };

	for (size_t i = 0; i < run->nr_levels; i++)
		add_point(plot, &curve, run->levels[i].concurrency,
			  level_value(&run->levels[i], offset));
	return curve;
}

/*
 * The most speed-up that this machine's CPUs allow. That is an estimate, so it gives way to what was
 * measured. It is NAN above the verdict's ceiling, as the CPUs are then not what bounds the run.
 */
static double bound_of_cpus(const struct run *run)
{
	double most = run->levels[run->nr_levels - 1].derived.ideal_concurrency;

	for (size_t i = 0; i < run->nr_levels; i++)
		most = fmax(most, run->levels[i].derived.effective_concurrency);
	return run->verdict.states_ceiling && most > run->verdict.ceiling ? NAN : most;
}

/* It rises with the workers, and is flat from where they would fill the CPUs. */
static void draw_bound_of_cpus(FILE *out, const struct plot *plot, double most)
{
	fprintf(out,
		"<path class=ideal d=\"M%g %gL%.1f %.1fH%g\"/>"
		"<text x=%g y=14 text-anchor=end>- - top speed-up on these CPUs</text>\n",
		PLOT_LEFT, PLOT_BOTTOM, plot_x(plot, fmin(most, plot->x_max)), plot_y(plot, most),
		PLOT_RIGHT, PLOT_RIGHT);
}

/* It holds for the highest level alone, so the line is short. */
static void draw_ceiling(FILE *out, const struct plot *plot, double ceiling)
{
	fprintf(out,
		"<path class=ceiling d=\"M%g %.1fh-40\"/>"
		"<text x=%g y=32 text-anchor=end>&#9473; top speed-up on any number of CPUs: %s</text>\n",
		PLOT_RIGHT, plot_y(plot, ceiling), PLOT_RIGHT, figure_tenths(ceiling).text);
}

void chart_scaling(FILE *out, const struct run *run)
{
	struct plot plot = { .y_max = 1 };
	struct curve busy = curve_of(&plot, run, LEVEL(busy_cpus));
	struct curve effective = curve_of(&plot, run, LEVEL(effective_concurrency));
	double bound, ceiling = run->verdict.states_ceiling ? run->verdict.ceiling : NAN;

	if (run->nr_levels < 2)
		return;
	bound = bound_of_cpus(run);
	plot_extend(&plot, 0, bound);
	plot_extend(&plot, 0, ceiling);
	fputs("<section class=card>\n<h3>Scaling</h3>\n", out);
	plot_begin(out, &plot, "The speed-up over one worker, and the busy CPUs", "workers");
	plot_ticks(out, &plot, 1);
	if (isfinite(bound))
		draw_bound_of_cpus(out, &plot, bound);
	if (isfinite(ceiling))
		draw_ceiling(out, &plot, ceiling);
	fputs("<g class=busy><text x=90 y=14>&#9679; busy CPUs</text>", out);
	draw_curve(out, &plot, &busy);
	fputs("</g>\n<g class=effective><text x=0 y=14>&#9679; speed-up</text>", out);
	draw_curve(out, &plot, &effective);
	fputs("</g>\n</svg>\n</section>\n", out);
}

static void draw_variants(FILE *out, const struct result *result, size_t offset, const char *title)
{
	struct curve curves[MAX_VARIANTS];
	struct plot plot = { 0 };

	for (size_t i = 0; i < result->nr_runs; i++)
		curves[i] = curve_of(&plot, &result->runs[i], offset);
	if (!isnormal(plot.y_max))
		return;
	fprintf(out, "<section class=card>\n<h3>%s</h3>\n", title);
	plot_begin(out, &plot, title, "workers");
	plot_ticks(out, &plot, 1);
	draw_curves(out, &plot, curves, result->nr_runs);
	for (size_t i = 0; i < result->nr_runs; i++)
		draw_key_entry(out, i, result->runs[i].derived.label);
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
		      "Speed-up over one worker, by variant");
	fputs("</div>\n", out);
}

static size_t place_in(struct strings *list, const char *text)
{
	size_t place = 0;

	strings_add(list, "%s", text ?: "");
	while (strcmp(list->items[place], text ?: "") != 0)
		place++;
	return place;
}

/* The swept values stand side by side, in the order in which they were given. */
void chart_sweep(FILE *out, const struct result *result)
{
	const char *key = result_swept_key(result);
	bool in_bytes = string_equal(key, KEY_BLOCK_SIZE);
	const char *title = in_bytes ? "MB/s by block size" : "I/Os a second by depth";
	struct strings values = { 0 }, labels = { 0 };
	struct curve curves[MAX_VARIANTS] = { 0 };
	unsigned int workers = 0;
	struct plot plot = { 0 };

	for (size_t i = 0; i < result->nr_runs; i++)
		for (size_t j = 0; j < result->runs[i].nr_levels; j++)
			workers = MAX(workers, result->runs[i].levels[j].concurrency);
	for (size_t i = 0; key && i < result->nr_runs; i++) {
		const struct run *run = &result->runs[i];
		const struct level *top = run->nr_levels ? &run->levels[run->nr_levels - 1] : NULL;
		double x = 0.5 + (double)place_in(&values, pairs_get(&run->variant, key)), y = NAN;
		char *label = run_label_without(run, key, NULL);

		if (top && top->concurrency == workers)
			y = in_bytes ? top->derived.payload_bytes_per_s / 1e6
				     : top->derived.ops_per_s;
		add_point(&plot, &curves[place_in(&labels, label)], x, y);
		free(label);
	}
	plot.x_max = (double)values.count;
	if (isnormal(plot.y_max)) {
		fprintf(out, "<section class=card>\n<h3>%s, %s</h3>\n", title,
			figure_workers(workers).text);
		plot_begin(out, &plot, title, key);
		for (size_t i = 0; i < values.count; i += howmany(values.count, MOST_TICKS))
			plot_tick(out, &plot, 0.5 + (double)i, values.items[i]);
		draw_curves(out, &plot, curves, labels.count);
		for (size_t i = 0; i < labels.count; i++)
			if (*labels.items[i])
				draw_key_entry(out, i, labels.items[i]);
		fputs("</div>\n</section>\n", out);
	}
	strings_release(&values);
	strings_release(&labels);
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

	for (size_t i = 0; i < run->nr_levels; i++)
		extend_to_level(&plot, &run->levels[i]);
	if (!isnormal(plot.x_max) || !isnormal(plot.y_max))
		return;
	fprintf(out, "<section class=card>\n<h3>%s</h3>\n", title);
	plot_begin(out, &plot, title, "seconds; a line for each sample");
	plot_ticks(out, &plot, 0);
	for (size_t i = 0; i < run->nr_levels; i++) {
		fprintf(out, "<g class=variant style=--n:%zu>", i);
		for (size_t j = 0; j < run->levels[i].nr_samples; j++)
			draw_sample(out, &plot, &run->levels[i].samples[j]);
		fputs("</g>\n", out);
	}
	fputs("</svg>\n<div class=key>\n", out);
	for (size_t i = 0; i < run->nr_levels; i++)
		draw_key_entry(out, i, figure_workers(run->levels[i].concurrency).text);
	fputs("</div>\n</section>\n", out);
}
