// SPDX-License-Identifier: GPL-2.0
#include "bench/report/io_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/report/figure.h"
#include "bench/result/facts.h"

#define MOST_CALLS 3

/* One kind of call at one level. */
struct call {
	const char *name;
	double ops_per_s, bytes_per_s;
	const struct latency *latency;
};

/* A mix is given as its reads and its writes. A kind that stands alone needs no name. */
static size_t list_calls(const struct level_summary *level, struct call calls[MOST_CALLS])
{
	bool syncs = level->sync_latency.p50 > 0;
	size_t count = 0;

	if (level->read.ops_per_s > 0)
		calls[count++] =
			(struct call){ "read", level->read.ops_per_s,
				       level->read.payload_bytes_per_s, &level->read.latency };
	if (level->write.ops_per_s > 0)
		calls[count++] =
			(struct call){ "write", level->write.ops_per_s,
				       level->write.payload_bytes_per_s, &level->write.latency };
	if (!count)
		calls[count++] = (struct call){ syncs ? "write" : "", level->ops_per_s,
						level->payload_bytes_per_s, &level->latency };
	if (syncs)
		calls[count++] =
			(struct call){ "sync", level->syncs_per_s, NAN, &level->sync_latency };
	return count;
}

static struct figure time_of(double seconds)
{
	return figure_duration(seconds > 0 ? seconds : NAN);
}

static void add_latency(struct table *table, const struct level *level, const struct call *call)
{
	const struct latency *latency = call->latency;
	bool has_own_rate = *call->name;

	if (latency->p50 > 0)
		ADD_ROW(table, figure_count(level->concurrency).text, call->name,
			figure_count(has_own_rate ? call->ops_per_s : NAN).text,
			figure_megabytes(has_own_rate ? call->bytes_per_s : NAN).text,
			time_of(latency->mean).text, time_of(latency->p50).text,
			time_of(latency->p90).text, time_of(latency->p99).text,
			time_of(latency->p999).text, time_of(latency->max).text);
}

struct table table_of_latencies(const struct run *run)
{
	struct table table = { .is_text[1] = true };
	struct call calls[MOST_CALLS];

	ADD_ROW(&table, "workers", "", "calls/s", "MB/s", "mean", "median", "p90", "p99", "p99.9",
		"max");
	for (size_t i = 0; i < run->nr_levels; i++)
		for (size_t j = 0, count = list_calls(&run->levels[i].derived, calls); j < count;
		     j++)
			add_latency(&table, &run->levels[i], &calls[j]);
	return table;
}

/* The rows have their values as bars so far. The largest gets the full length. */
static void scale_bars(struct table *table)
{
	double full = 0;

	for (size_t i = 1; i < table->nr_rows; i++)
		full = fmax(full, table->rows[i].bar);
	for (size_t i = 1; i < table->nr_rows; i++)
		table->rows[i].bar = full > 0 ? fmax(table->rows[i].bar / full, 0) : 0;
}

struct table table_of_timeline(const struct run *run)
{
	struct table table = { 0 };

	ADD_ROW(&table, "until second", "MB/s", "I/Os/s");
	for (size_t i = 0; i < run->derived.nr_short_timeline; i++) {
		const struct timeline_point *step = &run->derived.short_timeline[i];

		ADD_ROW(&table, figure_seconds(step->seconds).text,
			figure_megabytes(step->payload_bytes_per_s).text,
			figure_count(step->ops_per_s).text)
			->bar = step->ops_per_s;
	}
	scale_bars(&table);
	return table;
}

static void add_swept_level(struct table *table, const struct run *run, const struct level *level,
			    bool in_bytes)
{
	char *rest = run_label_without(run, KEY_BLOCK_SIZE, KEY_DEPTH);
	bool is_judged = level->concurrency == run->verdict.concurrency;
	struct call calls[MOST_CALLS];

	for (size_t i = 0, count = list_calls(&level->derived, calls); i < count; i++) {
		const struct call *call = &calls[i];
		struct table_row *row =
			ADD_ROW(table, rest, pairs_get(&run->variant, KEY_BLOCK_SIZE),
				pairs_get(&run->variant, KEY_DEPTH), "", call->name,
				figure_megabytes(call->bytes_per_s).text,
				figure_count(call->ops_per_s).text,
				time_of(call->latency->p50).text, time_of(call->latency->p99).text,
				is_judged && !i ? table_limit_name(run->verdict.bottleneck) : "");

		table_mark_level(&row->cells[3], level);
		row->bar =
			in_bytes || isnan(call->bytes_per_s) ? call->bytes_per_s : call->ops_per_s;
	}
	free(rest);
}

/* The rows of one curve and level, which differ only in @key, stand together. */
static void add_curve(struct table *table, const struct result *result, const char *key,
		      const char *curve)
{
	for (size_t level = 0; level < MAX_LEVELS; level++) {
		for (const struct run *run = result->runs; run < result->runs + result->nr_runs;
		     run++) {
			char *own =
				level < run->nr_levels ? run_label_without(run, key, NULL) : NULL;

			if (string_equal(own, curve))
				add_swept_level(table, run, &run->levels[level],
						!strcmp(key, KEY_BLOCK_SIZE));
			free(own);
		}
	}
}

struct table table_of_sweep(const struct result *result)
{
	struct table table = { .is_text = { [0] = true, [4] = true, [9] = true } };
	const char *key = result_swept_key(result);
	struct strings curves = { 0 };

	ADD_ROW(&table, "variant", "block", "depth", "workers", "", "MB/s", "", "median", "p99",
		"limit");
	for (size_t i = 0; key && i < result->nr_runs; i++) {
		const struct run *run = &result->runs[i];
		char *curve = run_label_without(run, key, NULL);

		strings_add(&curves, "%s", curve);
		free(curve);
		if (run->nr_levels)
			string_set(&table.rows[0].cells[6], "%s/s", run->levels->op_unit);
	}
	for (size_t i = 0; i < curves.count; i++)
		add_curve(&table, result, key, curves.items[i]);
	strings_release(&curves);
	scale_bars(&table);
	return table;
}
