// SPDX-License-Identifier: GPL-2.0
/* Plain calls only: io_uring would hand each look-up to a kernel thread. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bench/system/stop.h"
#include "bench/workload/workload.h"

#define NAME_SIZE 16

static int stat_load(struct input *input, const struct params *params, struct error *err)
{
	(void)err;
	input->count = amount(params, params->count, 100000, 10000);
	return 0;
}

static void stat_describe(const struct input *input, const struct params *params,
			  struct result *result)
{
	(void)params;
	input_describe(input, result, "%" PRIu64 " calls", input->count);
}

static const char *file_name(const struct worker *worker, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, "file%u", worker->index);
	return name;
}

static int stat_setup(struct worker *worker)
{
	char name[NAME_SIZE];

	return worker_write_file(worker, file_name(worker, name), O_CREAT | O_EXCL, NULL, 0);
}

static int stat_run(struct worker *worker)
{
	bool bare = worker->job->params->sharing == SHARING_PRIVATE;
	char name[NAME_SIZE], path[PATH_MAX + NAME_SIZE];
	uint64_t count = worker->job->input->count, components = bare;
	struct stat st;

	snprintf(path, sizeof(path), "%s%s%s", bare ? "" : worker->dir, bare ? "" : "/",
		 file_name(worker, name));
	for (const char *c = path; *c; c++)
		components += *c == '/';
	for (uint64_t i = 0; i < count; i++) {
		if (fstatat(worker->dir_fd, path, &st, 0))
			return error_errno(&worker->err, "cannot stat %s/%s", worker->dir, name);
		if (stop_check(&worker->err))
			return -1;
	}
	worker->ops = count;
	worker->path_components = count * components;
	return 0;
}

static const struct phase_spec phases[] = {
	{ .name = "stat", .run = stat_run },
	{ 0 },
};

const struct workload stat_workload = {
	.name = "stat",
	.summary = "call stat() on one file a worker, over and over",
	.op_unit = "calls",
	.options = OPTIONS("count", "sharing"),
	.sharings = CHOICE(SHARING_SHARED) | CHOICE(SHARING_PARENT) | CHOICE(SHARING_PRIVATE),
	.default_vary = "sharing=shared,parent,private",
	.load = stat_load,
	.describe = stat_describe,
	.setup = stat_setup,
	.phases = phases,
};
