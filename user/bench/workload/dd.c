// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/dd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/system/child.h"
#include "bench/system/clock.h"
#include "bench/system/stop.h"
#include "bench/workload/region.h"

#define FULL_BYTES (500 * MIB)
#define QUICK_BYTES (16 * MIB)
/* With small blocks, the default size would take minutes. */
#define FULL_MAX_COUNT 65536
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
	return (struct dd_task){
		.engine = params->engine == ENGINE_URING ? ENGINE_URING : ENGINE_SYNC,
		.block_size = block,
		.count = MAX(count, 1),
	};
}

static void compose(const struct dd_task *task, struct dd_line *line)
{
	static const char *const flags[] = {
		[DD_FLUSHED] = "conv=fsync",
		[DD_DIRECT] = "oflag=direct",
	};
	bool in_kib = task->block_size % KIB == 0;

	*line = (struct dd_line){ .argv = { "dd", "if=/dev/zero", line->output, line->block_size,
					    line->count, flags[task->mode] } };
	snprintf(line->output, sizeof(line->output), "of=%s", task->name);
	snprintf(line->block_size, sizeof(line->block_size), "bs=%" PRIu64 "%s",
		 in_kib ? task->block_size / KIB : task->block_size, in_kib ? "k" : "");
	snprintf(line->count, sizeof(line->count), "count=%" PRIu64, task->count);
}

void dd_describe(const struct dd_task *task, struct dd_row *row)
{
	struct dd_line line;
	const char *flag;

	compose(task, &line);
	flag = line.argv[5];
	string_set(&row->command, "%s %s %s %s %s%s%s", line.argv[0], line.argv[1], line.output,
		   line.block_size, line.count, flag ? " " : "", flag ? flag : "");
	row->bytes = task->block_size * task->count;
}

struct dd_path {
	char text[PATH_MAX + NAME_MAX];
};

static struct dd_path path_of(const struct dd_task *task)
{
	struct dd_path path;

	snprintf(path.text, sizeof(path.text), "%s%s%s", task->dir ? task->dir : "",
		 task->dir ? "/" : "", task->name);
	return path;
}

static int flush(int fd, bool drop_cache)
{
	return fsync(fd) || (drop_cache && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)) ? -1 : 0;
}

/*
 * Does what a row's time must include, whether or not the writer did it. The last close of a device
 * writes its cache out and drops it. Here mdbench holds the device open, so no close is the last.
 */
static int finish(const struct dd_task *task, int fd, struct error *err)
{
	if ((!task->dir || task->mode == DD_FLUSHED) && flush(fd, !task->dir))
		return error_errno(err, "cannot flush %s", path_of(task).text);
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

/* Checks and completes the work of a dd that took @seconds. */
static int conclude(const struct dd_task *task, double seconds, struct dd_row *row,
		    struct error *err)
{
	int fd = open(path_of(task).text, O_RDONLY | O_CLOEXEC), result;
	uint64_t start;

	if (fd < 0)
		return error_errno(err, "%s", path_of(task).text);
	if (task->mode == DD_DIRECT && went_through_cache(fd, row->bytes)) {
		close(fd);
		return error_set(err, ENOTSUP,
				 "dd ignored oflag=direct, and wrote to the page cache");
	}
	start = clock_ns();
	result = finish(task, fd, err);
	if (!result)
		row->seconds = seconds + clock_since(start);
	close(fd);
	return result;
}

static int time_program(const struct dd_task *task, struct dd_row *row, struct error *err)
{
	bool gnu = is_gnu();
	char output[OUTPUT_SIZE];
	struct dd_line line;
	uint64_t start;
	double seconds;

	compose(task, &line);
	start = clock_ns();
	if (run_program(line.argv, task->dir, output, err))
		return -1;
	seconds = clock_since(start);
	if (!wrote_every_block(task, output))
		return error_set(err, EIO, "dd did not report %" PRIu64 " whole blocks written",
				 task->count);
	row->includes_start = !gnu || !(printed_seconds(output) > 0);
	return conclude(task, row->includes_start ? seconds : printed_seconds(output), row, err);
}

int dd_run_real(const struct dd_task *task, struct dd_row *row, struct error *err)
{
	struct error why;

	if (time_program(task, row, &why) && !stop_check(NULL))
		string_set(&row->unavailable, "%s", why.message);
	return stop_check(err);
}

static int time_stream(const struct dd_task *task, const struct io_spec *spec, struct dd_row *row,
		       struct error *err)
{
	struct io_stream *stream = io_open(spec, err);
	uint64_t start = clock_ns();
	int result;

	if (!stream)
		return -1;
	result = io_run(stream, err);
	if (!result)
		result = finish(task, spec->fd, err);
	if (!result)
		row->own_bytes_per_s = (double)row->bytes / clock_since(start);
	io_close(stream);
	return result;
}

int dd_run_own(const struct dd_task *task, struct dd_row *row, struct error *err)
{
	int flags = O_WRONLY | (task->dir ? O_CREAT : 0) | (task->mode == DD_DIRECT ? O_DIRECT : 0);
	struct dd_path path = path_of(task);
	struct io_spec spec = {
		.engine = task->engine,
		.name = path.text,
		.write = true,
		.span = row->bytes,
		.block_size = task->block_size,
		.depth = 4,
		.max_ios = task->count,
		.streams = 1,
	};
	int result;

	spec.fd = region_open_file(path.text, flags, task->block_size, err);
	if (spec.fd < 0)
		return -1;
	result = time_stream(task, &spec, row, err);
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
		       size_format(dd_task(params).block_size).text);
}

const struct workload dd_workload = {
	.name = "dd",
	.summary = "run dd to the device and to a file on it: buffered, flushed, direct",
	.takes = TAKES_SIZE | TAKES_BLOCK_SIZE,
	.engines = CHOICE(ENGINE_URING) | CHOICE(ENGINE_SYNC),
	.compares_dd = true,
	.load = dd_load,
	.describe = dd_describe_input,
};
