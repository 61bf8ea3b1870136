// SPDX-License-Identifier: GPL-2.0
#include "bench/report/formats.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/report/charts.h"
#include "bench/report/describe.h"
#include "bench/report/io_table.h"
#include "bench/report/markup.h"
#include "bench/report/table.h"
#include "bench/result/circumstances.h"
#include "bench/result/facts.h"
#include "bench/result/schema.h"
#include "lib/base/array.h"
#include "lib/base/text.h"

static void owned_element(FILE *out, const char *tag, char *text)
{
	markup_element(out, tag, text);
	free(text);
}

/* One scale serves a whole table, and reaches from 1/this to this. */
static double widest_ratio(const struct table *table)
{
	double widest = 1.25;

	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct comparison *row = table->rows[i].comparison;

		if (row && row->ratio > 0)
			widest = fmax(widest, 1.25 * fmax(row->ratio, 1 / row->ratio));
	}
	return widest;
}

static void put_row(FILE *out, const struct table *table, size_t index)
{
	static const char *const tags[2][2] = { { "th", "th class=text" },
						{ "td", "td class=text" } };
	const struct table_row *row = &table->rows[index];

	fputs("<tr>", out);
	for (size_t c = 0; c < TABLE_COLUMNS; c++) {
		const char *above = index ? NULL : table->above[c];
		char *text = NULL;

		if (!table_shows(table, c))
			continue;
		string_set(&text, "%s%s%s", above ?: "", above ? " " : "", row->cells[c] ?: "");
		owned_element(out, tags[index > 0][table->is_text[c]], text);
	}
	if (row->comparison) {
		fputs("<td>", out);
		chart_interval(out, row->comparison, widest_ratio(table));
		fputs("</td>", out);
	} else if (table->rows[1].comparison) {
		fputs("<th style=text-align:center>B = A</th>", out);
	}
	fputs("</tr>\n", out);
}

/* Comparisons get their intervals drawn. Releases @table. */
static void write_table(FILE *out, const char *caption, struct table table)
{
	if (table.nr_rows > 1) {
		fputs("<section class=card>\n", out);
		markup_element(out, "h3", caption);
		fputs("<div class=scroll tabindex=0><table>\n", out);
		for (size_t i = 0; i < table.nr_rows; i++)
			put_row(out, &table, i);
		fputs("</table></div>\n</section>\n", out);
	}
	table_release(&table);
}

static void write_notes(FILE *out, const struct strings *notes)
{
	if (!notes->count)
		return;
	fputs("<section class=card>\n<h3>Notes</h3>\n<ul>\n", out);
	for (size_t i = 0; i < notes->count; i++)
		markup_element(out, "li", notes->items[i]);
	fputs("</ul>\n</section>\n", out);
}

static void write_remedies(FILE *out, const struct run *run)
{
	struct strings others = { 0 };

	fputs("<section class=card>\n<h3>Remedies</h3>\n", out);
	for (const struct remedy *remedy = run->remedies; remedy < run->remedies + run->nr_remedies;
	     remedy++) {
		if (!remedy->derived.is_gain)
			continue;
		owned_element(out, "p class=lead", describe_remedy(remedy));
		fputs("<dl>\n<dt>apply</dt><dd>", out);
		markup_element(out, "code", remedy->apply);
		fputs("</dd>\n<dt>cost</dt>", out);
		markup_element(out, "dd", remedy->cost);
		fputs("</dl>\n", out);
	}
	describe_other_remedies(run, &others);
	owned_element(out, "p class=soft", describe_list(&others, "", " ", ""));
	fputs("</section>\n", out);
	strings_release(&others);
}

static void write_verdict(FILE *out, const struct run *run)
{
	const struct verdict *verdict = &run->verdict;
	const char *name = bottleneck_names[verdict->bottleneck];

	fprintf(out, "<section class=\"card verdict %s\">\n<h3>Verdict%s", name,
		*run->derived.label ? " &#183; " : "");
	text_print_markup(out, run->derived.label);
	fputs("</h3>\n", out);
	markup_element(out, "p class=lead", verdict->summary);
	markup_element(out, "p", verdict->lead);
	fputs("<div class=lines>\n", out);
	for (size_t i = 0; i < verdict->nr_lines; i++) {
		markup_element(out, "b", verdict->lines[i].amount);
		markup_element(out, "span", verdict->lines[i].text);
	}
	fputs("</div>\n", out);
	owned_element(out, "p", describe_list(&verdict->remarks, "", " ", ""));
	owned_element(out, "p class=soft",
		      describe_list(&verdict->unseen, "Not seen: ", ", ", "."));
	markup_element(out, "p", verdict->advice);
	fputs("</section>\n", out);
	if (run->tried_remedies)
		write_remedies(out, run);
}

