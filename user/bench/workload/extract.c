// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/param.h>

#include "bench/engine/tar.h"
#include "bench/engine/unpack.h"
#include "bench/input/generate.h"
#include "bench/input/verify.h"
#include "bench/system/memory.h"
#include "bench/workload/workload.h"
#include "lib/units.h"

#define FULL_ENTRIES 5664
#define FULL_BYTES (127 * MIB)
#define QUICK_DIVISOR 16
#define MIN_SHRUNK_ENTRIES 10
#define MIN_SHRUNK_BYTES (64 * KIB)

static int generate(struct input *input, double factor, struct error *err)
{
	input->count = MAX((uint64_t)((double)input->count * factor),
			   MIN(input->count, MIN_SHRUNK_ENTRIES));
	input->size = (uint64_t)((double)input->size * factor);
	input->shrunk |= factor < 1;
	input->is_generated = true;
	if (input_reset_tree(input, err) ||
	    generate_tree(&input->tree, input->count, input->size, err))
		return -1;
	return input_adapt(input, err);
}

static int extract_load(struct input *input, const struct params *params, struct error *err)
{
	const uint64_t mean = FULL_BYTES / FULL_ENTRIES;
	uint64_t count, size;
	double need, share;

	if (params->tarball)
		return input_load_tarball(input, params->tarball, err);
	if (params->count > TREE_MAX_ENTRIES || params->size > TREE_MAX_BYTES)
		return error_set(err, E2BIG, "a tree is limited to %u entries and %s",
				 TREE_MAX_ENTRIES, size_format(TREE_MAX_BYTES).text);
	/* Either amount alone keeps the mean size of a file. */
	count = params->count ? params->count : (params->size + mean - 1) / mean;
	size = params->size ? params->size : MIN(params->count * mean, TREE_MAX_BYTES);
	input->count = amount(params, count, FULL_ENTRIES, FULL_ENTRIES / QUICK_DIVISOR);
	input->size = amount(params, size, FULL_BYTES, FULL_BYTES / QUICK_DIVISOR);
	need = (double)(input->size + input->count * GENERATE_ENTRY_BYTES);
	share = (double)memory_available() / 4 / need;
	return generate(input, MIN(share, 1), err);
}

static struct room extract_need(const struct input *input, const struct params *params)
{
	(void)params;
	return (struct room){ tree_disk_bytes(&input->tree, 4 * KIB), input->tree.count };
}

static int extract_shrink(struct input *input, const struct params *params, double factor,
			  struct error *err)
{
	if (params->tarball ||
	    (input->count <= MIN_SHRUNK_ENTRIES && input->size <= MIN_SHRUNK_BYTES))
		return 1;
	return generate(input, factor, err);
}

static void extract_describe(const struct input *input, const struct params *params,
			     struct result *result)
{
	/* The archive's name stays out of the fingerprint: only its contents matter. */
	input_describe(input, result, "generated tree");
	if (params->tarball)
		string_set(&result->input.description, "%s", params->tarball);
}

static int extract_setup(struct worker *worker)
{
	enum engine engine = worker->job->params->engine;

	if (engine == ENGINE_TAR)
		return 0;
	worker->state = unpack_open(engine, &worker->err);
	return worker->state ? 0 : -1;
}

static int extract_run(struct worker *worker)
{
	const struct input *input = worker->job->input;

	worker->ops = input->tree.count;
	worker->bytes = input->tree.bytes;
	if (worker->job->params->engine == ENGINE_TAR)
		return tar_unpack(input->archive_fd, worker->dir, worker->index, &worker->err);
	return unpack_run(worker->state, &input->tree, worker->dir_fd, &worker->err);
}

static int extract_teardown(struct worker *worker)
{
	unpack_close(worker->state);
	worker->state = NULL;
	return 0;
}

static int extract_verify(struct worker *worker)
{
	return verify_tree(&worker->job->input->tree, worker->dir_fd, &worker->err);
}

static const struct phase_spec phases[] = {
	{ .name = "extract", .run = extract_run, .flush = FLUSH_AFTER },
	{ 0 },
};

const struct workload extract_workload = {
	.name = "extract",
	.summary = "extract a tree in each worker; compare with the raw device and dd",
	.op_unit = "files",
	.options = OPTIONS("count", "size", "block-size", "tarball"),
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC) | CHOICE(ENGINE_TAR),
	.compares_dd = true,
	.long_samples = true,
	.load = extract_load,
	.need = extract_need,
	.shrink = extract_shrink,
	.describe = extract_describe,
	.setup = extract_setup,
	.phases = phases,
	.teardown = extract_teardown,
	.verify = extract_verify,
	.verified = "every byte of every extraction",
};
