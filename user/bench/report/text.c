// SPDX-License-Identifier: GPL-2.0
#include "bench/report/formats.h"

#include <stdlib.h>

#include "bench/report/describe.h"
#include "bench/report/figure.h"
#include "bench/report/io_table.h"
#include "bench/report/text_table.h"
#include "bench/result/facts.h"
#include "bench/result/schema.h"
#include "lib/base/array.h"

static void paragraph(struct terminal *terminal, const char *label, const char *text)
{
	if (!text)
		return;
	terminal_begin(terminal, STYLE_STRONG, label);
	terminal_words(terminal, STYLE_PLAIN, text);
	terminal_end(terminal);
}

static void owned_paragraph(struct terminal *terminal, const char *label, char *text)
{
	paragraph(terminal, label, text);
	free(text);
}

static void section(struct terminal *terminal, const char *title, struct table table)
{
	if (table.nr_rows > 1) {
		terminal_end(terminal);
		paragraph(terminal, NULL, title);
		text_table(terminal, &table);
	}
	table_release(&table);
}

static void write_heading(struct terminal *terminal, const struct result *result)
{
	char *input = describe_input(result), *machine = describe_machine(&result->environment);
	char *title = NULL;

	string_set(&title, "%s%s", result->workload, input ? ":" : "");
	if (input && machine)
		string_set(&input, "%s;", input);
	terminal_begin(terminal, STYLE_STRONG, "mdbench");
	terminal_words(terminal, STYLE_STRONG, title);
	terminal_words(terminal, STYLE_PLAIN, input);
	if (machine)
		terminal_words(terminal, STYLE_PLAIN, "on");
	terminal_words(terminal, STYLE_PLAIN, machine);
	terminal_end(terminal);
	free(title);
	free(machine);
	free(input);
}

/* Sentences run on, to keep the report on one screen. A command gets a line of its own. */
static void write_notes(struct terminal *terminal, const struct strings *notes)
{
	if (!notes->count)
		return;
	terminal_end(terminal);
	terminal_begin(terminal, STYLE_STRONG, "Notes");
	for (size_t i = 0; i < notes->count; i++) {
		if (i &&
		    (note_has_command(notes->items[i - 1]) || note_has_command(notes->items[i])))
			terminal_end(terminal);
		if (note_has_command(notes->items[i]))
			terminal_verbatim(terminal, notes->items[i]);
		else
			terminal_words(terminal, STYLE_PLAIN, notes->items[i]);
	}
	terminal_end(terminal);
}

static void write_line(struct terminal *terminal, const struct verdict_line *line)
{
	char *amount = NULL;

	string_set(&amount, "%6s", line->amount);
	terminal_begin(terminal, STYLE_STRONG, amount);
	terminal_words(terminal, STYLE_PLAIN, line->text);
	terminal_end(terminal);
	free(amount);
}

static void write_variant(struct terminal *terminal, const struct run *run)
{
	if (!*run->derived.label)
		return;
	terminal_end(terminal);
	terminal_begin(terminal, STYLE_STRONG, "Variant");
	terminal_words(terminal, STYLE_STRONG, run->derived.label);
	terminal_end(terminal);
}

static void write_verdict(struct terminal *terminal, const struct verdict *verdict)
{
	char *unseen = describe_list(&verdict->unseen, "Not seen: ", ", ", ".");

	terminal_begin(terminal, STYLE_STRONG, "Verdict");
	terminal_words(terminal,
		       verdict->bottleneck == BOTTLENECK_NONE ? STYLE_GOOD : STYLE_WARNING,
		       verdict->summary);
	terminal_words(terminal, STYLE_PLAIN, verdict->lead);
	terminal_end(terminal);
	for (size_t i = 0; i < verdict->nr_lines; i++)
		write_line(terminal, &verdict->lines[i]);
	terminal_begin(terminal, STYLE_PLAIN, NULL);
	for (size_t i = 0; i < verdict->remarks.count; i++)
		terminal_words(terminal, STYLE_PLAIN, verdict->remarks.items[i]);
	terminal_words(terminal, STYLE_PLAIN, unseen);
	terminal_words(terminal, STYLE_PLAIN, verdict->advice);
	if (terminal->column)
		terminal_end(terminal);
	free(unseen);
}