/* The lowest and the highest level stand for the rest, which the table has. */
static void write_bandwidth(FILE *out, const struct result *result, const struct run *run)
{
	const struct raw_pass *one_writer = &run->raw.derived.one_writer;
	size_t step = run->nr_levels > 1 ? run->nr_levels - 1 : 1;
	struct chart_bars bars = { 0 };

	/* dd has no levels, and is one writer. */
	if (!run->nr_levels)
		chart_bars_add(&bars, "raw", one_writer->bytes_per_s, "device alone, %s, 1 worker",
			       one_writer->name);
	for (size_t i = 0; i < run->nr_levels; i += step)
		chart_bars_add(&bars, "raw", run->levels[i].derived.raw_pass.bytes_per_s,
			       "device alone, %s, %s", run->levels[i].derived.raw_pass.name,
			       figure_workers(run->levels[i].concurrency).text);
	for (size_t i = 0; i < run->nr_levels; i += step)
		chart_bars_add(&bars, "fs", run->levels[i].derived.payload_bytes_per_s, "%s, %s",
			       result->workload, figure_workers(run->levels[i].concurrency).text);
	for (size_t i = 0; i < run->nr_dd; i++)
		chart_bars_add(&bars, "dd", run->dd[i].derived.bytes_per_s, "dd %s, %s",
			       dd_destination_names[run->dd[i].destination],
			       dd_mode_names[run->dd[i].mode]);
	chart_bars(out, "Bandwidth, MB/s", &bars, figure_megabytes);
}

static void write_raw_latency(FILE *out, const struct latency *latency)
{
	struct chart_bars bars = { 0 };

	chart_bars_add(&bars, "raw", latency->p50, "median");
	chart_bars_add(&bars, "raw", latency->p90, "p90");
	chart_bars_add(&bars, "raw", latency->p99, "p99");
	chart_bars_add(&bars, "raw", latency->p999, "p99.9");
	chart_bars(out, "Latency of the device alone, one small write at a time", &bars,
		   figure_duration);
}

static void write_run(FILE *out, const struct result *result, const struct run *run)
{
	struct strings notes = { 0 };

	if (*run->derived.label) {
		markup_element(out, "h2", run->derived.label);
		owned_element(out, "p class=soft", describe_target(run));
	}
	chart_budgets(out, run);
	if (run->derived.decoding) {
		fputs("<section class=card>\n<h3>Decoding</h3>\n", out);
		markup_element(out, "p", run->derived.decoding);
		fputs("</section>\n", out);
	}
	fputs("<div class=pair>\n", out);
	chart_scaling(out, run);
	write_bandwidth(out, result, run);
	fputs("</div>\n", out);
	write_table(out, "By the number of workers", table_of_levels(run));
	write_table(out, "Seconds", table_of_phases(run));
	write_table(out, "Latency", table_of_latencies(run));
	chart_timeline(out, run);
	if (run->nr_levels)
		chart_flames(out, &run->levels[run->nr_levels - 1]);
	write_raw_latency(out, &run->raw.latency);
	write_table(out, "dd, and mdbench writing the same way", table_of_dd(run));
	write_table(out, "The verdict, tested", table_of_experiments(run));

	describe_notes(run, &notes);
	for (size_t i = 0; result->nr_runs == 1 && i < result->notes.count; i++)
		strings_add(&notes, "%s", result->notes.items[i]);
	write_notes(out, &notes);
	strings_release(&notes);
}

static void write_comparisons(FILE *out, const struct comparisons *comparisons)
{
	char *title = NULL;

	for (size_t next = 0; next < comparisons->count;) {
		struct table table = table_of_comparisons(comparisons, &next, &title);

		write_table(out, title, table);
	}
	free(title);
	if (comparisons_have_outliers(comparisons))
		markup_element(out, "p class=soft", OUTLIER_FOOTNOTE);
	write_notes(out, &comparisons->cautions);
}

