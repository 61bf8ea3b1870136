// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/plan.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench/plan/fit.h"
#include "bench/system/stop.h"
#include "bench/workload/raw.h"
#include "bench/workload/region.h"
#include "lib/filesystem.h"
#include "lib/units.h"

static void choose_amounts(struct plan *plan)
{
	const struct options *options = plan->options;
	const struct environment *environment = &plan->result->environment;
	unsigned int cpus = MIN(MAX(environment->allowed_cpus, 1), MAX_CONCURRENCY);

	plan->levels = options->levels;
	if (!plan->levels.count)
		plan->levels = (struct levels){ { cpus }, 1 };
	if (environment->cpu_quota > 0)
		cpus = MIN(cpus, (unsigned int)ceil(environment->cpu_quota));
	if (plan->levels.count == 1 && !options->no_sweep)
		levels_sweep(plan->levels.values[0], cpus, &plan->levels);
	plan->repeat =
		amount(&options->params, options->repeat, plan->workload->long_samples ? 3 : 5, 3);
}

static void choose_engines(struct plan *plan)
{
	unsigned int entries = MAX(plan->options->params.depth, ENGINE_UNPACK_ENTRIES);
	struct error why;

	plan->raw_engine = ENGINE_URING;
	if (!engine_check_uring(plan_top_level(plan), entries, &why))
		return;
	plan->raw_engine = ENGINE_SYNC;
	for (size_t i = 0; i < plan->variants.count; i++) {
		struct params *params = &plan->variants.items[i].params;

		if (params->engine != ENGINE_URING)
			continue;
		params->engine = ENGINE_SYNC;
		strings_add(&plan->result->notes,
			    "Ran on plain calls (sync), as io_uring is unavailable: %s.",
			    why.message);
	}
}

const struct params *plan_input_params(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (!pattern_is_random(plan->variants.items[i].params.pattern))
			return &plan->variants.items[i].params;
	return &plan->variants.items[0].params;
}

static bool only_reads(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (pattern_writes(plan->variants.items[i].params.pattern))
			return false;
	return plan->workload->takes & TAKES_VOLUME;
}

static const char *first_mdram_override(const struct variant *variant)
{
	for (size_t i = 0; i < variant->overrides.count; i++)
		if (override_is_mdram(variant->overrides.items[i].key))
			return variant->overrides.items[i].key;
	return NULL;
}

static int open_target(struct plan *plan, struct variant *variant, struct error *err)
{
	struct target_request request = plan->options->target;

	for (const struct variant *other = plan->variants.items; other < variant; other++) {
		if (other->device == variant->device) {
			variant->target = other->target;
			return 0;
		}
	}
	request.device = variant->device;
	request.needs_filesystem = !(plan->workload->takes & TAKES_VOLUME);
	request.only_reads = only_reads(plan);
	request.changes_settings = first_mdram_override(variant);
	request.scratch_bytes = request.scratch_bytes ? roundup(request.scratch_bytes, 4 * KIB)
						      : fit_scratch_size(plan);
	variant->target = &plan->targets[plan->target_count++];
	return target_open(variant->target, &request, err);
}

static int check_filesystem(const struct plan *plan, const struct variant *variant,
			    struct error *err)
{
	const struct fs_spec *fs = &variant->fs;

	if (target_is_device(variant->target))
		return filesystem_check(fs->type, fs->mkfs_options, err);
	if (plan->options->fs.type || pairs_get(&variant->labels, "fs") || fs->mkfs_options ||
	    fs->mount_options)
		return error_set(err, EPERM, "no filesystem can be made: %s",
				 variant->target->fallback.message);
	return 0;
}

/* Trying the overrides finds a refused value now, and not after half the samples. */
static int check_variant(const struct plan *plan, const struct variant *variant, struct error *err)
{
	const struct target *target = variant->target;
	struct override_undo undo = { 0 };
	int result;

	if (!(plan->workload->takes & TAKES_VOLUME)) {
		if (check_filesystem(plan, variant, err))
			return error_prefix(err, "%s", target_name(target));
	} else if (!variant->params.buffered &&
		   region_check_alignment(target_name(target), raw_block_size(&variant->params),
					  target->sector_size, err)) {
		return error_hint(err, "change --block-size, or use --buffered");
	}
	if (first_mdram_override(variant) && !target->is_mdram)
		return error_set(err, ENODEV, "%s: %s is not an mdram device%s",
				 first_mdram_override(variant), target_name(target),
				 target->scratch ? "; load the module" : "");
	if (plan->options->target.dry_run)
		return 0;
	result = overrides_apply(&variant->overrides, target, &undo, err);
	plan_run(plan, variant)->dirty_threshold_bytes = probe_dirty_threshold();
	return overrides_restore(&undo, result ? NULL : err) ? -1 : result;
}

static int prepare(struct plan *plan, struct error *err)
{
	struct variant *first = plan->variants.items, *end = first + plan->variants.count;

	plan->targets = calloc(plan->variants.count, sizeof(*plan->targets));
	if (!plan->targets)
		return error_errno(err, "cannot plan the run");
	if (plan->workload->load(&plan->input, plan_input_params(plan), err))
		return -1;
	for (struct variant *variant = first; variant < end; variant++)
		if (open_target(plan, variant, err) || check_variant(plan, variant, err))
			return -1;
	if (fit_input(plan, err))
		return -1;
	plan->workload->describe(&plan->input, plan_input_params(plan), plan->result);
	return stop_check(err);
}

int plan_open(struct plan *plan, struct error *err)
{
	struct result *result = plan->result;
	int status;

	choose_amounts(plan);
	choose_engines(plan);
	plan->input = (struct input){ .most_workers = plan_top_level(plan), .archive_fd = -1 };
	while (result->nr_runs < plan->variants.count)
		(void)ARRAY_APPEND(result->runs, result->nr_runs);
	status = prepare(plan, err);
	plan_record(plan);
	return status;
}

int plan_close(struct plan *plan, struct error *err)
{
	int result = 0;

	while (plan->target_count)
		if (target_close(&plan->targets[--plan->target_count], err))
			result = -1;
	free(plan->targets);
	input_release(&plan->input);
	return result;
}

int plan_switch(struct plan *plan, const struct variant *variant, struct error *err)
{
	struct target *before = plan->latest ? plan->latest->target : NULL;

	plan->latest = variant;
	return before && before != variant->target ? target_let_go(before, err) : 0;
}

struct sample_order plan_order(const struct plan *plan, const struct variant *variant,
			       unsigned int workers)
{
	return (struct sample_order){
		.job = { .workload = plan->workload,
			 .params = &variant->params,
			 .input = &plan->input,
			 .workers = workers },
		.target = variant->target,
		.fs = &variant->fs,
		.overrides = &variant->overrides,
		.notes = &plan_run(plan, variant)->notes,
	};
}
