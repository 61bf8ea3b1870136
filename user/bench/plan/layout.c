// SPDX-License-Identifier: GPL-2.0
/* The part of the plan that needs no open target. */
#include "bench/plan/steps.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "bench/plan/check.h"
#include "bench/target/backing.h"
#include "bench/workload/dd.h"
#include "lib/base/units.h"

#define MIN_SCRATCH_BYTES GIB
#define UNKNOWN_NEED_SCRATCH_BYTES (4 * GIB)
/* ext4 makes an inode for each 16 KiB. */
#define SCRATCH_BYTES_PER_INODE (20 * KIB)
/* ext4 starts write-back early once half of its free space is spoken for. */
#define SCRATCH_SLACK 3
/* No machine extracts either amount too fast to time. */
#define AMPLE_ENTRIES 65536.0
#define AMPLE_BYTES (1.0 * GIB)
/* Of the timelines: in one sample, and in a whole result, which must remain small enough to load. */
#define LEAST_POINTS 16
#define ALL_POINTS 262144

static void choose_amounts(struct plan *plan, const struct environment *environment)
{
	const struct request *request = plan->request;
	unsigned int cpus = MIN(MAX(environment->allowed_cpus, 1), MAX_CONCURRENCY);
	size_t points;

	plan->levels = request->levels;
	if (!plan->levels.count)
		plan->levels = (struct levels){ { cpus }, 1 };
	if (environment->cpu_quota > 0)
		cpus = MIN(cpus, (unsigned int)ceil(environment->cpu_quota));
	if (plan->levels.count == 1 && !request->no_sweep)
		levels_sweep(plan->levels.values[0], cpus, &plan->levels);
	plan->repeat =
		amount(&request->params, request->repeat, plan->workload->long_samples ? 3 : 5, 3);
	points = ALL_POINTS / (plan->repeat * plan->levels.count * plan->variants.count);
	plan->input.most_points = MIN(MAX(points - points % 2, LEAST_POINTS), MAX_TIMELINE_POINTS);
	plan->input.most_workers = plan_top_level(plan);
}

static int choose_engines(struct plan *plan, struct error *err)
{
	const struct params *first = &plan->variants.items->params;
	unsigned int entries = ENGINE_UNPACK_ENTRIES;
	struct error why;

	for (size_t i = 0; i < plan->variants.count; i++)
		entries = MAX(entries, plan->variants.items[i].params.depth);
	plan->raw_engine = ENGINE_URING;
	if (!engine_check_uring(plan_top_level(plan), entries, &why))
		return 0;
	if (first->poll || first->several_depths)
		return error_set(err, ENOTSUP, "%s needs io_uring, which is unavailable: %s",
				 first->poll ? "--poll" : "a sweep of the depth", why.message);
	plan->raw_engine = ENGINE_SYNC;
	for (size_t i = 0; i < plan->variants.count; i++) {
		struct params *params = &plan->variants.items[i].params;

		if (params->engine != ENGINE_URING)
			continue;
		params->engine = ENGINE_SYNC;
		strings_add(&plan->notes,
			    "Ran on plain calls (sync), as io_uring is unavailable: %s.",
			    why.message);
	}
	return 0;
}

static void choose_most_copies(struct plan *plan)
{
	struct room need = plan_worker_need(plan);

	plan->most_copies = plan_least_copies(plan);
	if (plan->input.may_repeat && !plan->request->params.copies)
		plan->most_copies =
			(unsigned int)ceil(MIN(AMPLE_ENTRIES / (double)(need.inodes + 1),
					       AMPLE_BYTES / (double)need.bytes));
}

/* Of the workers' inputs, with their copies, as many as the memory can hold. */
static double fitting_inputs(const struct plan *plan)
{
	double copies = (double)plan->most_copies / plan_least_copies(plan);

	return MIN(plan_top_level(plan) * copies,
		   (double)backing_budget(0) / (double)MAX(plan_worker_need(plan).bytes, 1));
}

/* It is sparse, so being generous costs only the filesystem's tables. */
static uint64_t scratch_size(const struct plan *plan)
{
	struct room need = plan_worker_need(plan);
	struct dd_task dd = dd_task(plan_input_params(plan));
	double budget = (double)backing_budget(0);
	double size =
		fitting_inputs(plan) * MAX(SCRATCH_SLACK * (double)need.bytes,
					   (double)(need.inodes + 1) * SCRATCH_BYTES_PER_INODE);

	if (plan->workload->compares_dd)
		size = MAX(size, SCRATCH_SLACK * MIN((double)(dd.block_size * dd.count), budget));
	if (plan->workload->unknown_need)
		size = MAX(2 * size, MIN(UNKNOWN_NEED_SCRATCH_BYTES, budget));
	return roundup((uint64_t)MAX(size, MIN_SCRATCH_BYTES), 64 * MIB);
}

static bool only_reads(const struct plan *plan)
{
	if (!plan->workload->only_reads)
		return false;
	for (size_t i = 0; i < plan->variants.count; i++)
		if (!plan->workload->only_reads(&plan->variants.items[i].params))
			return false;
	return true;
}

static void request_targets(struct plan *plan)
{
	uint64_t asked = plan->request->target.scratch_bytes;
	uint64_t size = asked ? roundup(asked, 4 * KIB) : scratch_size(plan);
	uint64_t own_files = plan_worker_need(plan).inodes + plan->input.lone_pages;
	double files = asked ? 0 : fitting_inputs(plan) * (double)own_files;

	for (size_t i = 0; i < plan->variants.count; i++) {
		struct variant *variant = &plan->variants.items[i];

		variant->target.scratch_bytes = size;
		variant->target.scratch_files = (uint64_t)files;
		variant->target.needs_filesystem = plan_fs(plan, variant);
		variant->target.only_reads = only_reads(plan);
		variant->target.changes_settings = overrides_first_mdram(&variant->overrides);
	}
}

int plan_lay_out(struct plan *plan, const struct environment *environment, struct error *err)
{
	choose_amounts(plan, environment);
	plan_note_block_sizes(plan);
	if (choose_engines(plan, err) ||
	    plan->workload->load(&plan->input, plan_input_params(plan), err))
		return -1;
	choose_most_copies(plan);
	request_targets(plan);
	return 0;
}
