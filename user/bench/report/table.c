// SPDX-License-Identifier: GPL-2.0
#include "bench/report/table.h"

#include <math.h>
#include <stdlib.h>

#include "bench/report/figure.h"
#include "bench/result/facts.h"
#include "bench/result/schema.h"
#include "lib/base/array.h"

bool table_shows(const struct table *table, size_t column)
{
	for (size_t i = 1; i < table->nr_rows; i++)
		if (table->rows[i].cells[column] && *table->rows[i].cells[column])
			return true;
	return false;
}

void table_release(struct table *table)
{
	for (size_t i = 0; i < table->nr_rows; i++)
		for (size_t j = 0; j < TABLE_COLUMNS; j++)
			free(table->rows[i].cells[j]);
	for (size_t j = 0; j < TABLE_COLUMNS; j++)
		free(table->above[j]);
	free(table->rows);
	*table = (struct table){ 0 };
}

struct table_row *table_add_row(struct table *table, const char *const *cells, size_t count)
{
	struct table_row *row = ARRAY_APPEND(table->rows, table->nr_rows);

	for (size_t i = 0; i < count; i++)
		string_set(&row->cells[i], "%s", cells[i] ? cells[i] : "");
	return row;
}

static const struct level_column {
	const char *above, *heading; /* no heading for the level's own unit */
	size_t offset;
	struct figure (*format)(double value);
	unsigned int needs; /* all of these must be true of the work, for it to appear */
} level_columns[] = {
	{ NULL, "seconds", LEVEL(seconds), figure_seconds, WORK_TAKES_OWN_TIME },
	{ "of which", "flush", LEVEL(flush_seconds), figure_seconds, WORK_FLUSHES },
	{ NULL, "MB/s", LEVEL(payload_bytes_per_s), figure_megabytes, WORK_MOVES_BYTES },
	{ NULL, NULL, LEVEL(ops_per_s), figure_count, 0 },
	{ "path", "components/s", LEVEL(path_components_per_s), figure_count,
	  WORK_COUNTS_COMPONENTS },
	{ "device", "use", LEVEL(share_of_raw), figure_percent, WORK_LOADS_DEVICE },
	{ "busy", "CPUs", LEVEL(busy_cpus), figure_tenths, 0 },
	{ NULL, "noise", LEVEL(spread), figure_percent, 0 },
	{ "each is", "slower by", LEVEL(slowdown_per_worker), figure_factor,
	  WORK_HAS_LEVELS | WORK_MOVES_BYTES | WORK_IN_CACHE },
	{ NULL, "speed-up", LEVEL(effective_concurrency), figure_factor, WORK_HAS_LEVELS },
};

double level_value(const struct level *level, size_t offset)
{
	return *(const double *)((const char *)&level->derived + offset);
}

void table_mark_level(char **cell, const struct level *level)
{
	string_set(cell, "%s%s%u", level->derived.has_outlier ? "*" : "",
		   level->derived.has_too_short ? "!" : "", level->concurrency);
}

/* A full bar is the ideal of the highest level, or the best that was reached if that is more. */
static void add_bars(struct table *table, const struct run *run)
{
	double full = 0;

	for (size_t i = 0; i < run->nr_levels; i++)
		full = fmax(full, fmax(run->levels[i].concurrency,
				       run->levels[i].derived.effective_concurrency));
	for (size_t i = 0; run->nr_levels > 1 && i < run->nr_levels; i++) {
		const struct level *level = &run->levels[i];

		if (!isfinite(level->derived.effective_concurrency))
			continue;
		table->rows[i + 1].bar = level->derived.effective_concurrency / full;
		table->rows[i + 1].ideal_bar = level->concurrency / full;
	}
}

static bool column_has_figure(const struct run *run, const struct level_column *column)
{
	for (size_t i = 0; i < run->nr_levels; i++)
		if (isfinite(level_value(&run->levels[i], column->offset)))
			return true;
	return false;
}

static void add_level_column(struct table *table, size_t place, const struct run *run,
			     const struct level_column *column)
{
	if (column->above)
		string_set(&table->above[place], "%s", column->above);
	string_set(&table->rows[0].cells[place], column->heading ? "%s" : "%s/s",
		   column->heading ?: run->levels[0].op_unit);
	for (size_t i = 0; i < run->nr_levels; i++) {
		struct figure figure = column->format(level_value(&run->levels[i], column->offset));

		string_set(&table->rows[i + 1].cells[place], "%s",
			   *figure.text ? figure.text : "n/a");
	}
}

struct table table_of_levels(const struct run *run)
{
	struct table table = { 0 };

