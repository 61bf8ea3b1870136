// SPDX-License-Identifier: GPL-2.0
/* What the device does without a filesystem, as the measure for the workload. */
#include "bench/run/measurements.h"

#include <sys/param.h>

#include "bench/analysis/stats/summary.h"
#include "bench/run/progress.h"
#include "bench/workload/raw.h"
#include "bench/workload/raw_test.h"
#include "lib/base/units.h"

#define RAW_ROUNDS 3
#define SMALL_BLOCK (4 * KIB)
#define SMALL_IO_BYTES (16 * MIB)
#define DEEP_QUEUE 32

static const char *why_no_raw(const struct target *target)
{
	if (target->read_only)
		return "measuring the device would write to it";
	if (target->kind->is_device)
		return NULL;
	return target->scratch ? target->fallback.message : "the target is not a block device";
}

/* An earlier variant whose device is the same, with the same settings. */
static const struct variant *find_twin(const struct runner *runner, const struct variant *variant)
{
	for (const struct variant *other = runner->plan->variants.items; other < variant; other++) {
		bool same = other->target_index == variant->target_index &&
			    other->own_disks == variant->own_disks;

		for (size_t i = 0; i < variant->overrides.count; i++)
			if (variant->overrides.items[i].is_mdram &&
			    variant->overrides.items[i].value != other->overrides.items[i].value)
				same = false;
		if (same)
			return other;
	}
	return NULL;
}

unsigned int raw_figures_steps(const struct runner *runner, const struct variant *variant)
{
	if (why_no_raw(runner_target(runner, variant)) || find_twin(runner, variant))
		return 0;
	return RAW_ROUNDS;
}

static int take_raw(const struct runner *runner, const struct variant *variant, struct job job,
		    uint64_t size, struct sample *sample, struct error *err)
{
	const struct input input = { .size = size - size % job.params->block_size };
	struct sample_order order = runner_order(runner, variant, job.workers);

	order.fs = NULL;
	order.job = job;
	order.job.input = &input;
	return sample_take(&order, sample, err) ? error_prefix(err, "raw test") : 0;
}

/* One sample of the raw test, with @bytes divided between the workers. */
static int measure_bandwidth(const struct runner *runner, const struct variant *variant,
			     unsigned int workers, uint64_t bytes, struct sample *sample,
			     struct error *err)
{
	struct params params = {
		.engine = runner->plan->raw_engine,
		.block_size = MIB,
		.duration_ns = amount(&variant->params, 0, NS_PER_S / 4, NS_PER_S / 16),
	};
	const struct workload *workload = runner->plan->workload;
	enum raw_passes passes =
		workload->raw_passes ? workload->raw_passes(&variant->params) : RAW_PASSES_FIRST;
	const struct job job = { .workload = &raw_tests[passes],
				 .params = &params,
				 .workers = workers };

	/* Several blocks for each worker, so that the buffers of many stay small. */
	while (params.block_size > SMALL_BLOCK && params.block_size * 4 > bytes / workers)
		params.block_size /= 2;
	return take_raw(runner, variant, job, bytes / workers, sample, err);
}

/* 0 for a pass that the test does not have. */
static struct raw_level median_rates(const struct level *level)
{
	return (struct raw_level){
		.concurrency = level->concurrency,
		.write_bytes_per_s = fmax(summarise_phase(level, "write").payload_bytes_per_s, 0),
		.read_bytes_per_s = fmax(summarise_phase(level, "read").payload_bytes_per_s, 0),
		.overwrite_bytes_per_s =
			fmax(summarise_phase(level, "overwrite").payload_bytes_per_s, 0),
		.write_ios_per_s = fmax(summarise_phase(level, "randwrite").ops_per_s, 0),
		.read_ios_per_s = fmax(summarise_phase(level, "randread").ops_per_s, 0),
	};
}

static int measure_levels(const struct runner *runner, const struct variant *variant,
			  uint64_t bytes, struct raw *raw, struct error *err)
{
	struct sample samples[MAX_LEVELS][RAW_ROUNDS] = { 0 };
	const struct levels *levels = &runner->plan->levels;
	int result = 0;

	for (int round = 0; round < RAW_ROUNDS && !result; round++) {
		progress_step("raw device");
		for (size_t i = 0; i < levels->count && !result; i++)
			result = measure_bandwidth(runner, variant, levels->values[i], bytes,
						   &samples[i][round], err);
	}
	for (size_t i = 0; i < levels->count; i++) {
		const struct level level = { .concurrency = levels->values[i],
					     .samples = samples[i],
					     .nr_samples = RAW_ROUNDS };

		if (!result)
			*ARRAY_APPEND(raw->levels, raw->nr_levels) = median_rates(&level);
		for (int round = 0; round < RAW_ROUNDS; round++)
			sample_release(&samples[i][round]);
	}
	return result;
}

static int measure_small_writes(const struct runner *runner, const struct variant *variant,
				uint64_t bytes, unsigned int depth, struct raw *raw,
				struct error *err)
{
	const struct params params = {
		.engine = runner->plan->raw_engine,
		.pattern = PATTERN_RANDWRITE,
		.block_size = MAX(SMALL_BLOCK, runner_target(runner, variant)->sector_size),
		.depth = depth,
		.duration_ns = amount(&variant->params, 0, NS_PER_S / 10, NS_PER_S / 20),
	};
	const struct job job = { .workload = &raw_workload, .params = &params, .workers = 1 };
	struct sample sample;
	int result = take_raw(runner, variant, job, MIN(bytes, SMALL_IO_BYTES), &sample, err);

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

int raw_figures_measure(struct runner *runner, const struct variant *variant, struct error *err)
{
	const struct variant *twin = find_twin(runner, variant);
	const char *why = why_no_raw(runner_target(runner, variant));
	struct run *run = runner_run_of(runner, variant);
	uint64_t bytes = amount(&variant->params, 0, 256 * MIB, 32 * MIB);
	struct room room;

	if (twin) {
		copy_raw(run, runner_run_of(runner, twin));
		return 0;
	}
	if (!why) {
		if (runner_hold(runner, variant, err) ||
		    target_reset(runner_target(runner, variant), NULL, err) ||
		    target_room(runner_target(runner, variant), 0, &room, err))
			return -1;
		bytes = MIN(bytes, room.bytes);
		if (bytes / plan_top_level(runner->plan) < SMALL_BLOCK)
			why = "the device is too small for so many workers";
	}
	if (why) {
		string_set(&run->raw_unavailable, "%s", why);
		return 0;
	}
	if (measure_levels(runner, variant, bytes, &run->raw, err) ||
	    measure_small_writes(runner, variant, bytes, 1, &run->raw, err))
		return -1;
	return measure_small_writes(runner, variant, bytes, DEEP_QUEUE, &run->raw, err);
}
