// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/raw_test.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "bench/analysis/summary.h"
#include "bench/workload/raw.h"
#include "bench/workload/region.h"

#define DEPTH 2

/* How much of its region the first pass wrote. A worker has one thread for a whole sample. */
static _Thread_local uint64_t written_bytes;

static int raw_test_setup(struct worker *worker)
{
	return region_open(worker, true, worker->job->params->block_size);
}

/* Limited in time as well, as the device may be slow. Later passes keep to what was written. */
static int prepare_pass(struct worker *worker, bool write)
{
	const struct params *params = worker->job->params;
	struct io_spec spec = region_spec(worker, write, params->block_size, DEPTH);

	spec.max_ns = params->duration_ns;
	if (!write)
		spec.max_ios = written_bytes / params->block_size;
	return region_prepare(worker, &spec);
}

static int prepare_write(struct worker *worker)
{
	return prepare_pass(worker, true);
}

static int run_write(struct worker *worker)
{
	int result = region_run(worker);

	written_bytes = worker->bytes;
	return result;
}

static int prepare_read(struct worker *worker)
{
	return prepare_pass(worker, false);
}

/* Goes round and round, as the raw workload does by default with @pattern. */
static int prepare_pattern(struct worker *worker, enum pattern pattern)
{
	const struct params *params = worker->job->params, defaults = { .pattern = pattern };
	struct io_spec spec = region_spec(worker, pattern_writes(pattern), params->block_size,
					  raw_depth(&defaults));
	int sector_size = 0;

	ioctl(spec.fd, BLKSSZGET, &sector_size);
	spec.random = pattern_is_random(pattern);
	if (spec.random)
		spec.block_size = MAX(raw_block_size(&defaults), (size_t)sector_size);
	spec.span = written_bytes;
	spec.max_ios = 0;
	spec.max_ns = params->duration_ns / 2;
	return region_prepare(worker, &spec);
}

static int prepare_overwrite(struct worker *worker)
{
	return prepare_pattern(worker, PATTERN_WRITE);
}

static int prepare_reread(struct worker *worker)
{
	return prepare_pattern(worker, PATTERN_READ);
}

static int prepare_randwrite(struct worker *worker)
{
	return prepare_pattern(worker, PATTERN_RANDWRITE);
}

static int prepare_randread(struct worker *worker)
{
	return prepare_pattern(worker, PATTERN_RANDREAD);
}

static const struct phase_spec first_passes[] = {
	{ "write", prepare_write, run_write, FLUSH_AFTER },
	{ "read", prepare_read, region_run, FLUSH_NEVER },
	{ 0 },
};

static const struct phase_spec fixed_passes[] = {
	{ "write", prepare_write, run_write, FLUSH_AFTER },
	{ "read", prepare_read, region_run, FLUSH_NEVER },
	{ "randwrite", prepare_randwrite, region_run, FLUSH_AFTER },
	{ "randread", prepare_randread, region_run, FLUSH_NEVER },
	{ 0 },
};

static const struct phase_spec timed_passes[] = {
	{ "write", prepare_write, run_write, FLUSH_AFTER },
	{ "overwrite", prepare_overwrite, region_run, FLUSH_AFTER },
	{ "read", prepare_reread, region_run, FLUSH_NEVER },
	{ "randwrite", prepare_randwrite, region_run, FLUSH_AFTER },
	{ "randread", prepare_randread, region_run, FLUSH_NEVER },
	{ 0 },
};

#define RAW_TEST(passes)                                                            \
	{                                                                           \
		.takes = TAKES_VOLUME, .setup = raw_test_setup, .phases = (passes), \
		.teardown = region_close                                            \
	}

const struct workload *raw_test_for(const struct workload *workload, const struct params *params)
{
	static const struct workload first = RAW_TEST(first_passes);
	static const struct workload fixed = RAW_TEST(fixed_passes), timed = RAW_TEST(timed_passes);

	if (workload != &raw_workload)
		return &first;
	return params->duration_ns || !(params->size || params->count) ? &timed : &fixed;
}

/* 0 for a pass that the test does not have. */
static double median_rate(const struct level *level, const char *pass, phase_metric *metric)
{
	struct series rates = phase_series(level, pass, metric);
	double median = rates.count ? series_median(&rates) : 0;

	series_release(&rates);
	return median;
}

struct raw_level raw_test_rates(const struct level *level)
{
	return (struct raw_level){
		.concurrency = level->concurrency,
		.write_bytes_per_s = median_rate(level, "write", phase_payload_bytes_per_s),
		.read_bytes_per_s = median_rate(level, "read", phase_payload_bytes_per_s),
		.overwrite_bytes_per_s = median_rate(level, "overwrite", phase_payload_bytes_per_s),
		.write_ios_per_s = median_rate(level, "randwrite", phase_ops_per_s),
		.read_ios_per_s = median_rate(level, "randread", phase_ops_per_s),
	};
}
