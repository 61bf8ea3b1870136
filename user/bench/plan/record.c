// SPDX-License-Identifier: GPL-2.0
/* The plan in words: in the result, and for --dry-run. */
#include <inttypes.h>
#include <stdlib.h>

#include "bench/plan/plan.h"
#include "bench/workload/raw.h"
#include "lib/text.h"
#include "lib/units.h"

static void record_number(struct pairs *settings, const char *key, uint64_t value)
{
	if (value)
		pairs_set_number(settings, key, (double)value);
}

static void record_text(struct pairs *settings, const char *key, const char *value)
{
	if (value)
		pairs_set(settings, key, value);
}

static void record_settings(const struct plan *plan)
{
	const struct options *options = plan->options;
	const struct params *params = &options->params;
	struct pairs *settings = &plan->result->settings;
	char levels[MAX_LEVELS * 8];
	int used = 0;

	for (size_t i = 0; i < plan->levels.count; i++)
		used += snprintf(levels + used, sizeof(levels) - used, "%s%u", i ? "," : "",
				 plan->levels.values[i]);
	record_text(settings, "concurrency", used ? levels : NULL);
	record_number(settings, "repeat", plan->repeat);
	record_number(settings, "count", plan->input.count);
	record_number(settings, "size", plan->input.size);
	record_number(settings, "block_size", params->block_size);
	record_number(settings, "depth", params->depth);
	record_number(settings, "sync_range", params->sync_range);
	if (params->duration_ns)
		pairs_set_number(settings, "duration", (double)params->duration_ns / NS_PER_S);
	record_text(settings, "pattern", options->patterns);
	record_text(settings, "sharing", options->sharings);
	record_text(settings, "tarball", params->tarball);
	record_text(settings, "prepare", params->prepare);
	record_text(settings, "mkfs_options", options->fs.mkfs_options);
	record_text(settings, "cache", params->cold ? "cold" : "warm");
	pairs_set_bool(settings, "quick", params->quick);
	pairs_set_bool(settings, "verify", params->verify);
}

static void record_filesystem(const struct plan *plan, const struct variant *variant,
			      struct target_info *info)
{
	char type[64];

	if (!target_is_device(variant->target)) {
		target_filesystem_type(variant->target, type, sizeof(type));
		if (*type)
			string_set(&info->fs, "%s", type);
	} else if (!(plan->workload->takes & TAKES_VOLUME)) {
		string_set(&info->fs, "%s", variant->fs.type);
		if (variant->fs.mount_options)
			string_set(&info->mount_options, "%s", variant->fs.mount_options);
	}
}

static void record_target(const struct plan *plan, const struct variant *variant, struct run *run)
{
	const struct target *target = variant->target;
	struct strings *notes = &plan->result->notes;

	string_set(&run->target.kind, "%s", target_kind_names[target->kind]);
	string_set(&run->target.path, "%s", target->path);
	run->target.size_bytes = target->size;
	run->target.scratch = target->scratch;
	record_filesystem(plan, variant, &run->target);
	if (target->scratch && target->kind != TARGET_MDRAM)
		strings_add(notes, "Ran on %s: %s.",
			    target->kind == TARGET_LOOP ? "a loop device over memory"
							: "a temporary directory",
			    target->fallback.message);
	if (target->read_only)
		strings_add(notes, "Read it as it was: parts never written may read faster.");
	if (target->cannot_empty)
		strings_add(notes, "%s cannot discard, so it is not emptied between samples.",
			    target->path);
	if (target->hides_free_space)
		strings_add(notes, "%s does not report its free space, so %s.", target->path,
			    target->backing ? "the work was fitted to the memory"
					    : "that was not checked");
	if (target->kind == TARGET_DIRECTORY && variant->params.cold)
		strings_add(notes,
			    "In a directory, --cache=cold drops pages, but not names or inodes.");
}

static void record_run(const struct plan *plan, const struct variant *variant)
{
	const struct params *params = &variant->params;
	struct run *run = plan_run(plan, variant);

	for (size_t i = 0; i < variant->labels.count; i++)
		pairs_set(&run->variant, variant->labels.items[i].key,
			  variant->labels.items[i].value);
	string_set(&run->engine, "%s", engine_names[params->engine]);
	if (variant->target && plan->result->input.fingerprint)
		record_target(plan, variant, run);
	if (!(plan->workload->takes & TAKES_VOLUME))
		return;
	strings_add(&run->notes, "%s: blocks of %s, at depth %u.", pattern_names[params->pattern],
		    size_format(raw_block_size(params)).text,
		    params->engine == ENGINE_URING ? raw_depth(params) : 1);
}

void plan_record(const struct plan *plan)
{
	const struct input *input = &plan->input;

	record_settings(plan);
	for (size_t i = 0; i < plan->variants.count; i++)
		record_run(plan, &plan->variants.items[i]);
	if (input->shrunk && input->tree.count)
		strings_add(&plan->result->notes, "The tree was shrunk to fit: %zu entries, %s.",
			    input->tree.count, size_format(input->size).text);
	else if (input->shrunk)
		strings_add(&plan->result->notes, "The size was shrunk to fit: %s a worker.",
			    size_format(input->size).text);
}

static void print_line(FILE *stream, const char *name, char **text)
{
	fprintf(stream, "%-12s ", name);
	text_print(stream, *text);
	fputc('\n', stream);
	free(*text);
	*text = NULL;
}

static void print_target(const struct plan *plan, const struct target *target, FILE *stream)
{
	const char *kind = target_kind_names[target->kind];
	char *text = NULL;

	if (target->scratch && target_is_device(target))
		string_set(&text, "a scratch %s device of %s", kind,
			   size_format(target->size).text);
	else if (target->contents[0])
		string_set(&text, "%s (%s), whose contents would be erased%s: %s", target->path,
			   kind, plan->options->target.force ? "" : ", given --force",
			   target->contents);
	else
		string_set(&text, "%s (%s)%s", target->path, kind,
			   target->read_only ? ", only read" : "");
	print_line(stream, "Target", &text);
}

void plan_print(const struct plan *plan, FILE *stream)
{
	const struct result *result = plan->result;
	char *text = NULL;

	string_set(&text, "%s: %s", result->workload, result->input.description);
	print_line(stream, "Workload", &text);
	if (result->input.entries) {
		string_set(&text, "%" PRIu64 " entries, %s", result->input.entries,
			   size_format(result->input.bytes).text);
		print_line(stream, "Tree", &text);
	}
	for (size_t i = 0; i < plan->target_count; i++)
		print_target(plan, &plan->targets[i], stream);
	string_set(&text, "%s, %u samples each", pairs_get(&result->settings, "concurrency"),
		   plan->repeat);
	print_line(stream, "Concurrency", &text);
	for (size_t i = 0; i < result->nr_runs && result->runs[i].variant.count; i++) {
		pairs_join(&text, &result->runs[i].variant);
		print_line(stream, "Variant", &text);
	}
	fputs("This was a dry run: nothing was written.\n", stream);
}
