// SPDX-License-Identifier: GPL-2.0
#include "bench/report/describe.h"

#include <stdlib.h>
#include <math.h>

#include "bench/report/figure.h"
#include "bench/result/schema.h"
#include "lib/base/units.h"

/* Adds an item to a line, after a comma if need be. */
#define ADD(line, format, ...) string_append(line, ", ", format, __VA_ARGS__)

char *describe_input(const struct result *result)
{
	const struct input_info *input = &result->input;
	char *line = NULL;

	if (input->description)
		ADD(&line, "%s", input->description);
	if (input->entries)
		ADD(&line, "%s entries", figure_count((double)input->entries).text);
	if (input->entries && input->bytes)
		ADD(&line, "%s", size_format(input->bytes).text);
	if (input->skipped)
		ADD(&line, "%s skipped", figure_count((double)input->skipped).text);
	return line;
}

char *describe_machine(const struct environment *environment)
{
	char *line = NULL;

	if (environment->allowed_cpus < environment->online_cpus)
		ADD(&line, "%u of %u CPUs", environment->allowed_cpus, environment->online_cpus);
	else if (environment->allowed_cpus)
		ADD(&line, "%u CPU%s", environment->allowed_cpus,
		    environment->allowed_cpus == 1 ? "" : "s");
	if (environment->cpu_quota > 0)
		ADD(&line, "quota %.3g", environment->cpu_quota);
	if (environment->emulated)
		ADD(&line, "%s", "emulated");
	return line;
}

char *describe_target(const struct run *run)
{
	const struct target_info *target = &run->target;
	char *line = NULL;

	if (target->kind)
		ADD(&line, "%s%s%s%s", target->scratch ? "scratch " : "", target->kind,
		    target->path ? " " : "", target->path ? target->path : "");
	if (target->size_bytes)
		ADD(&line, "%s", size_format(target->size_bytes).text);
	if (target->fs)
		ADD(&line, "%s", target->fs);
	if (target->mount_options && *target->mount_options)
		ADD(&line, "-o %s", target->mount_options);
	if (run->engine)
		ADD(&line, "engine %s", run->engine);
	return line;
}

/* The device's speed then says nothing about the run. */
static bool stays_in_memory(const struct run *run)
{
	return run->nr_levels && (run->derived.work & WORK_IN_CACHE) && !run->nr_dd;
}

char *describe_raw(const struct run *run)
{
	const struct raw *raw = &run->raw;
	char *line = NULL;

	if (!raw->nr_levels || stays_in_memory(run))
		return NULL;
	if (isfinite(raw->derived.write_bytes_per_s))
		ADD(&line, "write %s MB/s", figure_megabytes(raw->derived.write_bytes_per_s).text);
	if (isfinite(raw->derived.overwrite_bytes_per_s))
		ADD(&line, "overwrite %s MB/s",
		    figure_megabytes(raw->derived.overwrite_bytes_per_s).text);
	if (isfinite(raw->derived.read_bytes_per_s))
		ADD(&line, "read %s MB/s", figure_megabytes(raw->derived.read_bytes_per_s).text);
	if (isfinite(raw->derived.write_ios_per_s) && isfinite(raw->derived.read_ios_per_s))
		ADD(&line, "%s random writes/s, %s random reads/s",
		    figure_count(round(raw->derived.write_ios_per_s)).text,
		    figure_count(round(raw->derived.read_ios_per_s)).text);
	else if (raw->ios_per_s > 0)
		ADD(&line, "%s I/Os/s", figure_count(round(raw->ios_per_s)).text);
	if (isfinite(raw->derived.latency_seconds))
		ADD(&line, "latency %s", figure_duration(raw->derived.latency_seconds).text);
	return line;
}

char *describe_list(const struct strings *list, const char *before, const char *separator,
		    const char *after)
{
	char *line = NULL;

	for (size_t i = 0; i < list->count; i++)
		string_set(&line, "%s%s%s%s", i ? line : before, i ? separator : "", list->items[i],
			   i + 1 == list->count ? after : "");
	return line;
}

void describe_notes(const struct run *run, struct strings *notes)
{
	if (run->derived.dd_explanation)
		strings_add(notes, "%s", run->derived.dd_explanation);
	for (size_t i = 0; i < run->derived.cautions.count; i++)
		strings_add(notes, "%s", run->derived.cautions.items[i]);
	if (!run->raw.nr_levels && run->raw_unavailable && !stays_in_memory(run))
		strings_add(notes, "The device's top speed is unknown: %s.", run->raw_unavailable);
	for (size_t i = 0; i < run->nr_dd; i++)
		if (run->dd[i].unavailable)
			strings_add(notes, "No dd to the %s: %s.",
				    dd_destination_names[run->dd[i].destination],
				    run->dd[i].unavailable);
	for (size_t i = 0; i < run->nr_experiments; i++)
		if (run->experiments[i].unavailable)
			strings_add(notes, "No %s experiment: %s.",
				    resource_names[run->experiments[i].resource],
				    run->experiments[i].unavailable);
	for (size_t i = 0; i < run->notes.count; i++)
		strings_add(notes, "%s", run->notes.items[i]);
}

static char *describe_speedup(const struct remedy *remedy)
{
	char *text = NULL;

	string_set(&text, "%s as fast (%s to %s)", figure_factor(remedy->derived.speedup).text,
		   figure_ratio(remedy->derived.low).text, figure_ratio(remedy->derived.high).text);
	return text;
}

char *describe_remedy(const struct remedy *remedy)
{
	char *text = describe_speedup(remedy);

	string_append(&text, ": ", "%s", remedy->name);
	return text;
}

/* Those that were left out for one reason share a sentence. */
static void describe_left_out(const struct pairs *left_out, struct strings *sentences)
{
	for (size_t i = 0; i < left_out->count; i++) {
		const char *reason = left_out->items[i].value;
		char *names = NULL;

		for (size_t j = 0; j < left_out->count; j++)
			if (string_equal(reason, left_out->items[j].value))
				string_append(&names, ", ", "%s", left_out->items[j].key);
		if (string_equal(reason, REMEDY_NO_GAIN))
			strings_add(sentences, "No faster in a trial: %s.", names);
		else if (string_equal(reason, REMEDY_NO_TIME))
			strings_add(
				sentences,
				"Faster in a trial, but not measured for lack of time, which a higher --repeat adds: %s.",
				names);
		else
			strings_add(sentences, "Not tried: %s (%s).", names, reason);
		free(names);
	}
}

void describe_other_remedies(const struct run *run, struct strings *sentences)
{
	char *unclear = NULL;
	size_t gains = 0;

	for (const struct remedy *remedy = run->remedies; remedy < run->remedies + run->nr_remedies;
	     remedy++) {
		char *speedup = describe_speedup(remedy);

		gains += remedy->derived.is_gain;
		if (!remedy->derived.is_gain)
			string_append(&unclear, "; ", "%s, %s", remedy->name, speedup);
		free(speedup);
	}
	if (!gains)
		strings_add(sentences, "%s",
			    run->nr_remedies || run->remedies_left_out.count
				    ? "No remedy gave a clear gain."
				    : "No remedy that mdbench knows applies to this run.");
	if (unclear)
		strings_add(sentences, "Measured, with no clear gain: %s.", unclear);
	describe_left_out(&run->remedies_left_out, sentences);
	free(unclear);
}
