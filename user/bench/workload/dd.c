// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/dd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/engine/direct.h"
#include "bench/engine/io.h"
#include "bench/system/child.h"
#include "bench/system/stop.h"
#include "lib/base/clock.h"

#define OWN_DEPTH 4
/* Small, so that few samples meet a virtual machine's periodic return of memory to its host. */
#define FULL_BYTES (100 * MIB)
#define QUICK_BYTES (16 * MIB)
/* With small blocks, the default size would take minutes. */
#define FULL_MAX_COUNT 16384
#define QUICK_MAX_COUNT 2048
#define OUTPUT_SIZE 1024
/* How much of the end of a direct write is looked for in the page cache. */
#define CHECKED_PAGES 4096

struct dd_line {
	char output[PATH_MAX + 4], block_size[32], count[32];
	const char *argv[7];
};

struct dd_task dd_task(const struct params *params)
{
	uint64_t block = params->block_size ? params->block_size : MIB, count;

	if (!params->block_size && params->size)
		block = MIN(block, params->size);
	if (params->size)
		count = params->size / block;
	else
		count = MIN(amount(params, 0, FULL_BYTES, QUICK_BYTES) / block,
			    amount(params, 0, FULL_MAX_COUNT, QUICK_MAX_COUNT));
	return (struct dd_task){ .block_size = block, .count = MAX(count, 1) };
}

static void compose(const struct dd_task *task, const char *volume, struct dd_line *line)
{
	static const char *const flags[] = {
		[DD_FLUSHED] = "conv=fsync",
		[DD_DIRECT] = "oflag=direct",
	};
	bool in_kib = task->block_size % KIB == 0;

	*line = (struct dd_line){ .argv = { "dd", "if=/dev/zero", line->output, line->block_size,
					    line->count, flags[task->row->mode] } };
	snprintf(line->output, sizeof(line->output), "of=%s", volume ? volume : WORKER_FILE);
	snprintf(line->block_size, sizeof(line->block_size), "bs=%" PRIu64 "%s",
		 in_kib ? task->block_size / KIB : task->block_size, in_kib ? "k" : "");
	snprintf(line->count, sizeof(line->count), "count=%" PRIu64, task->count);
}

void dd_describe(const struct dd_task *task, const char *volume)
{
	struct dd_row *row = task->row;
	struct dd_line line;
	const char *flag;

	compose(task, volume, &line);
	flag = line.argv[5];
	string_set(&row->command, "%s %s %s %s %s%s%s", line.argv[0], line.argv[1], line.output,
		   line.block_size, line.count, flag ? " " : "", flag ? flag : "");
	row->bytes = task->block_size * task->count;
}

static int flush(int fd, bool drop_cache)
{
	return fsync(fd) || (drop_cache && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)) ? -1 : 0;
}

/*
 * Does what a row's time must include, whether or not the writer did it. The last close of a device
 * writes its cache out and drops it. Here mdbench holds the device open, so no close is the last.
 */
static int finish(struct worker *worker, int fd)
{
	const struct dd_task *task = worker->job->context;
	bool to_device = worker->job->volume;

	if ((to_device || task->row->mode == DD_FLUSHED) && flush(fd, to_device))
		return error_errno(&worker->err, "cannot flush %s", worker_file(worker).path);
	return 0;
}

/* The share of the last pages before @end that are in the page cache; 0 if that is unknown. */
static double cached_share(int fd, uint64_t end)
{
	uint64_t page = sysconf(_SC_PAGESIZE), total = howmany(end, page);
	size_t pages = MIN(total, CHECKED_PAGES), cached = 0;
	void *map = mmap(NULL, pages * page, PROT_READ, MAP_SHARED, fd,
			 (off_t)((total - pages) * page));
	unsigned char resident[CHECKED_PAGES];

	if (map == MAP_FAILED)
		return 0;
	if (!mincore(map, pages * page, resident))
		for (size_t i = 0; i < pages; i++)
			cached += resident[i] & 1;
	munmap(map, pages * page);
	return (double)cached / (double)pages;
}

/* Direct writes leave nothing in the cache. What cannot be dropped, as on tmpfs, is no cache. */
static bool went_through_cache(int fd, uint64_t bytes)
{
	return cached_share(fd, bytes) > 0.5 && !flush(fd, true) && cached_share(fd, bytes) < 0.5;
}

/* POSIX prescribes the line. */
static bool wrote_every_block(const struct dd_task *task, const char *output)
{
	char line[64];

	snprintf(line, sizeof(line), "\n%" PRIu64 "+0 records out", task->count);
	return strstr(output, line);
}

static int run_program(const char *const *argv, const char *dir, char output[OUTPUT_SIZE],
		       struct error *err)
{
	struct command command = { .argv = argv,
				   .dir = dir,
				   .clean_environment = true,
				   .output = output,
				   .output_size = OUTPUT_SIZE };

	return child_run(&command, 0, err);
}