static void write_remedies(struct terminal *terminal, const struct run *run)
{
	struct strings others = { 0 };

	terminal_end(terminal);
	for (const struct remedy *remedy = run->remedies; remedy < run->remedies + run->nr_remedies;
	     remedy++) {
		char *headline;

		if (!remedy->derived.is_gain)
			continue;
		headline = describe_remedy(remedy);
		terminal_begin(terminal, STYLE_STRONG, "Remedy");
		terminal_words(terminal, STYLE_GOOD, headline);
		terminal_end(terminal);
		terminal_begin(terminal, STYLE_FAINT, " apply");
		terminal_verbatim(terminal, remedy->apply ?: "");
		terminal_end(terminal);
		terminal_begin(terminal, STYLE_FAINT, "  cost");
		terminal_words(terminal, STYLE_PLAIN, remedy->cost);
		terminal_end(terminal);
		free(headline);
	}
	describe_other_remedies(run, &others);
	owned_paragraph(terminal, NULL, describe_list(&others, "", " ", ""));
	strings_release(&others);
}

static void write_verdicts(struct terminal *terminal, const struct result *result)
{
	section(terminal, NULL, table_of_variants(result));
	for (const struct run *run = result->runs; run < result->runs + result->nr_runs; run++) {
		if (!run->nr_levels)
			continue;
		write_variant(terminal, run);
		write_verdict(terminal, &run->verdict);
		if (run->tried_remedies)
			write_remedies(terminal, run);
	}
}

typedef char *run_description(const struct run *run);

/* Each different description, once. */
static struct strings descriptions_of(const struct result *result, run_description *describe)
{
	struct strings list = { 0 };

	for (size_t i = 0; i < result->nr_runs; i++) {
		char *text = describe(&result->runs[i]);

		if (text)
			strings_add(&list, "%s", text);
		free(text);
	}
	return list;
}

static bool all_variants_share(const struct result *result, run_description *describe)
{
	char *first = result->nr_runs ? describe(result->runs) : NULL;
	bool shared = true;

	for (size_t i = 1; shared && i < result->nr_runs; i++) {
		char *own = describe(&result->runs[i]);

		shared = string_equal(first, own);
		free(own);
	}
	free(first);
	return shared;
}

static const struct setting {
	const char *label;
	run_description *describe;
} settings[] = { { "Target", describe_target }, { "Device", describe_raw } };

/* With @even_differing, the variants' descriptions are joined. */
static void write_shared_settings(struct terminal *terminal, const struct result *result,
				  bool even_differing)
{
	bool is_first = true;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		struct strings list = descriptions_of(result, settings[i].describe);

		if (list.count &&
		    (even_differing || all_variants_share(result, settings[i].describe))) {
			if (is_first)
				terminal_end(terminal);
			is_first = false;
			owned_paragraph(terminal, settings[i].label,
					describe_list(&list, "", "; ", ""));
		}
		strings_release(&list);
	}
}

static bool all_variants_note(const struct result *result, const char *note)
{
	bool shared = true;

	for (size_t i = 0; shared && i < result->nr_runs; i++) {
		struct strings notes = { 0 };
		size_t count;

		describe_notes(&result->runs[i], &notes);
		count = notes.count;
		strings_add(&notes, "%s", note);
		shared = notes.count == count;
		strings_release(&notes);
	}
	return shared;
}

/* Writes the notes that are @run's alone, and adds the others to @shared. */
static void write_own_notes(struct terminal *terminal, const struct result *result,
			    const struct run *run, struct strings *shared)
{
	struct strings notes = { 0 }, own = { 0 };

	describe_notes(run, &notes);
	for (size_t i = 0; i < notes.count; i++)
		strings_add(all_variants_note(result, notes.items[i]) ? shared : &own, "%s",
			    notes.items[i]);
	write_notes(terminal, &own);
	strings_release(&own);
	strings_release(&notes);
}

static void write_timeline(struct terminal *terminal, const struct run *run)
{
	char *title = NULL;

	if (!run->nr_levels)
		return;
	string_set(&title, "Over time, with %s:",
		   figure_workers(run->levels[run->nr_levels - 1].concurrency).text);
	section(terminal, title, table_of_timeline(run));
	free(title);
}

static void write_figures(struct terminal *terminal, const struct result *result,
			  const struct run *run)
{
	struct table levels = table_of_levels(run);

	write_variant(terminal, run);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (!all_variants_share(result, settings[i].describe))
			owned_paragraph(terminal, settings[i].label, settings[i].describe(run));
	paragraph(terminal, "Decode", run->derived.decoding);
	text_table(terminal, &levels);
	table_release(&levels);
	section(terminal, "Seconds:", table_of_phases(run));
	section(terminal, "Latency:", table_of_latencies(run));
	write_timeline(terminal, run);
	section(terminal, NULL, table_of_dd(run));
	section(terminal, NULL, table_of_experiments(run));
}

