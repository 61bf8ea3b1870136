// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/engine/io.h"
#include "bench/input/verify.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

const char *const engine_names[] = { "uring", "sync", "tar", NULL };
const char *const sharing_names[] = { "private", "shared", "parent", NULL };
const char *const pattern_names[] = { "write", "read", "randwrite", "randread", "randrw", NULL };

uint64_t amount(const struct params *params, uint64_t given, uint64_t full, uint64_t quick)
{
	if (given)
		return given;
	return params->quick ? quick : full;
}

void worker_dir_path(const char *parent, const struct params *params, unsigned int index,
		     char path[PATH_MAX])
{
	const int room = PATH_MAX - 32;

	if (params->sharing == SHARING_SHARED)
		snprintf(path, PATH_MAX, "%.*s/shared", room, parent);
	else
		snprintf(path, PATH_MAX, "%.*s/%u", room, parent, index);
}

struct worker_file worker_file(const struct worker *worker)
{
	const char *volume = worker->volume;
	struct worker_file file;

	snprintf(file.path, sizeof(file.path), volume ? "%s" : "%s/" WORKER_FILE,
		 volume ?: worker->dir);
	return file;
}

void *worker_alloc_state(struct worker *worker, size_t size)
{
	worker->state = calloc(1, size);
	if (!worker->state)
		error_format_errno(&worker->err, "cannot allocate %s", size_format(size).text);
	return worker->state;
}

int worker_write_file(struct worker *worker, const char *name, int flags, const char *data,
		      uint64_t size)
{
	int fd = openat(worker->dir_fd, name, O_WRONLY | O_CLOEXEC | flags, 0644);

	if (fd < 0 || file_close_after(fd, io_write_all(fd, data, size, 0)))
		return error_errno(&worker->err, "cannot write %s/%s", worker->dir, name);
	return 0;
}

struct room need_of_tree(const struct input *input)
{
	uint64_t block = input_disk_bytes(input, 1);
	bool fills_holes = input->traits.lacks & LACKS_HOLES;

	return (struct room){ tree_disk_bytes(&input->tree, block, fills_holes),
			      input->tree.count };
}

struct room need_of_file(const struct input *input)
{
	return (struct room){ input->size, 1 };
}

int worker_verify_file(struct worker *worker)
{
	const struct input *input = worker->job->input;

	return verify_file(worker->dir_fd, WORKER_FILE, input->data, input->size, &worker->err);
}