/* Others print no time, or round it to a tenth of a second. */
static bool is_gnu(void)
{
	char output[OUTPUT_SIZE];

	return !run_program((const char *const[]){ "dd", "--version", NULL }, NULL, output, NULL) &&
	       (strstr(output, "dd (coreutils)") || strstr(output, "dd (GNU coreutils)"));
}

static double printed_seconds(const char *output)
{
	static const char marker[] = "copied, ";
	const char *figure = strstr(output, marker);

	return figure ? strtod(figure + strlen(marker), NULL) : 0;
}

/* Checks and completes the work of a dd that took @ns. */
static int conclude(struct worker *worker, uint64_t ns)
{
	const struct dd_task *task = worker->job->context;
	int fd = open(worker_file(worker).path, O_RDONLY | O_CLOEXEC), result;
	uint64_t start;

	if (fd < 0)
		return error_errno(&worker->err, "%s", worker_file(worker).path);
	if (task->row->mode == DD_DIRECT && went_through_cache(fd, task->row->bytes)) {
		close(fd);
		return error_set(&worker->err, ENOTSUP,
				 "dd ignored oflag=direct, and wrote to the page cache");
	}
	start = clock_ns();
	result = finish(worker, fd);
	worker->own_ns = ns + clock_ns() - start;
	close(fd);
	return result;
}

static int time_program(struct worker *worker)
{
	const struct job *job = worker->job;
	const struct dd_task *task = job->context;
	bool gnu = is_gnu();
	char output[OUTPUT_SIZE];
	struct dd_line line;
	uint64_t start, ns;

	compose(task, job->volume, &line);
	start = clock_ns();
	if (run_program(line.argv, job->volume ? NULL : worker->dir, output, &worker->err))
		return -1;
	ns = clock_ns() - start;
	if (!wrote_every_block(task, output))
		return error_set(&worker->err, EIO,
				 "dd did not report %" PRIu64 " whole blocks written", task->count);
	task->row->includes_start = !gnu || !(printed_seconds(output) > 0);
	if (!task->row->includes_start)
		ns = llround(printed_seconds(output) * NS_PER_S);
	return conclude(worker, ns);
}

/* A dd that fails costs only its own figure. */
static int program_run(struct worker *worker)
{
	const struct dd_task *task = worker->job->context;

	if (time_program(worker) && !stop_check(NULL))
		string_set(&task->row->unavailable, "%s", worker->err.message);
	return stop_check(&worker->err);
}

/* It keeps its own time, as dd does, so that waking the worker counts for neither. */
static int time_stream(struct worker *worker, const struct io_spec *spec)
{
	struct io_stream *stream = io_open(spec, &worker->err);
	uint64_t start = clock_ns();
	int result;

	if (!stream)
		return -1;
	result = io_run(stream, start, &worker->err) ? -1 : finish(worker, spec->fd);
	worker->own_ns = clock_ns() - start;
	io_close(stream);
	return result;
}

static int own_run(struct worker *worker)
{
	const struct job *job = worker->job;
	const struct dd_task *task = job->context;
	int flags = O_WRONLY | (job->volume ? 0 : O_CREAT) |
		    (task->row->mode == DD_DIRECT ? O_DIRECT : 0);
	struct worker_file file = worker_file(worker);
	struct io_spec spec = {
		.engine = job->params->engine,
		.name = file.path,
		.read_percent = IO_ONLY_WRITES,
		.span = task->row->bytes,
		.block_size = task->block_size,
		.depth = OWN_DEPTH,
		.max_ios = task->count,
		.streams = 1,
	};
	int result;

	spec.fd = direct_open(file.path, flags, task->block_size, &worker->err);
	if (spec.fd < 0)
		return -1;
	result = time_stream(worker, &spec);
	close(spec.fd);
	return result;
}

static int dd_load(struct input *input, const struct params *params, struct error *err)
{
	struct dd_task task = dd_task(params);
	char path[PATH_MAX];

	input->size = task.block_size * task.count;
	return command_find("dd", path, err);
}

static void dd_describe_input(const struct input *input, const struct params *params,
			      struct result *result)
{
	input_describe(input, result, "%s in blocks of %s", size_format(input->size).text,
		       params->several_block_sizes ? "several sizes"
						   : size_format(dd_task(params).block_size).text);
}

static const struct phase_spec program_phases[] = { { .name = "dd", .run = program_run }, { 0 } };
static const struct phase_spec own_phases[] = { { .name = "write", .run = own_run }, { 0 } };

const struct workload dd_own_workload = { .keeps_umask = true, .phases = own_phases };

const struct workload dd_workload = {
	.name = "dd",
	.summary = "run dd to the device and to a file on it: buffered, flushed, direct",
	.options = OPTIONS("size", "block-size"),
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC),
	.keeps_umask = true,
	.compares_dd = true,
	.skips_levels = true,
	.load = dd_load,
	.describe = dd_describe_input,
	.phases = program_phases,
};
