// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/system/memory.h"
#include "bench/system/random.h"
#include "bench/system/stop.h"
#include "bench/workload/workload.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

/* The file starts out with the data from this far in, so that every page changes. */
#define OLD_OFFSET INPUT_SLACK

struct mapping {
	char *start;
	uint32_t order[];
};

static _Thread_local sigjmp_buf *fault_exit;

static uint64_t page_bytes(void)
{
	return sysconf(_SC_PAGESIZE);
}

/* A full or failed filesystem can refuse a store only by this signal. */
static void leave_fault(int number)
{
	if (fault_exit)
		siglongjmp(*fault_exit, 1);
	signal(number, SIG_DFL);
	raise(number);
}

static void set_pages(struct input *input, uint64_t pages)
{
	input->count = input->lone_pages = pages;
	input->size = pages * page_bytes();
}

static int msync_load(struct input *input, const struct params *params, struct error *err)
{
	uint64_t size = amount(params, params->size, 128 * MIB, 4 * MIB);

	if (params->count && params->size)
		return error_set(err, EINVAL, "give --count pages or --size bytes, not both");
	if (params->sync_range % page_bytes())
		return error_set(err, EINVAL,
				 "--sync-range must be a multiple of the page size, %" PRIu64
				 " bytes",
				 page_bytes());
	if (!params->size)
		size = MIN(size, memory_available() / 8);
	set_pages(input, params->count ? params->count : howmany(size, page_bytes()));
	if (input->count > UINT32_MAX)
		return error_set(err, EFBIG, "a mapping is limited to %u pages", UINT32_MAX);
	signal(SIGBUS, leave_fault);
	input->wants_data = true;
	return 0;
}

static uint64_t msync_memory(const struct input *input, const struct params *params)
{
	(void)params;
	return sizeof(struct mapping) + input->count * sizeof(uint32_t);
}

static int msync_shrink(struct input *input, const struct params *params, double factor,
			struct error *err)
{
	uint64_t pages = (uint64_t)((double)input->count * factor);

	(void)err;
	if (params->size || params->count || !pages)
		return 1;
	set_pages(input, pages);
	input->shrunk = true;
	return 0;
}

static void msync_describe(const struct input *input, const struct params *params,
			   struct result *result)
{
	input_describe(input, result, "a %s mapping%s%s, synced %s%s",
		       size_format(input->size).text, has_several_patterns(params) ? "" : ", ",
		       has_several_patterns(params) ? "" : pattern_names[params->pattern],
		       params->sync_range ? "in ranges of " : "whole",
		       params->sync_range ? size_format(params->sync_range).text : "");
}

static int msync_setup(struct worker *worker)
{
	const struct input *input = worker->job->input;
	bool shuffle = pattern_is_random(worker->job->params->pattern);
	struct mapping *mapping =
		worker_alloc_state(worker, msync_memory(input, worker->job->params));
	uint64_t seed = worker->index;

	if (!mapping)
		return -1;
	for (uint64_t page = 0; page < input->count; page++) {
		uint64_t place = shuffle ? random_below(&seed, page + 1) : page;

		mapping->order[page] = mapping->order[place];
		mapping->order[place] = page;
	}
	return worker_write_file(worker, WORKER_FILE, O_CREAT | O_EXCL, input->data + OLD_OFFSET,
				 input->size);
}

static int store_pages(struct worker *worker)
{
	const struct input *input = worker->job->input;
	const struct mapping *mapping = worker->state;
	uint64_t page = page_bytes();

	for (; worker->ops < input->count; worker->ops++) {
		uint64_t offset = mapping->order[worker->ops] * page;

		memcpy(mapping->start + offset, input->data + offset, page);
		worker->bytes += page;
		if (stop_check(&worker->err))
			return -1;
	}
	return 0;
}

static int store_guarded(struct worker *worker)
{
	sigjmp_buf exit_point;
	int result;

	fault_exit = &exit_point;
	if (sigsetjmp(exit_point, 1))
		result = error_set(
			&worker->err, EIO,
			"%s/%s: a store was refused: the filesystem is full or has failed",
			worker->dir, WORKER_FILE);
	else
		result = store_pages(worker);
	fault_exit = NULL;
	return result;
}

static int dirty_mapping(struct worker *worker)
{
	int fd = openat(worker->dir_fd, WORKER_FILE, O_RDWR | O_CLOEXEC);
	struct mapping *mapping = worker->state;
	char *start;

	if (fd < 0)
		return error_errno(&worker->err, "%s/%s", worker->dir, WORKER_FILE);
	start = mmap(NULL, worker->job->input->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (start != MAP_FAILED)
		mapping->start = start;
	if (file_close_after(fd, start == MAP_FAILED))
		return error_errno(&worker->err, "cannot map %s/%s", worker->dir, WORKER_FILE);
	return store_guarded(worker);
}

static int sync_mapping(struct worker *worker)
{
	uint64_t size = worker->job->input->size, range = worker->job->params->sync_range;
	const struct mapping *mapping = worker->state;

	if (!range)
		range = size;
	for (uint64_t offset = 0; offset < size; offset += range) {
		if (msync(mapping->start + offset, MIN(range, size - offset), MS_SYNC))
			return error_errno(&worker->err, "cannot sync %s/%s", worker->dir,
					   WORKER_FILE);
		if (stop_check(&worker->err))
			return -1;
	}
	return 0;
}

static int msync_teardown(struct worker *worker)
{
	const struct mapping *mapping = worker->state;

	if (mapping && mapping->start)
		munmap(mapping->start, worker->job->input->size);
	return 0;
}

static const struct phase_spec phases[] = {
	{ .name = "write", .run = dirty_mapping },
	{ .name = "sync", .run = sync_mapping, .flush = FLUSH_ITSELF },
	{ 0 },
};

const struct workload msync_workload = {
	.name = "msync",
	.summary = "dirty a shared mapping, then msync() it",
	.op_unit = "pages",
	.options = OPTIONS("count", "size", "pattern", "sync-range"),
	.patterns = CHOICE(PATTERN_WRITE) | CHOICE(PATTERN_RANDWRITE),
	.default_vary = "pattern=randwrite",
	.load = msync_load,
	.need = need_of_file,
	.worker_memory = msync_memory,
	.shrink = msync_shrink,
	.describe = msync_describe,
	.setup = msync_setup,
	.phases = phases,
	.teardown = msync_teardown,
	.verify = worker_verify_file,
	.verified = "every byte of every mapped file",
};