	ADD_ROW(&table, "workers");
	for (size_t i = 0; i < run->nr_levels; i++)
		table_mark_level(ADD_ROW(&table, "")->cells, &run->levels[i]);
	for (size_t c = 0; c < ARRAY_SIZE(level_columns); c++)
		if (!(level_columns[c].needs & ~run->derived.work) &&
		    column_has_figure(run, &level_columns[c]))
			add_level_column(&table, c + 1, run, &level_columns[c]);
	add_bars(&table, run);
	return table;
}

const char *table_limit_name(enum bottleneck bottleneck)
{
	static const char *const names[NR_BOTTLENECKS] = {
		[BOTTLENECK_INCONCLUSIVE] = "unclear", [BOTTLENECK_NONE] = "none",
		[BOTTLENECK_DEVICE] = "device",	       [BOTTLENECK_CPU] = "CPUs",
		[BOTTLENECK_LOCKS] = "locks",	       [BOTTLENECK_SERIAL] = "kernel thread",
	};

	return names[bottleneck];
}

static void add_variant(struct table *table, const struct run *run)
{
	const struct level *top = &run->levels[run->nr_levels - 1];

	ADD_ROW(table, run->derived.label, figure_count(top->derived.ops_per_s).text,
		figure_percent(run->derived.share_of_best).text,
		run->nr_levels > 1 ? figure_factor(top->derived.effective_concurrency).text : "",
		table_limit_name(run->verdict.bottleneck));
	string_set(&table->above[1], "%s/s with", top->op_unit);
	string_set(&table->rows[0].cells[1], "%s", figure_workers(top->concurrency).text);
}

struct table table_of_variants(const struct result *result)
{
	struct table table = { .is_text = { [0] = true, [4] = true } };

	ADD_ROW(&table, "variant", "", "of the best", "speed-up", "limit");
	for (size_t rank = 0; result->nr_runs > 1 && rank <= result->nr_runs; rank++)
		for (size_t i = 0; i < result->nr_runs; i++)
			if (result->runs[i].derived.rank == rank && result->runs[i].nr_levels)
				add_variant(&table, &result->runs[i]);
	return table;
}

/* Seconds for each phase, and the CPU time. Without phases, only a user's command gets this. */
struct table table_of_phases(const struct run *run)
{
	const struct level *first = run->levels;
	size_t phases =
		run->nr_levels && first->derived.nr_phases > 1 ? first->derived.nr_phases : 0;
	struct table table = { 0 };

	if (!phases && !(run->nr_levels && level_counts_commands(first)))
		return table;
	if (phases > TABLE_COLUMNS - 3)
		phases = TABLE_COLUMNS - 3;
	ADD_ROW(&table, "workers");
	for (size_t p = 0; p < phases; p++)
		string_set(&table.rows[0].cells[p + 1], "%s", first->derived.phases[p].name);
	string_set(&table.rows[0].cells[phases + 1], "user CPU");
	string_set(&table.rows[0].cells[phases + 2], "system CPU");
	for (size_t i = 0; i < run->nr_levels; i++) {
		const struct level_summary *level = &run->levels[i].derived;
		const double totals[] = { level->user_seconds, level->system_seconds };
		char **cells =
			ADD_ROW(&table, figure_count(run->levels[i].concurrency).text)->cells;

		for (size_t p = 0; p < phases && p < level->nr_phases; p++)
			string_set(&cells[p + 1], "%s",
				   figure_seconds(level->phases[p].seconds).text);
		for (size_t t = 0; t < ARRAY_SIZE(totals); t++)
			string_set(&cells[phases + 1 + t], "%s", figure_seconds(totals[t]).text);
	}
	return table;
}

struct table table_of_dd(const struct run *run)
{
	struct table table = { .is_text[0] = true };

	ADD_ROW(&table, "dd", "dd MB/s", "noise", "mdbench MB/s", "noise");
	for (size_t i = 0; i < run->nr_dd; i++) {
		const struct dd_row *row = &run->dd[i];
		double own = row->own_bytes_per_s > 0 ? row->own_bytes_per_s : NAN;
		struct table_row *added;

		if (!row->command)
			continue;
		added = ADD_ROW(
			&table, "",
			row->unavailable ? "n/a" : figure_megabytes(row->derived.bytes_per_s).text,
			figure_percent(row->derived.spread).text, figure_megabytes(own).text,
			figure_percent(row->derived.own_spread).text);
		dd_split_command(row, table.rows[0].cells, added->cells);
	}
	return table;
}

static void describe_change(char **cell, const struct experiment *experiment)
{
	if (experiment->resource == RESOURCE_BANDWIDTH)
		string_set(cell, "bandwidth %s to %s MB/s",
			   figure_megabytes(experiment->before).text,
			   figure_megabytes(experiment->after).text);
	else if (experiment->resource == RESOURCE_LATENCY)
		string_set(cell, "latency %s to %s", figure_duration(experiment->before).text,
			   figure_duration(experiment->after).text);
	else
		string_set(cell, "CPUs %g to %g", experiment->before, experiment->after);
}

