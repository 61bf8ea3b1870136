// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/raw.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench/workload/region.h"
#include "lib/base/units.h"

#define SEQUENTIAL_BLOCK MIB
#define SEQUENTIAL_DEPTH 4
#define FILL_DEPTH 2
#define RANDOM_BLOCK (4 * KIB)
#define RANDOM_DEPTH 32
/* For all workers together. */
#define FULL_BYTES (512 * MIB)
#define QUICK_BYTES (32 * MIB)
#define READ_PERCENT 50
/* By default a timeline has a point a second, and a timed sample at least this many. */
#define LEAST_POINTS 10

size_t raw_block_size(const struct params *params)
{
	if (params->block_size)
		return params->block_size;
	if (pattern_is_random(params->pattern))
		return RANDOM_BLOCK;
	return params->size ? MIN(roundup(params->size, RANDOM_BLOCK), SEQUENTIAL_BLOCK)
			    : SEQUENTIAL_BLOCK;
}

unsigned int raw_depth(const struct params *params)
{
	if (params->depth)
		return params->depth;
	return pattern_is_random(params->pattern) ? RANDOM_DEPTH : SEQUENTIAL_DEPTH;
}

/* 0 for a fixed amount of work. */
static uint64_t duration_ns(const struct params *params)
{
	if (!params->duration_ns && (params->size || params->count))
		return 0;
	return amount(params, params->duration_ns, NS_PER_S, NS_PER_S / 8);
}

static unsigned int mix_read_percent(const struct params *params)
{
	return params->has_read_percent ? params->read_percent : READ_PERCENT;
}

static unsigned int read_percent(const struct params *params)
{
	if (params->pattern == PATTERN_RANDRW)
		return mix_read_percent(params);
	return pattern_writes(params->pattern) ? IO_ONLY_WRITES : IO_ONLY_READS;
}

/* The writes between two syncs, or 0 for no syncs. */
static uint64_t sync_every(const struct params *params)
{
	return params->fsync_every ?: params->fdatasync_every;
}

static const char *sync_name(const struct params *params)
{
	return params->fsync_every ? "fsync" : "fdatasync";
}

static struct tally_grid grid(const struct input *input, const struct params *params)
{
	uint64_t ns = duration_ns(params), interval = params->interval_ns;

	if (!input->most_points)
		return (struct tally_grid){ 0 };
	if (!interval)
		interval = MAX(MIN(ns / LEAST_POINTS ?: NS_PER_S, NS_PER_S), SHORTEST_INTERVAL_NS);
	return (struct tally_grid){ interval, input->most_points };
}

static int raw_check(const struct params *params, struct error *err)
{
	const unsigned int writing =
		CHOICE(PATTERN_WRITE) | CHOICE(PATTERN_RANDWRITE) | CHOICE(PATTERN_RANDRW);

	if (params->has_read_percent && !(params->patterns & CHOICE(PATTERN_RANDRW)))
		return error_set(err, EINVAL, "--read-percent needs --pattern=randrw");
	if (params->fsync_every && params->fdatasync_every)
		return error_set(err, EINVAL, "give only one of --fsync and --fdatasync");
	if (sync_every(params) && !(params->patterns & writing))
		return error_set(err, EINVAL, "--%s needs a --pattern that writes",
				 sync_name(params));
	if (params->poll && params->buffered)
		return error_set(err, EINVAL, "--poll needs direct I/O; leave out --buffered");
	if (params->poll && params->engine != ENGINE_URING)
		return error_set(err, EINVAL, "--poll needs --engine=uring");
	if (params->several_depths && params->engine != ENGINE_URING)
		return error_set(err, EINVAL,
				 "the sync engine has one I/O in flight, so its depth cannot vary");
	if (params->interval_ns && params->interval_ns < SHORTEST_INTERVAL_NS)
		return error_set(err, ERANGE, "--interval: the shortest is %s",
				 duration_format(SHORTEST_INTERVAL_NS).text);
	return 0;
}

/* The block in @params is the largest, so every other is aligned at the start of a region. */
static void set_size(struct input *input, const struct params *params, uint64_t size)
{
	input->size = size - size % raw_block_size(params);
}

static int raw_load(struct input *input, const struct params *params, struct error *err)
{
	uint64_t block = raw_block_size(params);
	uint64_t share = amount(params, 0, FULL_BYTES, QUICK_BYTES) / input->most_workers;

	input->count = params->count;
	set_size(input, params, params->size ? params->size : MAX(share, block));
	if (!input->size)
		return error_set(err, EINVAL, "--size is less than one block of %s",
				 size_format(block).text);
	return 0;
}

