// SPDX-License-Identifier: GPL-2.0
#include "bench/result/result.h"

#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

static __attribute__((format(printf, 1, 0))) char *format_string(const char *format, va_list args)
{
	char *text;

	return allocated(vasprintf(&text, format, args) < 0 ? NULL : text);
}

void result_set(char **field, const char *format, ...)
{
	char *old = *field; /* may be among the arguments */
	va_list args;

	va_start(args, format);
	*field = format_string(format, args);
	va_end(args);
	free(old);
}

/* The capacity is implicit: the count, rounded up to a power of two. */
void *result_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = allocated(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void strings_add(struct strings *list, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_string(format, args);
	va_end(args);
	for (size_t i = 0; i < list->count; i++) {
		if (!strcmp(list->items[i], text)) {
			free(text);
			return;
		}
	}
	*RESULT_APPEND(list->items, list->count) = text;
}

void strings_release(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strings){ 0 };
}

static struct pair *pairs_find(const struct pairs *pairs, const char *key)
{
	for (size_t i = 0; i < pairs->count; i++)
		if (!strcmp(pairs->items[i].key, key))
			return &pairs->items[i];
	return NULL;
}

static void pairs_store(struct pairs *pairs, const char *key, const char *value, bool literal)
{
	struct pair *pair = pairs_find(pairs, key);

	if (!pair) {
		pair = RESULT_APPEND(pairs->items, pairs->count);
		result_set(&pair->key, "%s", key);
	}
	result_set(&pair->value, "%s", value);
	pair->literal = literal;
}

void pairs_set(struct pairs *pairs, const char *key, const char *value)
{
	if (value)
		pairs_store(pairs, key, value, false);
}

void pairs_set_number(struct pairs *pairs, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", value);
	pairs_store(pairs, key, text, isfinite(value));
}

void pairs_set_bool(struct pairs *pairs, const char *key, bool value)
{
	pairs_store(pairs, key, value ? "true" : "false", true);
}

const char *pairs_get(const struct pairs *pairs, const char *key)
{
	const struct pair *pair = pairs_find(pairs, key);

	return pair ? pair->value : NULL;
}

void pairs_join(char **text, const struct pairs *pairs)
{
	result_set(text, "%s", "");
	for (size_t i = 0; i < pairs->count; i++)
		result_set(text, "%s%s%s=%s", *text, i ? " " : "", pairs->items[i].key,
			   pairs->items[i].value);
}

void pairs_release(struct pairs *pairs)
{
	for (size_t i = 0; i < pairs->count; i++) {
		free(pairs->items[i].key);
		free(pairs->items[i].value);
	}
	free(pairs->items);
	*pairs = (struct pairs){ 0 };
}

struct level *run_level(struct run *run, unsigned int concurrency, const char *op_unit)
{
	struct level *level;
	size_t at = 0;

	while (at < run->nr_levels && run->levels[at].concurrency < concurrency)
		at++;
	if (at < run->nr_levels && run->levels[at].concurrency == concurrency)
		return &run->levels[at];

	run->levels = result_grow(run->levels, run->nr_levels, sizeof(*level));
	level = &run->levels[at];
	memmove(level + 1, level, (run->nr_levels++ - at) * sizeof(*level));
	*level = (struct level){ .concurrency = concurrency };
	result_set(&level->op_unit, "%s", op_unit);
	return level;
}

struct result *result_new(const char *workload)
{
	struct result *result = allocated(calloc(1, sizeof(*result)));
	time_t now = time(NULL);
	char started[32];
	struct tm utc;

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
	result_set(&result->workload, "%s", workload);
	result_set(&result->version, "%s", MDRAM_VERSION);
	result_set(&result->started, "%s", started);
	return result;
}

void sample_release(struct sample *sample)
{
	for (size_t i = 0; i < sample->nr_phases; i++)
		free(sample->phases[i].name);
	free(sample->phases);
	free(sample->usage.busiest_helper);
	*sample = (struct sample){ 0 };
}

void trace_free(struct trace *trace)
{
	if (!trace)
		return;
	for (size_t i = 0; i < trace->nr_sites; i++)
		free(trace->sites[i].function);
	free(trace->sites);
	free(trace->unavailable);
	free(trace);
}

void level_summary_release(struct level_summary *summary)
{
	for (size_t i = 0; i < summary->nr_phases; i++)
		free(summary->phases[i].name);
	free(summary->phases);
	*summary = (struct level_summary){ 0 };
}

void verdict_release(struct verdict *verdict)
{
	free(verdict->summary);
	free(verdict->advice);
	strings_release(&verdict->evidence);
	strings_release(&verdict->unseen);
	*verdict = (struct verdict){ 0 };
}

static void level_release(struct level *level)
{
	for (size_t i = 0; i < level->nr_samples; i++)
		sample_release(&level->samples[i]);
	free(level->samples);
	free(level->op_unit);
	trace_free(level->trace);
	level_summary_release(&level->derived);
}

static void run_release(struct run *run)
{
	for (size_t i = 0; i < run->nr_levels; i++)
		level_release(&run->levels[i]);
	free(run->levels);
	for (size_t i = 0; i < run->nr_dd; i++) {
		free(run->dd[i].command);
		free(run->dd[i].unavailable);
	}
	free(run->dd);
	for (size_t i = 0; i < run->nr_experiments; i++)
		free(run->experiments[i].unavailable);
	free(run->experiments);
	pairs_release(&run->variant);
	free(run->target.kind);
	free(run->target.path);
	free(run->target.fs);
	free(run->target.mount_options);
	free(run->engine);
	free(run->raw.levels);
	free(run->raw_unavailable);
	strings_release(&run->notes);
	verdict_release(&run->verdict);
	strings_release(&run->derived.notes);
	free(run->derived.dd_explanation);
	free(run->derived.label);
}

static void environment_release(struct environment *environment)
{
	free(environment->hostname);
	free(environment->kernel);
	free(environment->kernel_build);
	free(environment->kernel_options);
	free(environment->architecture);
	free(environment->cpu_model);
	free(environment->governor);
	free(environment->mdram_version);
}

void result_free(struct result *result)
{
	if (!result)
		return;
	for (size_t i = 0; i < result->nr_runs; i++)
		run_release(&result->runs[i]);
	free(result->runs);
	free(result->derived.comparisons.items);
	free(result->workload);
	free(result->version);
	free(result->started);
	free(result->error);
	free(result->output_error);
	free(result->kept);
	pairs_release(&result->settings);
	free(result->input.description);
	free(result->input.fingerprint);
	environment_release(&result->environment);
	strings_release(&result->notes);
	free(result);
}
