// SPDX-License-Identifier: GPL-2.0
#include "bench/result/result.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct level *run_level(struct run *run, unsigned int concurrency, const char *op_unit)
{
	struct level *level;
	size_t at = 0;

	while (at < run->nr_levels && run->levels[at].concurrency < concurrency)
		at++;
	if (at < run->nr_levels && run->levels[at].concurrency == concurrency)
		return &run->levels[at];

	run->levels = alloc_grow(run->levels, run->nr_levels, sizeof(*level));
	level = &run->levels[at];
	memmove(level + 1, level, (run->nr_levels++ - at) * sizeof(*level));
	*level = (struct level){ .concurrency = concurrency };
	string_set(&level->op_unit, "%s", op_unit);
	return level;
}

struct result *result_new(const char *workload)
{
	struct result *result = alloc_zeroed(1, sizeof(*result));
	time_t now = time(NULL);
	char started[32];
	struct tm utc;

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
	string_set(&result->workload, "%s", workload);
	string_set(&result->version, "%s", MDRAM_VERSION);
	string_set(&result->started, "%s", started);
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
	strings_release(&run->derived.cautions);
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

void result_diff_release(struct result_diff *diff)
{
	for (size_t i = 0; i < diff->nr_differences; i++) {
		free(diff->differences[i].key);
		free(diff->differences[i].baseline_value);
		free(diff->differences[i].candidate_value);
	}
	free(diff->differences);
	free(diff->error);
	free(diff->comparisons.items);
	*diff = (struct result_diff){ 0 };
}
