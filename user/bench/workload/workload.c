// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/workload.h"

#include <fcntl.h>
#include <stdlib.h>

#include "bench/engine/io.h"
#include "lib/file.h"
#include "lib/units.h"

const struct workload *const workloads[] = {
	&extract_workload, &raw_workload,   &dd_workload,   &stat_workload, &read_workload,
	&files_workload,   &msync_workload, &exec_workload, NULL,
};

const char *const engine_names[] = { "uring", "sync", "tar", NULL };
const char *const sharing_names[] = { "private", "shared", "parent", NULL };
const char *const pattern_names[] = { "write", "read", "randwrite", "randread", NULL };

uint64_t amount(const struct params *params, uint64_t given, uint64_t full, uint64_t quick)
{
	if (given)
		return given;
	return params->quick ? quick : full;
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