/* That of the timed I/O, or of the pass that comes before it. */
static uint64_t raw_memory(const struct input *input, const struct params *params)
{
	const struct io_spec timed = { .engine = params->engine,
				       .read_percent = read_percent(params),
				       .grid = grid(input, params),
				       .block_size = raw_block_size(params),
				       .depth = raw_depth(params) };
	const struct io_spec fill = {
		.engine = params->engine,
		.read_percent = params->buffered ? IO_ONLY_READS : IO_ONLY_WRITES,
		.block_size = MIN(MAX(timed.block_size, SEQUENTIAL_BLOCK), input->size),
		.depth = FILL_DEPTH,
	};

	return MAX(io_memory_bytes(&timed), io_memory_bytes(&fill));
}

static int raw_shrink(struct input *input, const struct params *params, double factor,
		      struct error *err)
{
	uint64_t size = (uint64_t)((double)input->size * factor);

	(void)err;
	if (params->size || size < raw_block_size(params))
		return 1;
	set_size(input, params, size);
	input->shrunk = true;
	return 0;
}

/* A size that size_format() would round, such as 2,300, is given in bytes. */
static struct unit_text describe_block(size_t bytes)
{
	struct unit_text block = size_format(bytes);

	if (bytes % 512)
		snprintf(block.text, sizeof(block.text), "%zu B", bytes);
	return block;
}

static void raw_describe(const struct input *input, const struct params *params,
			 struct result *result)
{
	bool several = has_several_patterns(params);
	uint64_t ns = duration_ns(params), every = sync_every(params);
	char *text = NULL;

	string_set(&text, "%s", params->buffered ? "buffered" : "direct");
	if (params->block_size ? !params->several_block_sizes : !several)
		string_set(&text, "%s %s", text, size_format(raw_block_size(params)).text);
	string_set(&text, "%s %s, %s a worker", text,
		   several ? "I/O" : pattern_names[params->pattern], size_format(input->size).text);
	if (ns)
		string_set(&text, "%s, %s", text, duration_format(ns).text);
	if (params->patterns & CHOICE(PATTERN_RANDRW))
		string_set(&text, "%s, a mix of %u%% reads", text, mix_read_percent(params));
	if (every)
		string_set(&text, "%s, %s after", text, sync_name(params));
	if (every == 1)
		string_set(&text, "%s each write", text);
	else if (every)
		string_set(&text, "%s every %" PRIu64 " writes", text, every);
	input_describe(input, result, "%s", text);
	free(text);
	/* The fingerprint has the count already. */
	if (params->count && result->input.description)
		string_set(&result->input.description, "%s, %s%" PRIu64 " I/Os",
			   result->input.description, ns ? "at most " : "", params->count);
	if (params->interval_ns && ns / params->interval_ns > input->most_points)
		strings_add(
			&result->notes,
			"A sample has room for %zu intervals. Each time that they are used up, the interval doubles.",
			input->most_points);
	pairs_set_bool(&result->settings, "direct", !params->buffered);
}

static bool raw_only_reads(const struct params *params)
{
	return !pattern_writes(params->pattern);
}

static size_t raw_direct_block(const struct params *params)
{
	return params->buffered ? 0 : raw_block_size(params);
}

static enum raw_passes raw_passes(const struct params *params)
{
	return duration_ns(params) || params->ramp_ns ? RAW_PASSES_REPEATED : RAW_PASSES_RANDOM;
}

/* What is swept has a column of the table instead. */
static void raw_describe_variant(const struct params *params, struct strings *notes)
{
	const char *pattern = pattern_names[params->pattern];
	unsigned int depth = params->engine == ENGINE_URING ? raw_depth(params) : 1;
	struct unit_text block = describe_block(raw_block_size(params));

	if (!params->several_block_sizes && !params->several_depths)
		strings_add(notes, "Ran %s in blocks of %s, at depth %u.", pattern, block.text,
			    depth);
	else if (!params->several_block_sizes)
		strings_add(notes, "Ran %s in blocks of %s.", pattern, block.text);
	else if (!params->several_depths)
		strings_add(notes, "Ran %s at depth %u.", pattern, depth);
	if (params->poll)
		strings_add(notes,
			    "The workers polled, so their wait for the device counts as work.");
	if (params->ramp_ns)
		strings_add(notes, "Each sample followed a ramp of %s, which is in no figure.",
			    duration_format(params->ramp_ns).text);
}

