// SPDX-License-Identifier: GPL-2.0
#include "bench/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench/engine/tar.h"
#include "bench/system/stop.h"
#include "bench/workload/dd.h"
#include "bench/workload/raw.h"
#include "bench/workload/region.h"
#include "lib/filesystem.h"
#include "lib/units.h"

#define MIN_SCRATCH_BYTES GIB
#define COMMAND_SCRATCH_BYTES (4 * GIB)
/* ext4 makes an inode for each 16 KiB. */
#define SCRATCH_BYTES_PER_INODE (20 * KIB)
/* ext4 starts write-back early once half of its free space is spoken for. */
#define SCRATCH_SLACK 3
#define SHRINK_MARGIN 0.95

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

/* One material serves every variant. It is cut for the largest blocks, which sequential I/O has. */
static const struct params *material_params(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (!pattern_is_random(plan->variants.items[i].params.pattern))
			return &plan->variants.items[i].params;
	return &plan->variants.items[0].params;
}

static struct room worker_need(const struct plan *plan)
{
	if (!plan->workload->need)
		return (struct room){ 0, 1 };
	return plan->workload->need(&plan->material, material_params(plan));
}

/* It is sparse, so being generous costs only the filesystem's tables. */
static uint64_t scratch_size(const struct plan *plan)
{
	const struct params *params = &plan->options->params;
	struct room need = worker_need(plan);
	struct dd_task dd = dd_task(params);
	double budget = (double)target_memory_budget(), workers = plan_top_level(plan);
	double fitting = MIN(workers, budget / (double)MAX(need.bytes, 1));
	double size = fitting * MAX(SCRATCH_SLACK * (double)need.bytes,
				    (double)(need.inodes + 1) * SCRATCH_BYTES_PER_INODE);

	if (plan->workload->compares_dd)
		size = MAX(size, SCRATCH_SLACK * MIN((double)(dd.block_size * dd.count), budget));
	if (params->command)
		size = MAX(2 * size, MIN(COMMAND_SCRATCH_BYTES, budget));
	return roundup((uint64_t)MAX(size, MIN_SCRATCH_BYTES), 64 * MIB);
}

static bool only_reads(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (pattern_writes(plan->variants.items[i].params.pattern))
			return false;
	return plan->workload->takes & TAKES_VOLUME;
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
	request.scratch_bytes = request.scratch_bytes ? roundup(request.scratch_bytes, 4 * KIB)
						      : scratch_size(plan);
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

/* Trying the knobs finds a refused value now, and not after half the samples. */
static int check_variant(const struct plan *plan, const struct variant *variant, struct error *err)
{
	const struct target *target = variant->target;
	struct knob_undo undo = { 0 };
	int result;

	if (!(plan->workload->takes & TAKES_VOLUME)) {
		if (check_filesystem(plan, variant, err))
			return -1;
	} else if (!variant->params.buffered &&
		   region_check_alignment(target->path, raw_block_size(&variant->params),
					  target->sector_size, err)) {
		return error_hint(err, "change --block-size, or use --buffered");
	}
	if (plan->options->target.dry_run)
		return 0;
	result = knobs_apply(&variant->knobs, target, &undo, err);
	plan_run(plan, variant)->dirty_threshold_bytes = probe_dirty_threshold();
	return knobs_restore(&undo, result ? NULL : err) ? -1 : result;
}

static int refuse_room(const struct plan *plan, const struct target *target, struct room room,
		       struct error *err)
{
	struct room need = worker_need(plan);
	unsigned int workers = plan_top_level(plan);

	if (target->read_only)
		return error_set(
			err, ENOSPC,
			"%s: too small to read %u x %s: it holds %s; lower --size or --block-size",
			target->path, workers, size_format(need.bytes).text,
			size_format(room.bytes).text);
	if (need.bytes > room.bytes / workers)
		error_format(err, ENOSPC,
			     "%s: not enough space: %u x %s is needed, and %s is free%s",
			     target->path, workers, size_format(need.bytes).text,
			     size_format(room.bytes).text, target->in_memory ? " in memory" : "");
	else
		error_format(err, ENOSPC,
			     "%s: not enough inodes: %u x %" PRIu64 " are needed, and %" PRIu64
			     " are free",
			     target->path, workers, need.inodes + 1, room.inodes);
	return error_hint(err, "lower --concurrency or the amounts, or use a larger target");
}

/* Shrinks the material, if it may, until all workers fit the target as it is now. */
static int fit(struct plan *plan, const struct target *target, struct error *err)
{
	double workers = plan_top_level(plan);
	struct room room;

	if (target_room(target, &room, err))
		return -1;
	for (;;) {
		struct room need = worker_need(plan);
		double factor = MIN((double)room.bytes / workers / (double)MAX(need.bytes, 1),
				    (double)room.inodes / workers / (double)(need.inodes + 1));
		int status = 1;

		if (factor >= 1)
			return 0;
		if (plan->workload->shrink)
			status = plan->workload->shrink(&plan->material, material_params(plan),
							factor * SHRINK_MARGIN, err);
		if (status)
			return status < 0 ? -1 : refuse_room(plan, target, room, err);
	}
}

/* What cannot fit a device at all is refused before the first write, which is in the second loop. */
static int fit_everywhere(struct plan *plan, struct error *err)
{
	bool raw = plan->workload->takes & TAKES_VOLUME;

	for (size_t i = 0; i < plan->target_count; i++)
		if (fit(plan, &plan->targets[i], err))
			return -1;
	for (size_t i = 0; i < plan->variants.count && !plan->options->target.dry_run; i++) {
		const struct variant *variant = &plan->variants.items[i];

		if (stop_check(err) || plan_switch(plan, variant, err) ||
		    target_reset(variant->target, raw ? NULL : &variant->fs, err) ||
		    fit(plan, variant->target, err))
			return -1;
	}
	return 0;
}

static int pack_for_tar(struct plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan->variants.count; i++) {
		if (plan->variants.items[i].params.engine == ENGINE_TAR) {
			plan->material.archive_fd = tar_pack(&plan->material.tree, err);
			return plan->material.archive_fd < 0 ? -1 : 0;
		}
	}
	return 0;
}

static int prepare(struct plan *plan, struct error *err)
{
	struct variant *first = plan->variants.items, *end = first + plan->variants.count;

	plan->targets = calloc(plan->variants.count, sizeof(*plan->targets));
	if (!plan->targets)
		return error_errno(err, "cannot plan the run");
	if (plan->workload->load(&plan->material, material_params(plan), err))
		return -1;
	for (struct variant *variant = first; variant < end; variant++)
		if (open_target(plan, variant, err) || check_variant(plan, variant, err))
			return -1;
	if (fit_everywhere(plan, err) || pack_for_tar(plan, err))
		return -1;
	plan->workload->describe(&plan->material, material_params(plan), plan->result);
	return 0;
}

int plan_open(struct plan *plan, struct error *err)
{
	struct result *result = plan->result;
	int status;

	choose_amounts(plan);
	choose_engines(plan);
	plan->material =
		(struct material){ .most_workers = plan_top_level(plan), .archive_fd = -1 };
	while (result->nr_runs < plan->variants.count)
		(void)RESULT_APPEND(result->runs, result->nr_runs);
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
	material_release(&plan->material);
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
			 .material = &plan->material,
			 .workers = workers },
		.target = variant->target,
		.fs = &variant->fs,
		.knobs = &variant->knobs,
		.notes = &plan_run(plan, variant)->notes,
	};
}
