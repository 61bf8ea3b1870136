// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "bench/engine/unpack.h"
#include "bench/system/child.h"
#include "bench/system/quote.h"
#include "bench/workload/workload.h"

static int exec_load(struct input *input, const struct params *params, struct error *err)
{
	char path[PATH_MAX];

	if (command_find(params->argv[0], path, err))
		return -1;
	return params->tarball ? input_load_tarball(input, params->tarball, err) : 0;
}

static void exec_describe(const struct input *input, const struct params *params,
			  struct result *result)
{
	char *line = quote_words(params->argv);

	input_describe(input, result, "%s%s%s", line, params->prepare ? ", after: " : "",
		       params->prepare ? params->prepare : "");
	free(line);
}

static int run_in_directory(struct worker *worker, const char *const *argv)
{
	struct command command = { .argv = argv, .dir = worker->dir, .cgroup = worker->cgroup };

	return child_run(&command, worker->index, &worker->err);
}

/* --prepare is a line of shell, which is handed over whole and has nothing put into it. */
static int exec_setup(struct worker *worker)
{
	const char *const prepare[] = { "sh", "-c", worker->job->params->prepare, NULL };
	struct unpack *unpack = unpack_open(ENGINE_SYNC, &worker->err);
	int result;

	if (!unpack)
		return -1;
	result = unpack_run(unpack, &worker->job->input->tree, worker->dir_fd, &worker->err);
	unpack_close(unpack);
	if (!result && prepare[2] && run_in_directory(worker, prepare))
		return error_prefix(&worker->err, "--prepare");
	return result;
}

static int exec_run(struct worker *worker)
{
	worker->ops = 1;
	return run_in_directory(worker, worker->job->params->argv);
}

static const struct phase_spec phases[] = {
	{ .name = "exec", .run = exec_run, .flush = FLUSH_AFTER },
	{ 0 },
};

const struct workload exec_workload = {
	.name = "exec",
	.summary = "run copies of a command, each in its own directory",
	.op_unit = "commands",
	.options = OPTIONS("tarball", "prepare"),
	.takes_command = true,
	.unknown_need = true,
	.keeps_umask = true,
	.exact_repeats = true,
	.load = exec_load,
	.need = need_of_tree,
	.describe = exec_describe,
	.setup = exec_setup,
	.phases = phases,
};
