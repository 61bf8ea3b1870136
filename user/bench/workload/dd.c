// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/dd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/system/child.h"
#include "bench/system/clock.h"
#include "bench/workload/region.h"

#define FULL_BYTES (500 * MIB)
#define QUICK_BYTES (16 * MIB)
/* With small blocks, the default size would take minutes. */
#define FULL_MAX_COUNT 65536
#define QUICK_MAX_COUNT 2048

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
	result_set(&row->command, "%s %s %s %s %s%s%s", line.argv[0], line.argv[1], line.output,
		   line.block_size, line.count, flag ? " " : "", flag ? flag : "");
	row->bytes = task->block_size * task->count;
}

/*
 * The last close of a device writes its cache out and drops it, and dd's time includes that. Here
 * mdbench holds the device open, so dd's close is not the last, and the same work is done for it.
 */
static int finish_as_last_close(const struct dd_task *task, struct error *err)
{
	int fd = task->dir ? -1 : open(task->name, O_RDONLY | O_CLOEXEC);

	if (task->dir)
		return 0;
	if (fd < 0 || io_close_after(fd, fsync(fd) || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)))
		return error_errno(err, "cannot flush %s", task->name);
	return 0;
}

int dd_run_real(const struct dd_task *task, struct dd_row *row, struct error *err)
{
	static const char marker[] = "copied, ";
	char output[512];
	struct dd_line line;
	struct command command = { .argv = line.argv,
				   .dir = task->dir,
				   .c_locale = true,
				   .output = output,
				   .output_size = sizeof(output) };
	uint64_t start = clock_ns();
	const char *figure;
	double seconds;

	compose(task, &line);
	if (child_run(&command, 0, err))
		return -1;
	/* Its own figure leaves out the time that it took to start. */
	figure = strstr(output, marker);
	seconds = figure ? strtod(figure + strlen(marker), NULL) : 0;
	if (seconds <= 0)
		seconds = clock_since(start);
	start = clock_ns();
	if (finish_as_last_close(task, err))
		return -1;
	row->seconds = seconds + (task->dir ? 0 : clock_since(start));
	return 0;
}

static int time_stream(const struct dd_task *task, const struct io_plan *plan, struct dd_row *row,
		       struct error *err)
{
	struct io_stream *stream = io_open(plan, err);
	uint64_t start = clock_ns();
	int result;

	if (!stream)
		return -1;
	result = io_run(stream, err);
	if (!result && task->mode == DD_FLUSHED && fsync(plan->fd))
		result = error_errno(err, "cannot flush %s", plan->name);
	if (!result)
		result = finish_as_last_close(task, err);
	if (!result)
		row->own_bytes_per_s = (double)row->bytes / clock_since(start);
	io_close(stream);
	return result;
}

int dd_run_own(const struct dd_task *task, struct dd_row *row, struct error *err)
{
	int flags = O_WRONLY | (task->dir ? O_CREAT : 0) | (task->mode == DD_DIRECT ? O_DIRECT : 0);
	char path[PATH_MAX + NAME_MAX];
	struct io_plan plan = {
		.engine = task->engine,
		.name = path,
		.write = true,
		.span = row->bytes,
		.block_size = task->block_size,
		.depth = 4,
		.max_ios = task->count,
		.streams = 1,
	};
	int result;

	snprintf(path, sizeof(path), "%s%s%s", task->dir ? task->dir : "", task->dir ? "/" : "",
		 task->name);
	plan.fd = region_open_file(path, flags, task->block_size, err);
	if (plan.fd < 0)
		return -1;
	result = time_stream(task, &plan, row, err);
	close(plan.fd);
	return result;
}

static int dd_load(struct material *material, const struct params *params, struct error *err)
{
	struct dd_task task = dd_task(params);
	char path[PATH_MAX];

	material->size = task.block_size * task.count;
	return command_find("dd", path, err);
}

static void dd_describe_input(const struct material *material, const struct params *params,
			      struct result *result)
{
	material_describe(material, result, "%s in blocks of %s", size_format(material->size).text,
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
