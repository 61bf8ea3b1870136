// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/region.h"

#define DEPTH 2

static int baseline_setup(struct worker *worker)
{
	return region_open(worker, true, worker->job->params->block_size);
}

/* Limited in time as well, as the device may be slow. Only what was written is read. */
static int prepare_pass(struct worker *worker, bool write)
{
	const struct params *params = worker->job->params;
	struct io_plan plan = region_plan(worker, write, params->block_size, DEPTH);

	plan.max_ns = params->duration_ns;
	if (!write)
		plan.max_ios = worker->latencies->count;
	return region_prepare(worker, &plan);
}

static int prepare_write(struct worker *worker)
{
	return prepare_pass(worker, true);
}

static int prepare_read(struct worker *worker)
{
	return prepare_pass(worker, false);
}

static const struct phase_plan phases[] = {
	{ .name = "write", .prepare = prepare_write, .run = region_run, .flush = FLUSH_AFTER },
	{ .name = "read", .prepare = prepare_read, .run = region_run },
	{ 0 },
};

const struct workload baseline_workload = {
	.takes = TAKES_VOLUME,
	.setup = baseline_setup,
	.phases = phases,
	.teardown = region_close,
};