/* Adds to @notes those that all the variants have. */
static void write_runs(struct terminal *terminal, const struct result *result,
		       struct strings *notes)
{
	if (!result->error)
		write_verdicts(terminal, result);
	write_shared_settings(terminal, result, false);
	for (size_t i = 0; i < result->nr_runs; i++) {
		write_figures(terminal, result, &result->runs[i]);
		write_own_notes(terminal, result, &result->runs[i], notes);
	}
}

/* One table takes the place of a report for each variant. Adds all their notes to @notes. */
static void write_sweep(struct terminal *terminal, const struct result *result,
			struct strings *notes)
{
	section(terminal, NULL, table_of_sweep(result));
	write_shared_settings(terminal, result, true);
	for (size_t i = 0; i < result->nr_runs; i++)
		describe_notes(&result->runs[i], notes);
}

static void write_gate(struct terminal *terminal, const struct gate *gate)
{
	char *name = NULL;

	section(terminal, GATE_TITLE ":", table_of_gate(gate));
	string_set(&name, "%s.", gate_outcome_names[gate->outcome]);
	terminal_begin(terminal, STYLE_STRONG, "Gate");
	terminal_words(terminal, gate->outcome == GATE_PASSED ? STYLE_GOOD : STYLE_WARNING, name);
	terminal_words(terminal, STYLE_PLAIN, gate->summary);
	terminal_end(terminal);
	free(name);
}

static void write_comparisons(struct terminal *terminal, const struct comparisons *comparisons)
{
	char *title = NULL;

	for (size_t next = 0; next < comparisons->count;) {
		struct table table = table_of_comparisons(comparisons, &next, &title);

		section(terminal, title, table);
	}
	free(title);
	if (comparisons_have_outliers(comparisons))
		paragraph(terminal, NULL, OUTLIER_FOOTNOTE);
}

void text_write_result(FILE *out, const struct result *result)
{
	struct terminal terminal = terminal_for(out);
	struct strings notes = { 0 };

	write_heading(&terminal, result);
	paragraph(&terminal, "Error", result->error);
	if (result_swept_key(result))
		write_sweep(&terminal, result, &notes);
	else
		write_runs(&terminal, result, &notes);
	write_comparisons(&terminal, &result->derived.comparisons);
	for (size_t i = 0; i < result->notes.count; i++)
		strings_add(&notes, "%s", result->notes.items[i]);
	write_notes(&terminal, &notes);
	strings_release(&notes);
	if (result->kept) {
		terminal_begin(&terminal, STYLE_STRONG, "Kept");
		terminal_verbatim(&terminal, result->kept);
		terminal_end(&terminal);
	}
}

void text_write_diff(FILE *out, const struct result_diff *diff)
{
	struct terminal terminal = terminal_for(out);
	const char *candidate = NULL;
	char *line = NULL;

	terminal_begin(&terminal, STYLE_STRONG, "mdbench");
	terminal_words(&terminal, STYLE_STRONG, "compare:");
	terminal_words(&terminal, STYLE_PLAIN, diff->workload);
	terminal_end(&terminal);
	write_comparisons(&terminal, &diff->comparisons);
	owned_paragraph(&terminal, NULL, describe_list(&diff->comparisons.cautions, "", " ", ""));
	owned_paragraph(&terminal, NULL, describe_list(&diff->notes, "", " ", ""));
	terminal_end(&terminal);
	if (!diff->nr_differences)
		paragraph(&terminal, NULL, NO_DIFFERENCES);
	for (size_t i = 0; i < diff->nr_differences; i++) {
		const struct difference *difference = &diff->differences[i];

		if (difference->candidate != candidate) {
			candidate = difference->candidate;
			string_set(&line, "What differed in %s:", candidate);
			paragraph(&terminal, NULL, line);
		}
		string_set(&line, "%s: %s -> %s", difference->key,
			   difference->baseline_value ?: "(none)",
			   difference->candidate_value ?: "(none)");
		paragraph(&terminal, "", line);
	}
	free(line);
	if (diff->gate)
		write_gate(&terminal, diff->gate);
}
