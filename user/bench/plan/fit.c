// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/fit.h"

#include <inttypes.h>
#include <sys/param.h>

#include "bench/engine/tar.h"
#include "bench/system/memory.h"
#include "bench/system/stop.h"
#include "bench/workload/dd.h"
#include "lib/units.h"

#define MIN_SCRATCH_BYTES GIB
#define COMMAND_SCRATCH_BYTES (4 * GIB)
/* ext4 makes an inode for each 16 KiB. */
#define SCRATCH_BYTES_PER_INODE (20 * KIB)
/* ext4 starts write-back early once half of its free space is spoken for. */
#define SCRATCH_SLACK 3
#define SHRINK_MARGIN 0.95

/* Its stacks, its ring, and the buffer with which the raw figures are measured. */
#define WORKER_BYTES (384 * KIB)
/* A header, an extended header and its text, and padding. */
#define TAR_BYTES_PER_ENTRY (2 * KIB)
/* A sample, and its copy in a JSON document. */
#define SAMPLE_BYTES (16 * KIB)
#define MEMORY_SHARE 0.9

static struct room worker_need(const struct plan *plan)
{
	if (!plan->workload->need)
		return (struct room){ 0, 1 };
	return plan->workload->need(&plan->input, plan_input_params(plan));
}

static bool uses_tar(const struct plan *plan)
{
	for (size_t i = 0; i < plan->variants.count; i++)
		if (plan->variants.items[i].params.engine == ENGINE_TAR)
			return true;
	return false;
}

/* The memory that mdbench itself has yet to take, by what the user can do about it. */
struct memory_need {
	uint64_t input, workers, results;
};

static struct memory_need memory_need(const struct plan *plan)
{
	const struct workload *workload = plan->workload;
	const struct input *input = &plan->input;
	const struct tree *tree = &input->tree;
	struct memory_need need = { .input = input_unfilled_bytes(input) };
	uint64_t buffers = 0;

	if (uses_tar(plan))
		need.input += tree->bytes + tree->path_bytes + tree->count * TAR_BYTES_PER_ENTRY;
	for (size_t i = 0; i < plan->variants.count && workload->worker_memory; i++) {
		uint64_t own = workload->worker_memory(input, &plan->variants.items[i].params);

		buffers = MAX(buffers, own);
	}
	need.workers = plan_top_level(plan) * (WORKER_BYTES + buffers);
	if (workload->compares_dd)
		need.workers += dd_task(&plan->options->params).block_size;
	need.results = SAMPLE_BYTES * plan->repeat * plan->levels.count * plan->variants.count;
	return need;
}

static uint64_t promised_memory(const struct plan *plan)
{
	struct memory_need need = memory_need(plan);

	return need.input + need.workers + need.results;
}

static int check_memory(const struct plan *plan, struct error *err)
{
	uint64_t spare = (uint64_t)((double)memory_available() * MEMORY_SHARE);
	struct memory_need need = memory_need(plan);
	const char *most = "the input; lower --size or --count";

	if (promised_memory(plan) <= spare)
		return 0;
	if (need.results > MAX(need.input, need.workers))
		most = "the samples; lower --repeat";
	else if (need.workers > need.input)
		most = "the workers' buffers; lower --concurrency, --block-size or --depth";
	else if (uses_tar(plan))
		most = "the tree and the tar engine's copy of it; use a smaller tree or another --engine";
	return error_set(err, ENOMEM,
			 "not enough memory: %s is needed, and %s can be spared. Most is for %s",
			 size_format(promised_memory(plan)).text, size_format(spare).text, most);
}

/* It is sparse, so being generous costs only the filesystem's tables. */
uint64_t fit_scratch_size(const struct plan *plan)
{
	const struct params *params = &plan->options->params;
	struct room need = worker_need(plan);
	struct dd_task dd = dd_task(params);
	double budget = (double)target_memory_budget(0), workers = plan_top_level(plan);
	double fitting = MIN(workers, budget / (double)MAX(need.bytes, 1));
	double size = fitting * MAX(SCRATCH_SLACK * (double)need.bytes,
				    (double)(need.inodes + 1) * SCRATCH_BYTES_PER_INODE);

	if (plan->workload->compares_dd)
		size = MAX(size, SCRATCH_SLACK * MIN((double)(dd.block_size * dd.count), budget));
	if (params->command)
		size = MAX(2 * size, MIN(COMMAND_SCRATCH_BYTES, budget));
	return roundup((uint64_t)MAX(size, MIN_SCRATCH_BYTES), 64 * MIB);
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
			target_name(target), workers, size_format(need.bytes).text,
			size_format(room.bytes).text);
	if (need.bytes > room.bytes / workers)
		error_format(err, ENOSPC,
			     "%s: not enough space: %u x %s is needed, and %s is free%s",
			     target_name(target), workers, size_format(need.bytes).text,
			     size_format(room.bytes).text, target->backing ? " in memory" : "");
	else
		error_format(err, ENOSPC,
			     "%s: not enough inodes: %u x %" PRIu64 " are needed, and %" PRIu64
			     " are free",
			     target_name(target), workers, need.inodes + 1, room.inodes);
	return error_hint(err, "lower --concurrency or the amounts, or use a larger target");
}