static void write_environment(FILE *out, const struct result *result)
{
	struct pairs description = { 0 };

	result_circumstances(result, &description);
	pairs_set(&description, "fingerprint", result->input.fingerprint);
	pairs_set(&description, "started", result->started);
	pairs_set(&description, "kept", result->kept);
	fputs("<section class=card>\n<h3>Environment and settings</h3>\n<dl>\n", out);
	for (size_t i = 0; i < description.count; i++) {
		markup_element(out, "dt", description.items[i].key);
		markup_element(out, "dd", description.items[i].value);
	}
	fputs("</dl>\n</section>\n", out);
	pairs_release(&description);
}

static void write_subtitle(FILE *out, const struct result *result)
{
	bool plain = result->nr_runs == 1 && !*result->runs->derived.label;
	char *parts[] = { describe_input(result), plain ? describe_target(result->runs) : NULL,
			  describe_machine(&result->environment) };
	struct strings line = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i])
			strings_add(&line, "%s", parts[i]);
		free(parts[i]);
	}
	owned_element(out, "p class=soft", describe_list(&line, "", "; ", ""));
	strings_release(&line);
}

void html_write_result(FILE *out, const struct result *result)
{
	bool is_sweep = result_swept_key(result);
	char *title = NULL;

	string_set(&title, "mdbench %s", result->workload);
	markup_begin(out, title);
	free(title);
	write_subtitle(out, result);
	if (result->error) {
		fputs("<section class=\"card verdict error\">\n<h3>The run failed</h3>\n", out);
		markup_element(out, "p class=lead", result->error);
		fputs("</section>\n", out);
	}
	if (is_sweep) {
		chart_sweep(out, result);
		write_table(out, "The sweep", table_of_sweep(result));
		fputs("<details class=card>\n<summary>Each variant</summary>\n", out);
	} else if (!result->error) {
		write_table(out, "Variants, ranked", table_of_variants(result));
		chart_variants(out, result);
	}
	for (size_t i = 0; i < result->nr_runs; i++)
		if (result->runs[i].nr_levels && !result->error)
			write_verdict(out, &result->runs[i]);
	for (size_t i = 0; i < result->nr_runs; i++)
		write_run(out, result, &result->runs[i]);
	if (is_sweep)
		fputs("</details>\n", out);
	if (result->derived.comparisons.count)
		markup_element(out, "h2", "A against B");
	write_comparisons(out, &result->derived.comparisons);
	if (result->nr_runs != 1)
		write_notes(out, &result->notes);
	write_environment(out, result);
	markup_end(out);
}

static void write_gate(FILE *out, const struct gate *gate)
{
	static const char *const tones[] = {
		[GATE_PASSED] = "none",
		[GATE_UNCLEAR] = "inconclusive",
		[GATE_SLOWER] = "error",
	};

	fprintf(out, "<section class=\"card verdict %s\">\n<h3>Gate: %s</h3>\n",
		tones[gate->outcome], gate_outcome_names[gate->outcome]);
	markup_element(out, "p class=lead", gate->summary);
	fputs("</section>\n", out);
	write_table(out, GATE_TITLE, table_of_gate(gate));
}

void html_write_diff(FILE *out, const struct result_diff *diff)
{
	char *line = NULL;

	string_set(&line, "mdbench compare: %s", diff->workload);
	markup_begin(out, line);
	if (diff->gate)
		write_gate(out, diff->gate);
	write_comparisons(out, &diff->comparisons);
	write_notes(out, &diff->notes);
	fputs("<section class=card>\n<h3>What differed</h3>\n", out);
	if (!diff->nr_differences)
		markup_element(out, "p", NO_DIFFERENCES);
	fputs("<dl>\n", out);
	for (size_t i = 0; i < diff->nr_differences; i++) {
		const struct difference *difference = &diff->differences[i];

		markup_element(out, "dt", difference->key);
		string_set(&line, "%s → %s (%s)", difference->baseline_value ?: "(none)",
			   difference->candidate_value ?: "(none)", difference->candidate);
		markup_element(out, "dd", line);
	}
	fputs("</dl>\n</section>\n", out);
	markup_end(out);
	free(line);
}