struct table table_of_experiments(const struct run *run)
{
	struct table table = { .is_text = { [0] = true, [3] = true } };

	ADD_ROW(&table, "Experiment", "capacity left", "speed left", "");
	for (size_t i = 0; i < run->nr_experiments; i++) {
		const struct experiment *experiment = &run->experiments[i];
		struct table_row *row;

		if (experiment->unavailable)
			continue;
		row = ADD_ROW(&table, "", figure_factor(experiment->derived.capacity_ratio).text,
			      figure_factor(experiment->derived.throughput_ratio).text,
			      experiment->derived.is_limit ? "a limit" : "not the limit");
		describe_change(row->cells, experiment);
	}
	return table;
}

/* How a comparison of each metric is shown. One without a label is left out of the tables. */
static const struct metric_style {
	const char *label, *better, *worse;
	struct figure (*format)(double value);
} metric_styles[] = {
	[METRIC_SECONDS] = { "time", "faster", "slower", figure_seconds },
	[METRIC_OPS_PER_S] = { "rate", "faster", "slower", figure_count },
	[METRIC_SYSTEM_SECONDS] = { "system", "less", "more", figure_seconds },
	[METRIC_USER_SECONDS] = { 0 },
};

static bool is_in_table(const struct comparison *row)
{
	return metric_styles[row->metric].label;
}

static void add_comparison(struct table *table, const struct comparison *row, bool has_phases)
{
	const struct metric_style *style = &metric_styles[row->metric];
	const char *const outcomes[] = {
		[OUTCOME_NO_INTERVAL] = "cannot tell",
		[OUTCOME_NO_DIFFERENCE] = "no difference shown",
		[OUTCOME_BETTER] = style->better,
		[OUTCOME_WORSE] = style->worse,
	};
	struct table_row *added = ADD_ROW(
		table, "", has_phases ? row->phase : "", style->label,
		style->format(row->baseline_value).text, style->format(row->candidate_value).text,
		figure_factor(row->ratio).text, "", outcomes[row->outcome]);

	added->comparison = row;
	string_set(&added->cells[0], "%s%u", row->outliers ? "*" : "", row->concurrency);
	if (isfinite(row->ratio_low))
		string_set(&added->cells[6], "%s-%s", figure_ratio(row->ratio_low).text,
			   figure_ratio(row->ratio_high).text);
}

struct table table_of_comparisons(const struct comparisons *comparisons, size_t *next, char **title)
{
	const struct comparison *first = &comparisons->items[*next], *last = first;
	struct table table = { .is_text = { [1] = true, [2] = true, [7] = true } };
	bool has_phases = false;
	char *variant = NULL;

	while (++*next < comparisons->count && last[1].variant == first->variant &&
	       last[1].candidate == first->candidate)
		last++;
	pairs_join(&variant, first->variant);
	string_set(title, "%s (B) against %s (A)", first->candidate, first->baseline);
	if (first->variant_is_baselines)
		string_set(title, "%s (B) against %s, %s (A)", first->candidate, first->baseline,
			   variant);
	else if (*variant && !first->between_variants)
		string_set(title, "%s, %s", *title, variant);
	free(variant);

	ADD_ROW(&table, "workers", "phase", "", "A", "B", "B/A", "95% range", "");
	for (const struct comparison *row = first; row <= last; row++)
		has_phases |= !row->is_total;
	for (const struct comparison *row = first; row <= last; row++)
		if (is_in_table(row) && (row->concurrency == last->concurrency || row->is_total))
			add_comparison(&table, row, has_phases);
	return table;
}

bool comparisons_have_outliers(const struct comparisons *comparisons)
{
	for (size_t i = 0; i < comparisons->count; i++)
		if (comparisons->items[i].outliers && is_in_table(&comparisons->items[i]))
			return true;
	return false;
}

struct table table_of_gate(const struct gate *gate)
{
	struct table table = { .is_text = { [0] = true, [6] = true } };
	bool names_candidate =
		gate->nr_rows && gate->rows->candidate != gate->rows[gate->nr_rows - 1].candidate;

	ADD_ROW(&table, "", "workers", "B/A", "at least", "at most", "control", "");
	for (const struct gate_row *row = gate->rows; row < gate->rows + gate->nr_rows; row++) {
		char **label =
			ADD_ROW(&table, "", figure_count(row->concurrency).text,
				figure_factor(row->ratio).text, figure_factor(row->ratio_low).text,
				figure_factor(row->ratio_high).text,
				figure_factor(row->control_ratio).text,
				gate_outcome_names[row->outcome])
				->cells;

		pairs_join(label, row->variant);
		if (names_candidate)
			string_set(label, "%s %s", row->candidate, *label);
	}
	return table;
}
