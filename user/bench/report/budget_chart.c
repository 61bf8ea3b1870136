// SPDX-License-Identifier: GPL-2.0
/* A page's pictures of where the time went. A kind of time has one colour in all of them. */
#include "bench/report/charts.h"

#include "bench/report/figure.h"
#include "bench/report/markup.h"
#include "bench/result/schema.h"
#include "lib/base/text.h"

#define ROW_PIXELS 17
#define NARROWEST_SHARE 0.002 /* about two pixels */
#define NARROWEST_LABEL 0.04

static const char *const kind_labels[NR_TIME_KINDS] = {
	[TIME_WORK] = "work",
	[TIME_INFLATION] = "extra CPU time",
	[TIME_SPIN] = "spinning on a lock",
	[TIME_LOCK] = "asleep on a lock",
	[TIME_CPU_WAIT] = "waiting for a CPU",
	[TIME_DEVICE] = "waiting for the device",
	[TIME_JOURNAL] = "waiting for the journal",
	[TIME_WRITEBACK] = "waiting for write-back",
	[TIME_SLEEP] = "own sleep",
	[TIME_IDLE] = "finished",
	[TIME_UNEXPLAINED] = "unexplained",
};

static void draw_label(FILE *out, double share)
{
	fprintf(out, "\">%s</span>", share < NARROWEST_LABEL ? "" : figure_percent(share).text);
}

/* Decompression is a part of the work, but gets a colour of its own. */
static void draw_part(FILE *out, const struct budget_part *part)
{
	double rest = part->share - part->decode_share;

	if (part->decode_share > 0) {
		fprintf(out, "<span class=decoding style=\"width:%.2f%%\" title=\"decompression",
			100 * part->decode_share);
		draw_label(out, part->decode_share);
	}
	fprintf(out, "<span class=%s style=\"width:%.2f%%\" title=\"%s: %s, %s",
		time_kind_names[part->kind], 100 * rest, kind_labels[part->kind],
		figure_percent(part->share).text, figure_duration(part->seconds).text);
	for (size_t i = 0; i < part->nr_sites; i++) {
		fputs("&#10;", out);
		text_print_markup(out, part->sites[i].name);
		fprintf(out, ": %s", figure_duration(part->sites[i].seconds).text);
	}
	draw_label(out, rest);
}

static void draw_budget(FILE *out, const struct level *level, bool *drawn)
{
	const struct budget *budget = level->derived.budget;

	fprintf(out, "<span>%s</span><div>", figure_workers(level->concurrency).text);
	for (size_t i = 0; i < budget->nr_parts; i++) {
		if (budget->parts[i].share < NARROWEST_SHARE)
			continue;
		draw_part(out, &budget->parts[i]);
		drawn[budget->parts[i].kind] = true;
	}
	fputs("</div>\n", out);
}

void chart_budgets(FILE *out, const struct run *run)
{
	bool drawn[NR_TIME_KINDS] = { 0 };

	if (!run->nr_levels)
		return;
	fputs("<section class=card>\n<h3>Where a worker's time goes</h3>\n<div class=stacks>\n",
	      out);
	for (size_t i = 0; i < run->nr_levels; i++)
		if (run->levels[i].derived.budget)
			draw_budget(out, &run->levels[i], drawn);
	fputs("</div>\n<div class=key>\n", out);
	if (run->levels->nr_samples && run->levels->samples->decode_seconds > 0)
		fputs("<span><i class=decoding></i>decompression</span>\n", out);
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++)
		if (drawn[kind])
			fprintf(out, "<span><i class=%s></i>%s</span>\n", time_kind_names[kind],
				kind_labels[kind]);
	fputs("</div>\n</section>\n", out);
}

static void draw_flame(FILE *out, const struct flame *flame)
{
	const char *name = flame->depth ? flame->name : kind_labels[flame->kind];

	fprintf(out, "<span class=%s style=\"left:%.2f%%;width:%.2f%%;bottom:%upx\" title=\"",
		time_kind_names[flame->kind], 100 * flame->start, 100 * flame->width,
		flame->depth * ROW_PIXELS);
	text_print_markup(out, name);
	fprintf(out, ": %s%%\">", figure_tenths(100 * flame->width).text);
	text_print_markup(out, name);
	fputs("</span>\n", out);
}

static void draw_graph(FILE *out, const char *where, const struct flame_graph *graph)
{
	if (!graph->nr_flames)
		return;
	fprintf(out, "<p>%s: %s of the time</p>\n<div class=flames style=height:%upx>\n", where,
		figure_percent(graph->share).text, graph->depth * ROW_PIXELS);
	for (size_t i = 0; i < graph->nr_flames; i++)
		if (graph->flames[i].width >= NARROWEST_SHARE)
			draw_flame(out, &graph->flames[i]);
	fputs("</div>\n", out);
}

void chart_flames(FILE *out, const struct level *level)
{
	const struct trace *trace = level->trace;

	if (!trace || !trace->nr_stacks)
		return;
	fprintf(out, "<section class=card>\n<h3>Flame graphs of %s</h3>\n",
		figure_workers(level->concurrency).text);
	markup_element(
		out, "p class=soft",
		"Each box is a kernel function, above its caller, and is as wide as its time. "
		"A [kernel thread] stands on the wait for it.");
	draw_graph(out, "Off the CPUs", &trace->derived.off_cpu);
	draw_graph(out, "On a CPU", &trace->derived.on_cpu);
	fputs("</section>\n", out);
}
