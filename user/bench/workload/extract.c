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

static int generate(struct material *material, double factor, struct error *err)
{
	material->count = MAX((uint64_t)((double)material->count * factor),
			      MIN(material->count, MIN_SHRUNK_ENTRIES));
	material->size = (uint64_t)((double)material->size * factor);
	material->shrunk |= factor < 1;
	material->is_generated = true;
	if (material_reset_tree(material, err) ||
	    generate_tree(&material->tree, material->count, material->size, err))
		return -1;
	return material_adapt(material, err);
}

static int extract_load(struct material *material, const struct params *params, struct error *err)
{
	const uint64_t mean = FULL_BYTES / FULL_ENTRIES;
	uint64_t count, size;
	double need, share;

	if (params->tarball)
		return material_load_tarball(material, params->tarball, err);
	if (params->count > TREE_MAX_ENTRIES || params->size > TREE_MAX_BYTES)
		return error_set(err, E2BIG, "a tree is limited to %u entries and %s",
				 TREE_MAX_ENTRIES, size_format(TREE_MAX_BYTES).text);
	/* Either amount alone keeps the mean size of a file. */
	count = params->count ? params->count : (params->size + mean - 1) / mean;
	size = params->size ? params->size : MIN(params->count * mean, TREE_MAX_BYTES);
	material->count = amount(params, count, FULL_ENTRIES, FULL_ENTRIES / QUICK_DIVISOR);
	material->size = amount(params, size, FULL_BYTES, FULL_BYTES / QUICK_DIVISOR);
	need = (double)(material->size + material->count * GENERATE_ENTRY_BYTES);
	share = (double)memory_available() / 4 / need;
	return generate(material, MIN(share, 1), err);
}

static struct room extract_need(const struct material *material, const struct params *params)
{
	(void)params;
	return (struct room){ tree_disk_bytes(&material->tree, 4 * KIB), material->tree.count };
}

static int extract_shrink(struct material *material, const struct params *params, double factor,
			  struct error *err)
{
	if (params->tarball ||
	    (material->count <= MIN_SHRUNK_ENTRIES && material->size <= MIN_SHRUNK_BYTES))
		return 1;
	return generate(material, factor, err);
}

static void extract_describe(const struct material *material, const struct params *params,
			     struct result *result)
{
	/* The archive's name stays out of the fingerprint: only its contents matter. */
	material_describe(material, result, "generated tree");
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
	const struct material *material = worker->job->material;

	worker->ops = material->tree.count;
	worker->bytes = material->tree.bytes;
	if (worker->job->params->engine == ENGINE_TAR)
		return tar_unpack(material->archive_fd, worker->dir, worker->index, &worker->err);
	return unpack_run(worker->state, &material->tree, worker->dir_fd, &worker->err);
}

static int extract_teardown(struct worker *worker)
{
	unpack_close(worker->state);
	worker->state = NULL;
	return 0;
}

static int extract_verify(struct worker *worker)
{
	return verify_tree(&worker->job->material->tree, worker->dir_fd, &worker->err);
}

static const struct phase_plan phases[] = {
	{ .name = "extract", .run = extract_run, .flush = FLUSH_AFTER },
	{ 0 },
};

const struct workload extract_workload = {
	.name = "extract",
	.summary = "extract a tree in each worker; compare with the raw device and dd",
	.op_unit = "files",
	.takes = TAKES_COUNT | TAKES_SIZE | TAKES_BLOCK_SIZE | TAKES_TARBALL,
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