/*
 * Makes one pass over @spec's region in large blocks, then one over the rest in its own. A region
 * of the default size ends where a slow device has got to in @max_ns.
 */
static int pass_over(struct worker *worker, struct io_spec *spec, bool write, uint64_t max_ns)
{
	size_t large =
		MAX(SEQUENTIAL_BLOCK - SEQUENTIAL_BLOCK % spec->block_size, spec->block_size);
	struct io_spec pass = region_spec(worker, write, MIN(large, spec->span), FILL_DEPTH);

	pass.max_ns = max_ns;
	if (region_prepare(worker, &pass) || region_run(worker))
		return -1;
	if (worker->ops < pass.max_ios)
		spec->span = worker->bytes;
	if (worker->bytes == spec->span)
		return 0;
	pass.offset += worker->bytes;
	pass.span = pass.block_size = spec->span - worker->bytes;
	pass.max_ios = 1;
	return region_prepare(worker, &pass) || region_run(worker) ? -1 : 0;
}

static int raw_setup(struct worker *worker)
{
	const struct params *params = worker->job->params;
	uint64_t ns = duration_ns(params), fill_ns = params->size ? 0 : 2 * ns;
	bool read_only = worker->job->read_only;
	struct io_spec spec;

	if (region_open(worker, !params->buffered, raw_block_size(params)))
		return -1;
	spec = region_spec(worker, false, raw_block_size(params), raw_depth(params));
	spec.read_percent = read_percent(params);
	spec.random = pattern_is_random(params->pattern);
	spec.poll = params->poll;
	spec.sync_every = sync_every(params);
	spec.sync_data_only = params->fdatasync_every;
	spec.grid = grid(worker->job->input, params);
	spec.max_ns = ns;
	if (ns || params->count)
		spec.max_ios = params->count;

	/* A timed run would otherwise mix first writes with overwrites, and reads would hit holes. */
	if (!read_only && (ns || params->ramp_ns || spec.read_percent != IO_ONLY_WRITES)) {
		if (pass_over(worker, &spec, true, fill_ns))
			return -1;
	} else if (!read_only && spec.sync_every) {
		/* As a database does with its log, where the filesystem can: no sync then grows the file. */
		fallocate(spec.fd, 0, (off_t)spec.offset, (off_t)spec.span);
	}
	if (read_only && params->buffered && !params->cold &&
	    pass_over(worker, &spec, false, fill_ns))
		return -1;
	return region_prepare(worker, &spec);
}

static int raw_ramp(struct worker *worker)
{
	uint64_t ns = worker->job->params->ramp_ns;

	return ns ? region_warm_up(worker, ns) : 0;
}

static int raw_run(struct worker *worker)
{
	const struct params *params = worker->job->params;
	int result = region_run(worker);

	if (!result && sync_every(params) && worker->tally->writes.count &&
	    !worker->tally->syncs.count)
		worker->note = "A worker made too few writes to reach its first sync.";
	return result;
}

static const struct phase_spec phases[] = {
	{ .name = "io", .prepare = raw_ramp, .run = raw_run, .flush = FLUSH_WRITES },
	{ 0 },
};

const struct workload raw_workload = {
	.name = "raw",
	.summary = "read and write a device or file, with latency percentiles",
	.op_unit = "I/Os",
	.options = OPTIONS("count", "size", "block-size", "pattern", "file", "depth", "duration",
			   "buffered", "read-percent", "fsync", "fdatasync", "poll", "interval",
			   "ramp"),
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC),
	.patterns = CHOICE(PATTERN_WRITE) | CHOICE(PATTERN_READ) | CHOICE(PATTERN_RANDWRITE) |
		    CHOICE(PATTERN_RANDREAD) | CHOICE(PATTERN_RANDRW),
	.default_vary = "pattern=write,read,randwrite,randread",
	.without_filesystem = true,
	.long_samples = true,
	.keeps_interrupted = true,
	.check = raw_check,
	.load = raw_load,
	.need = need_of_file,
	.worker_memory = raw_memory,
	.shrink = raw_shrink,
	.describe = raw_describe,
	.only_reads = raw_only_reads,
	.direct_block = raw_direct_block,
	.raw_passes = raw_passes,
	.describe_variant = raw_describe_variant,
	.setup = raw_setup,
	.phases = phases,
	.teardown = region_close,
};
