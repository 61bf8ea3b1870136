// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/engine/tar.h"
#include "bench/engine/unpack.h"
#include "bench/input/format.h"
#include "bench/input/loaders.h"
#include "bench/input/verify.h"
#include "bench/system/memory.h"
#include "bench/system/stop.h"
#include "bench/workload/workload.h"
#include "lib/base/clock.h"

#define FULL_ENTRIES 5664
#define FULL_BYTES (127 * MIB)
#define QUICK_DIVISOR 16
#define MIN_SHRUNK_ENTRIES 10
#define MIN_SHRUNK_BYTES (64 * KIB)
#define COPY_PATH_SIZE (PATH_MAX + 32)

struct extraction {
	struct unpack *unpack; /* NULL with the tar engine */
	struct reader *reader; /* while a copy is being decoded */
};

static int generate(struct input *input, double factor, struct error *err)
{
	input->count = MAX((uint64_t)((double)input->count * factor),
			   MIN(input->count, MIN_SHRUNK_ENTRIES));
	input->size = (uint64_t)((double)input->size * factor);
	input->shrunk |= factor < 1;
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

	input->may_repeat = params->tarball;
	if (params->tarball)
		return input_load_tarball(input, params->tarball, err)
			       ? -1
			       : input_time_decoding(input, err);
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
	if (!params->tarball)
		return;
	string_set(&result->input.description, "%s", input_tarball_name(input));
	result->input.decode_seconds = input->decode_seconds;
	string_set(&result->input.format, "%s",
		   input->archive ? input->archive->format : "directory");
	format_note_nested(&input->tree, &result->notes);
}

/* Copy 0 goes into the worker's own directory, so for 0 this gives the parent of the others. */
static void copy_path(const struct worker *worker, unsigned int copy, char path[COPY_PATH_SIZE])
{
	snprintf(path, COPY_PATH_SIZE, copy ? "%s.copies/%u" : "%s.copies", worker->dir, copy);
}

static int make_copy_directories(struct worker *worker)
{
	char path[COPY_PATH_SIZE];

	for (unsigned int copy = 0; worker->job->copies > 1 && copy < worker->job->copies; copy++) {
		copy_path(worker, copy, path);
		if (mkdir(path, 0755))
			return error_errno(&worker->err, "cannot create %s", path);
		if (stop_check(&worker->err))
			return -1;
	}
	return 0;
}

static int for_each_copy(struct worker *worker,
			 int (*action)(struct worker *worker, const char *dir, int dir_fd))
{
	char path[COPY_PATH_SIZE];
	int result = action(worker, worker->dir, worker->dir_fd);

	for (unsigned int copy = 1; !result && copy < worker->job->copies; copy++) {
		int fd;

		copy_path(worker, copy, path);
		fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fd < 0)
			return error_errno(&worker->err, "%s", path);
		result = action(worker, path, fd);
		close(fd);
	}
	return result;
}

static bool decodes(const struct job *job)
{
	return job->params->decompress && job->input->archive && job->input->archive->is_compressed;
}

/*
 * Decodes as many members as are about to be written, or with SIZE_MAX all that are left. The files
 * are still written from the tree, whose names are known to be safe.
 */
static int decode(void *context, size_t members)
{
	struct worker *worker = context;
	struct extraction *own = worker->state;
	double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	int result;

	if (!own->reader)
		own->reader = reader_open(worker->job->input->archive, &worker->err);
	result = own->reader ? reader_discard(own->reader, members) : -1;
	if (members == SIZE_MAX) {
		reader_close(own->reader);
		own->reader = NULL;
	}
	worker->decode_ns += llround((clock_read(CLOCK_THREAD_CPUTIME_ID) - start) * NS_PER_S);
	return result ? error_prefix(&worker->err, "%s", input_tarball_name(worker->job->input))
		      : 0;
}

static int extract_setup(struct worker *worker)
{
	struct extraction *own = worker_alloc_state(worker, sizeof(*own));
	enum engine engine = worker->job->params->engine;

	if (!own || make_copy_directories(worker))
		return -1;
	if (engine == ENGINE_TAR)
		return 0;
	own->unpack = unpack_open(engine, &worker->err);
	if (own->unpack && worker->job->params->starts_writeback)
		unpack_start_writeback(own->unpack);
	if (own->unpack && decodes(worker->job))
		unpack_set_feed(own->unpack, decode, worker);
	return own->unpack ? 0 : -1;
}

static int extract_copy(struct worker *worker, const char *dir, int dir_fd)
{
	const struct input *input = worker->job->input;
	struct extraction *own = worker->state;

	worker->ops += input->tree.count;
	worker->bytes += input->tree.bytes;
	if (own->unpack ? unpack_run(own->unpack, &input->tree, dir_fd, &worker->err)
			: tar_unpack(input->archive_fd, dir, worker->cgroup, worker->index,
				     &worker->err))
		return -1;
	return decodes(worker->job) ? decode(worker, SIZE_MAX) : 0;
}

static int extract_run(struct worker *worker)
{
	return for_each_copy(worker, extract_copy);
}

static int extract_teardown(struct worker *worker)
{
	struct extraction *own = worker->state;

	if (own) {
		reader_close(own->reader);
		unpack_close(own->unpack);
	}
	return 0;
}

static int verify_copy(struct worker *worker, const char *dir, int dir_fd)
{
	(void)dir;
	return verify_tree(&worker->job->input->tree, dir_fd, &worker->err);
}

static int extract_verify(struct worker *worker)
{
	return for_each_copy(worker, verify_copy);
}

static const struct phase_spec phases[] = {
	{ .name = "extract", .run = extract_run, .flush = FLUSH_AFTER },
	{ 0 },
};

const struct workload extract_workload = {
	.name = "extract",
	.summary = "extract a tree in each worker; compare with the raw device and dd",
	.op_unit = "files",
	.options = OPTIONS("count", "size", "block-size", "tarball", "decompress", "copies"),
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC) | CHOICE(ENGINE_TAR),
	.can_start_writeback = true,
	.compares_dd = true,
	.long_samples = true,
	.load = extract_load,
	.need = need_of_tree,
	.shrink = extract_shrink,
	.describe = extract_describe,
	.setup = extract_setup,
	.phases = phases,
	.teardown = extract_teardown,
	.verify = extract_verify,
	.verified = "every byte of every extraction",
};
