// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/raw.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/engine/direct.h"
#include "lib/units.h"

#define SEQUENTIAL_BLOCK MIB
#define SEQUENTIAL_DEPTH 4
#define FILL_DEPTH 2
#define RANDOM_BLOCK (4 * KIB)
#define RANDOM_DEPTH 32
/* For all workers together. */
#define FULL_BYTES (512 * MIB)
#define QUICK_BYTES (32 * MIB)

struct region {
	char path[PATH_MAX + 8];
	int fd;
	size_t block_size;
	struct io_stream *stream;
};

int region_open(struct worker *worker, bool direct, size_t block_size)
{
	struct region *region = worker_alloc_state(worker, sizeof(*region));
	const struct job *job = worker->job;
	int flags = (job->read_only ? O_RDONLY : O_RDWR) | (direct ? O_DIRECT : 0);

	if (!region)
		return -1;
	if (job->volume) {
		snprintf(region->path, sizeof(region->path), "%s", job->volume);
	} else {
		snprintf(region->path, sizeof(region->path), "%s/file", worker->dir);
		flags |= O_CREAT | O_EXCL;
	}
	region->fd = direct_open(region->path, flags, block_size, &worker->err);
	if (region->fd < 0 && worker->err.code == EINVAL)
		return error_hint(&worker->err, "change that, or use --buffered");
	return region->fd < 0 ? -1 : 0;
}

int region_close(struct worker *worker)
{
	struct region *region = worker->state;

	if (!region || region->fd < 0)
		return 0;
	io_close(region->stream);
	return close(region->fd) ? error_errno(&worker->err, "%s", region->path) : 0;
}

struct io_spec region_spec(const struct worker *worker, bool write, size_t block_size,
			   unsigned int depth)
{
	const struct region *region = worker->state;
	const struct job *job = worker->job;
	uint64_t size = job->input->size;

	return (struct io_spec){
		.engine = job->params->engine == ENGINE_URING ? ENGINE_URING : ENGINE_SYNC,
		.name = region->path,
		.fd = region->fd,
		.write = write,
		.offset = job->volume ? worker->index * size : 0,
		.span = size,
		.block_size = block_size,
		.depth = depth,
		.max_ios = size / block_size,
		.seed = worker->index,
		.streams = job->workers,
	};
}

int region_prepare(struct worker *worker, const struct io_spec *spec)
{
	struct region *region = worker->state;

	io_close(region->stream);
	worker->latencies = NULL;
	region->block_size = spec->block_size;
	region->stream = io_open(spec, &worker->err);
	if (!region->stream)
		return -1;
	if (io_is_unregistered(region->stream))
		worker->note =
			"Ran without registered buffers: the locked-memory limit (ulimit -l) is too low for them.";
	return 0;
}

int region_run(struct worker *worker)
{
	struct region *region = worker->state;

	if (io_run(region->stream, &worker->err))
		return -1;
	worker->latencies = io_latencies(region->stream);
	worker->ops = worker->latencies->count;
	worker->bytes = worker->ops * region->block_size;
	return 0;
}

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

/* Each pattern's block divides that of the one in @params, which is sequential if any is. */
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

static struct room raw_need(const struct input *input, const struct params *params)
{
	(void)params;
	return (struct room){ input->size, 1 };
}

/* That of the timed I/O, or of the pass that comes before it. */
static uint64_t raw_memory(const struct input *input, const struct params *params)
{
	const struct io_spec timed = { .engine = params->engine,
				       .write = pattern_writes(params->pattern),
				       .block_size = raw_block_size(params),
				       .depth = raw_depth(params) };
	const struct io_spec fill = {
		.engine = params->engine,
		.write = !params->buffered,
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

static void raw_describe(const struct input *input, const struct params *params,
			 struct result *result)
{
	uint64_t ns = duration_ns(params);
	char pattern[64] = "I/O";

	if (!params->several_patterns || params->block_size)
		snprintf(pattern, sizeof(pattern), "%s %s",
			 size_format(raw_block_size(params)).text,
			 params->several_patterns ? "I/O" : pattern_names[params->pattern]);
	input_describe(input, result, "%s %s, %s a worker%s%s",
		       params->buffered ? "buffered" : "direct", pattern,
		       size_format(input->size).text, ns ? ", " : "",
		       ns ? duration_format(ns).text : "");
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
	return duration_ns(params) ? RAW_PASSES_REPEATED : RAW_PASSES_RANDOM;
}

static void raw_describe_variant(const struct params *params, struct strings *notes)
{
	strings_add(notes, "%s: blocks of %s, at depth %u.", pattern_names[params->pattern],
		    size_format(raw_block_size(params)).text,
		    params->engine == ENGINE_URING ? raw_depth(params) : 1);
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
	bool writes = pattern_writes(params->pattern);
	struct io_spec spec;

	if (region_open(worker, !params->buffered, raw_block_size(params)))
		return -1;
	spec = region_spec(worker, writes, raw_block_size(params), raw_depth(params));
	spec.random = pattern_is_random(params->pattern);
	spec.max_ns = ns;
	if (ns || params->count)
		spec.max_ios = params->count;

	/* A timed run would otherwise mix first writes with overwrites, and reads would hit holes. */
	if (!worker->job->read_only && (ns || !writes) && pass_over(worker, &spec, true, fill_ns))
		return -1;
	if (worker->job->read_only && params->buffered && !params->cold &&
	    pass_over(worker, &spec, false, fill_ns))
		return -1;
	return region_prepare(worker, &spec);
}

static const struct phase_spec phases[] = {
	{ .name = "io", .run = region_run, .flush = FLUSH_WRITES },
	{ 0 },
};

const struct workload raw_workload = {
	.name = "raw",
	.summary = "read and write a device or file, with latency percentiles",
	.op_unit = "I/Os",
	.options = OPTIONS("count", "size", "block-size", "pattern", "file", "depth", "duration",
			   "buffered"),
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC),
	.patterns = CHOICE(PATTERN_WRITE) | CHOICE(PATTERN_READ) | CHOICE(PATTERN_RANDWRITE) |
		    CHOICE(PATTERN_RANDREAD),
	.default_vary = "pattern=write,read,randwrite,randread",
	.without_filesystem = true,
	.long_samples = true,
	.load = raw_load,
	.need = raw_need,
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
