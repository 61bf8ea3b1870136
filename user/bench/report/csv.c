// SPDX-License-Identifier: GPL-2.0
#include "bench/report/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/result/schema.h"
#include "lib/array.h"
#include "lib/text.h"

/* Each cell but a row's first comes with the comma before it. */
static void put_text(FILE *out, const char *separator, const char *text)
{
	char *utf8 = text_to_utf8(text ? text : "");
	bool quoted = utf8 && strpbrk(utf8, "\",;\t\r\n");

	fprintf(out, "%s%s", separator, quoted ? "\"" : "");
	/* A spreadsheet would run these as formulas; after an apostrophe they are text. */
	if (utf8 && *utf8 && strchr("=+-@\t\r", *utf8))
		fputc('\'', out);
	for (const char *at = utf8; at && *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	fputs(quoted ? "\"" : "", out);
	free(utf8);
}

static void put_number(FILE *out, double value)
{
	fputc(',', out);
	if (isfinite(value))
		fprintf(out, "%.9g", value);
}

static void put_count(FILE *out, bool known, uint64_t value)
{
	fputc(',', out);
	if (known)
		fprintf(out, "%" PRIu64, value);
}

static void put_flag(FILE *out, bool value)
{
	fputs(value ? ",true" : ",false", out);
}

#define SAMPLE(member) offsetof(struct sample, member)

static const struct {
	const char *heading;
	size_t offset;
	bool zero_is_unknown;
} sample_columns[] = {
	{ "seconds", SAMPLE(seconds), false },
	{ "work_seconds", SAMPLE(work_seconds), false },
	{ "flush_seconds", SAMPLE(flush_seconds), false },
	{ "user_seconds", SAMPLE(usage.user_seconds), false },
	{ "system_seconds", SAMPLE(usage.system_seconds), false },
	{ "busy_cpus", SAMPLE(derived.busy_cpus), false },
	{ "ops_per_s", SAMPLE(derived.ops_per_s), false },
	{ "payload_bytes_per_s", SAMPLE(derived.payload_bytes_per_s), false },
	{ "latency_p50_seconds", SAMPLE(latency.p50), true },
	{ "latency_p99_seconds", SAMPLE(latency.p99), true },
	{ "latency_p999_seconds", SAMPLE(latency.p999), true },
};

static void put_phases(FILE *out, const struct sample *sample, const struct strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		double seconds = NAN;

		for (size_t j = 0; j < sample->nr_phases; j++)
			if (!strcmp(sample->phases[j].name, names->items[i]))
				seconds = sample->phases[j].seconds;
		put_number(out, seconds);
	}
}

static void put_sample(FILE *out, const struct level *level, const struct sample *sample)
{
	const struct device_usage *device = &sample->usage.device;

	for (size_t i = 0; i < ARRAY_SIZE(sample_columns); i++) {
		double value = *(const double *)((const char *)sample + sample_columns[i].offset);

		put_number(out, sample_columns[i].zero_is_unknown && value == 0 ? NAN : value);
	}
	put_count(out, true, sample->ops);
	put_text(out, ",", level->op_unit);
	put_count(out, true, sample->payload_bytes);
	put_count(out, device->source != COUNTERS_UNAVAILABLE, device->read_bytes);
	put_count(out, device->source != COUNTERS_UNAVAILABLE, device->write_bytes);
	put_flag(out, sample->derived.outlier);
	put_flag(out, sample->derived.too_short);
}

static void put_level(FILE *out, const struct result *result, const struct run *run,
		      const struct level *level, const struct strings *phases)
{
	for (size_t i = 0; i < level->nr_samples; i++) {
		put_text(out, "", result->workload);
		put_text(out, ",", result->input.description);
		put_text(out, ",", run->derived.label);
		put_text(out, ",", run->target.kind);
		put_text(out, ",", run->target.path);
		fprintf(out, ",%u,%zu", level->concurrency, i + 1);
		put_sample(out, level, &level->samples[i]);
		put_phases(out, &level->samples[i], phases);
		fputc('\n', out);
	}
}

static void put_samples(FILE *out, const struct result *result, const struct strings *phases)
{
	char *heading = NULL;

	fputs("workload,input,variant,target_kind,target_path,concurrency,sample", out);
	for (size_t i = 0; i < ARRAY_SIZE(sample_columns); i++)
		fprintf(out, ",%s", sample_columns[i].heading);
	fputs(",ops,op_unit,payload_bytes,device_read_bytes,device_write_bytes,outlier,too_short",
	      out);
	for (size_t i = 0; i < phases->count; i++) {
		string_set(&heading, "phase_%s_seconds", phases->items[i]);
		put_text(out, ",", heading);
	}
	free(heading);
	fputc('\n', out);
	for (size_t i = 0; i < result->nr_runs; i++)
		for (size_t j = 0; j < result->runs[i].nr_levels; j++)
			put_level(out, result, &result->runs[i], &result->runs[i].levels[j],
				  phases);
}

static void put_dd(FILE *out, const struct result *result)
{
	fputs("workload,variant,destination,mode,command,bytes,seconds,bytes_per_s,own_bytes_per_s\n",
	      out);
	for (size_t i = 0; i < result->nr_runs; i++) {
		for (size_t j = 0; j < result->runs[i].nr_dd; j++) {
			const struct dd_row *row = &result->runs[i].dd[j];

			put_text(out, "", result->workload);
			put_text(out, ",", result->runs[i].derived.label);
			put_text(out, ",", dd_destination_names[row->destination]);
			put_text(out, ",", dd_mode_names[row->mode]);
			put_text(out, ",", row->command);
			put_count(out, !row->unavailable, row->bytes);
			put_number(out, row->unavailable ? NAN : row->seconds);
			put_number(out, row->derived.bytes_per_s);
			put_number(out, row->own_bytes_per_s > 0 ? row->own_bytes_per_s : NAN);
			fputc('\n', out);
		}
	}
}

void csv_write_result(FILE *out, const struct result *result)
{
	const struct run *first = result->runs;
	struct strings phases = { 0 };

	if (result->nr_runs && !first->nr_levels && first->nr_dd) {
		put_dd(out, result);
		return;
	}
	for (size_t i = 0; i < result->nr_runs; i++) {
		const struct run *run = &result->runs[i];

		for (size_t j = 0; run->nr_levels && j < run->levels->derived.nr_phases; j++)
			strings_add(&phases, "%s", run->levels->derived.phases[j].name);
	}
	put_samples(out, result, &phases);
	strings_release(&phases);
}

void csv_write_diff(FILE *out, const struct result_diff *diff)
{
	char *variant = NULL;

	fputs("baseline,candidate,variant,concurrency,phase,metric,baseline_value,candidate_value,"
	      "ratio,ratio_low,ratio_high,significant\n",
	      out);
	for (size_t i = 0; i < diff->comparisons.count; i++) {
		const struct comparison *row = &diff->comparisons.items[i];

		pairs_join(&variant, row->variant);
		put_text(out, "", row->baseline);
		put_text(out, ",", row->candidate);
		put_text(out, ",", variant);
		put_count(out, true, row->concurrency);
		put_text(out, ",", row->phase);
		put_text(out, ",", row->metric);
		put_number(out, row->baseline_value);
		put_number(out, row->candidate_value);
		put_number(out, row->ratio);
		put_number(out, row->ratio_low);
		put_number(out, row->ratio_high);
		put_flag(out, row->significant);
		fputc('\n', out);
	}
	free(variant);
}