/* Shrinks the input, if it may, until all workers fit the @room of @target. */
static int fit(struct plan *plan, const struct target *target, struct room room, struct error *err)
{
	double workers = plan_top_level(plan);

	for (;;) {
		struct room need = worker_need(plan);
		double factor = MIN((double)room.bytes / workers / (double)MAX(need.bytes, 1),
				    (double)room.inodes / workers / (double)(need.inodes + 1));
		int status = 1;

		if (factor >= 1)
			return 0;
		if (plan->workload->shrink)
			status = plan->workload->shrink(&plan->input, plan_input_params(plan),
							factor * SHRINK_MARGIN, err);
		if (status)
			return status < 0 ? -1 : refuse_room(plan, target, room, err);
	}
}

static int fit_without_writing(struct plan *plan, struct error *err)
{
	struct room room;

	if (check_memory(plan, err))
		return error_prefix(err, "%s", target_name(plan->targets));
	for (size_t i = 0; i < plan->target_count; i++)
		if (target_room(&plan->targets[i], promised_memory(plan), &room, err) ||
		    fit(plan, &plan->targets[i], room, err))
			return -1;
	return 0;
}

static int reset_for(struct plan *plan, const struct variant *variant, struct error *err)
{
	bool raw = plan->workload->takes & TAKES_VOLUME;

	if (stop_check(err) || plan_switch(plan, variant, err))
		return -1;
	return target_reset(variant->target, raw ? NULL : &variant->fs, err);
}

/* One input serves all variants, so it does without whatever any of their filesystems lacks. */
static int fit_filesystems(struct plan *plan, struct error *err)
{
	struct input *input = &plan->input;
	struct variant *variants = plan->variants.items;
	struct room rooms[MAX_VARIANTS];
	size_t count = plan->variants.count;

	for (size_t i = 0; i < count; i++) {
		struct variant *variant = &variants[i];

		if (reset_for(plan, variant, err) ||
		    target_room(variant->target, promised_memory(plan), &rooms[i], err) ||
		    target_find_traits(variant->target, input->tree.count, &variant->traits, err))
			return -1;
		input->traits.lacks |= variant->traits.lacks;
		input->traits.block_size =
			MAX(input->traits.block_size, variant->traits.block_size);
	}
	if (input_adapt(input, err))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (fit(plan, variants[i].target, rooms[i], err))
			return -1;
	return check_memory(plan, err) ? error_prefix(err, "%s", target_name(plan->targets)) : 0;
}

static int fit_names(struct plan *plan, const struct variant *variant, struct error *err)
{
	struct input *input = &plan->input;
	char path[PATH_MAX];

	if (!(variant->traits.lacks & LACKS_ANY_NAME))
		return 0;
	sample_worker_dir(variant->target, &variant->params, 0, path);
	if (reset_for(plan, variant, err))
		return -1;
	if (adapt_names(&input->tree, path, &input->adaptation, err))
		return error_prefix(err, "%s", target_name(variant->target));
	return 0;
}

static void fit_caching(struct plan *plan, struct variant *variant)
{
	if (!(plan->workload->takes & TAKES_VOLUME) || variant->params.buffered ||
	    !(variant->traits.lacks & LACKS_DIRECT_IO))
		return;
	variant->params.buffered = true;
	strings_add(&plan->result->notes, "Ran buffered, as the filesystem has no direct I/O.");
}

int fit_input(struct plan *plan, struct error *err)
{
	struct input *input = &plan->input;

	if (fit_without_writing(plan, err))
		return -1;
	/* The fingerprint of an archive needs its data. */
	if (plan->options->target.dry_run)
		return input->tarball ? input_fill(input, err) : 0;
	if (fit_filesystems(plan, err) || input_fill(input, err))
		return -1;
	for (size_t i = 0; i < plan->variants.count; i++) {
		fit_caching(plan, &plan->variants.items[i]);
		if (fit_names(plan, &plan->variants.items[i], err))
			return -1;
	}
	if (!uses_tar(plan))
		return 0;
	input->archive_fd = tar_pack(&input->tree, err);
	return input->archive_fd < 0 ? -1 : 0;
}
