// SPDX-License-Identifier: GPL-2.0
#include "bench/run/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/run/progress.h"
#include "bench/system/stop.h"
#include "bench/workload/dd.h"
#include "bench/workload/raw_test.h"
#include "bench/workload/region.h"
#include "lib/units.h"

#define RAW_ROUNDS 3
#define SMALL_BLOCK (4 * KIB)
#define SMALL_IO_BYTES (16 * MIB)
#define DEEP_QUEUE 32
#define DD_ROWS 6
#define DD_FILE_NAME "file"
/* The longest that a row of the default size should take on a slow device. */
#define DD_SECONDS 3

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double survey_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static const char *why_no_raw(const struct target *target)
{
	if (target->read_only)
		return "measuring the device would write to it";
	if (target_is_device(target))
		return NULL;
	return target->scratch ? target->fallback.message : "the target is not a block device";
}

/* An earlier variant whose device is the same, with the same settings. */
static const struct variant *find_twin(const struct plan *plan, const struct variant *variant)
{
	for (const struct variant *other = plan->variants.items; other < variant; other++) {
		bool same = other->target == variant->target;

		for (size_t i = 0; i < variant->overrides.count; i++)
			if (override_is_mdram(variant->overrides.items[i].key) &&
			    variant->overrides.items[i].value != other->overrides.items[i].value)
				same = false;
		if (same)
			return other;
	}
	return NULL;
}

static bool wants_dd(const struct plan *plan, const struct variant *variant)
{
	return plan->workload->compares_dd &&
	       (!plan->workload->phases || variant == plan->variants.items);
}

unsigned int survey_steps(const struct plan *plan)
{
	unsigned int steps = 0;

	for (size_t i = 0; i < plan->variants.count; i++) {
		const struct variant *variant = &plan->variants.items[i];

		if (!why_no_raw(variant->target) && !find_twin(plan, variant))
			steps += RAW_ROUNDS;
		if (wants_dd(plan, variant))
			steps += DD_ROWS;
	}
	return steps;
}

static int take_raw(const struct plan *plan, const struct variant *variant, struct job job,
		    uint64_t size, struct sample *sample, struct error *err)
{
	const struct input input = { .size = size - size % job.params->block_size };
	struct sample_order order = plan_order(plan, variant, job.workers);

	order.job = job;
	order.job.input = &input;
	return sample_take(&order, sample, err) ? error_prefix(err, "raw test") : 0;
}

/* One sample of the raw test, with @bytes divided between the workers. */
static int measure_bandwidth(const struct plan *plan, const struct variant *variant,
			     unsigned int workers, uint64_t bytes, struct sample *sample,
			     struct error *err)
{
	struct params params = {
		.engine = plan->raw_engine,
		.block_size = MIB,
		.duration_ns = amount(&variant->params, 0, NS_PER_S / 4, NS_PER_S / 16),
	};
	const struct job job = { .workload = raw_test_for(plan->workload, &variant->params),
				 .params = &params,
				 .workers = workers };

	/* Several blocks for each worker, so that the buffers of many stay small. */
	while (params.block_size > SMALL_BLOCK && params.block_size * 4 > bytes / workers)
		params.block_size /= 2;
	return take_raw(plan, variant, job, bytes / workers, sample, err);
}

static int measure_levels(const struct plan *plan, const struct variant *variant, uint64_t bytes,
			  struct raw *raw, struct error *err)
{
	struct sample samples[MAX_LEVELS][RAW_ROUNDS] = { 0 };
	const struct levels *levels = &plan->levels;
	int result = 0;

	for (int round = 0; round < RAW_ROUNDS && !result; round++) {
		progress_step("raw device");
		for (size_t i = 0; i < levels->count && !result; i++)
			result = measure_bandwidth(plan, variant, levels->values[i], bytes,
						   &samples[i][round], err);
	}
	for (size_t i = 0; i < levels->count; i++) {
		const struct level level = { .concurrency = levels->values[i],
					     .samples = samples[i],
					     .nr_samples = RAW_ROUNDS };

		if (!result)
			*ARRAY_APPEND(raw->levels, raw->nr_levels) = raw_test_rates(&level);
		for (int round = 0; round < RAW_ROUNDS; round++)
			sample_release(&samples[i][round]);
	}
	return result;
}

static int measure_small_writes(const struct plan *plan, const struct variant *variant,
				uint64_t bytes, unsigned int depth, struct raw *raw,
				struct error *err)
{
	const struct params params = {
		.engine = plan->raw_engine,
		.pattern = PATTERN_RANDWRITE,
		.block_size = MAX(SMALL_BLOCK, variant->target->sector_size),
		.depth = depth,
		.duration_ns = amount(&variant->params, 0, NS_PER_S / 10, NS_PER_S / 20),
	};
	const struct job job = { .workload = &raw_workload, .params = &params, .workers = 1 };
	struct sample sample;
	int result = take_raw(plan, variant, job, MIN(bytes, SMALL_IO_BYTES), &sample, err);

	if (!result && depth == 1)
		raw->latency = sample.latency;
	else if (!result)
		raw->ios_per_s = (double)sample.ops / sample.seconds;
	sample_release(&sample);
	return result;
}

static void copy_raw(struct run *run, const struct run *twin)
{
	if (twin->raw_unavailable)
		string_set(&run->raw_unavailable, "%s", twin->raw_unavailable);
	run->raw.ios_per_s = twin->raw.ios_per_s;
	run->raw.latency = twin->raw.latency;
	for (size_t i = 0; i < twin->raw.nr_levels; i++)
		*ARRAY_APPEND(run->raw.levels, run->raw.nr_levels) = twin->raw.levels[i];
}

int survey_raw(struct plan *plan, const struct variant *variant, struct error *err)
{
	const struct variant *twin = find_twin(plan, variant);
	const char *why = why_no_raw(variant->target);
	struct run *run = plan_run(plan, variant);
	uint64_t bytes = amount(&variant->params, 0, 256 * MIB, 32 * MIB);
	struct room room;

	if (twin) {
		copy_raw(run, plan_run(plan, twin));
		return 0;
	}
	if (!why) {
		if (plan_switch(plan, variant, err) || target_reset(variant->target, NULL, err) ||
		    target_room(variant->target, 0, &room, err))
			return -1;
		bytes = MIN(bytes, room.bytes);
		if (bytes / plan_top_level(plan) < SMALL_BLOCK)
			why = "the device is too small for so many workers";
	}
	if (why) {
		string_set(&run->raw_unavailable, "%s", why);
		return 0;
	}
	if (measure_levels(plan, variant, bytes, &run->raw, err) ||
	    measure_small_writes(plan, variant, bytes, 1, &run->raw, err))
		return -1;
	return measure_small_writes(plan, variant, bytes, DEEP_QUEUE, &run->raw, err);
}

/* Lowers the count to what fits, and one that the user did not give to what is quick enough. */
static int limit_dd(const struct plan *plan, const struct variant *variant, struct dd_task *task,
		    struct error *err)
{
	struct run *run = plan_run(plan, variant);
	const struct raw *raw = &run->raw;
	uint64_t count = task->count;
	struct room room;

	if (target_reset(variant->target, &variant->fs, err) ||
	    target_room(variant->target, 0, &room, err))
		return -1;
	task->count = MIN(count, room.bytes / task->block_size);
	if (!variant->params.size && raw->nr_levels) {
		double each = MAX((double)task->block_size / raw->levels[0].write_bytes_per_s,
				  raw->latency.p50);

		task->count = MIN(task->count, (uint64_t)(DD_SECONDS / each) + 1);
	}
	if (task->count && task->count < count)
		strings_add(&run->notes,
			    "dd was shrunk to %s, to suit the target's size and speed.",
			    size_format(task->count * task->block_size).text);
	return 0;
}

/*
 * Each writer starts from an emptied target. The first to fill the page cache also pays for memory
 * that has lain unused, so mdbench's buffered write is made twice, and the second counts.
 */
static int run_dd_row(const struct variant *variant, const struct dd_task *task, struct dd_row *row,
		      struct error *err)
{
	struct target *target = variant->target;
	int result = 0;

	for (int own = task->mode == DD_BUFFERED ? 2 : 1; own >= 0 && !result; own--) {
		struct override_undo undo = { 0 };

		if (target_reset(target, task->dir ? &variant->fs : NULL, err) ||
		    overrides_apply(&variant->overrides, target, &undo, err) ||
		    (own ? dd_run_own : dd_run_real)(task, row, err) || stop_check(err))
			result = -1;
		if (overrides_restore(&undo, result ? NULL : err))
			result = -1;
	}
	/* That is how direct I/O is refused: for its alignment, or by the filesystem. */
	if (result && task->mode == DD_DIRECT && err->code == EINVAL) {
		string_set(&row->unavailable, "%s", err->message);
		return 0;
	}
	return result;
}

int survey_dd(struct plan *plan, const struct variant *variant, struct error *err)
{
	const struct target *target = variant->target;
	struct dd_task task = dd_task(&variant->params);
	struct run *run = plan_run(plan, variant);
	/* Beside other work, dd is only a comparison, and its failure ends nothing. */
	bool is_main_job = !plan->workload->phases;

	if (!wants_dd(plan, variant))
		return 0;
	if (plan_switch(plan, variant, err) || limit_dd(plan, variant, &task, err))
		return -1;
	if (!task.count && is_main_job)
		return error_set(err, ENOSPC, "%s: not enough space for one block of %s for dd",
				 target->path, size_format(task.block_size).text);
	if (!task.count)
		strings_add(&run->notes, "dd was left out, as one block of %s does not fit.",
			    size_format(task.block_size).text);
	for (int i = 0; i < DD_ROWS && task.count; i++) {
		struct dd_row row = { .destination = i / 3, .mode = i % 3 };
		bool to_file = row.destination == DD_FILE;
		int result;

		progress_step("dd");
		if (!to_file && !target_is_device(target))
			continue;
		task.mode = row.mode;
		task.dir = to_file ? target->dir : NULL;
		task.name = to_file ? DD_FILE_NAME : target->path;
		dd_describe(&task, &row);
		result = stop_check(err) ? -1 : run_dd_row(variant, &task, &row, err);
		if (result)
			string_set(&row.unavailable, "%s", err->message);
		*ARRAY_APPEND(run->dd, run->nr_dd) = row;
		if (result && (is_main_job || stop_check(NULL)))
			return -1;
	}
	return 0;
}
