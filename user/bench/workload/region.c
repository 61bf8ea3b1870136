// SPDX-License-Identifier: GPL-2.0
#include "bench/workload/region.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct region {
	char path[PATH_MAX + 8];
	int fd;
	size_t block_size;
	struct io_stream *stream;
};

int region_check_alignment(const char *name, uint64_t block_size, uint64_t alignment,
			   struct error *err)
{
	if (!alignment || block_size % alignment == 0)
		return 0;
	return error_set(err, EINVAL,
			 "%s: direct I/O needs alignment to %" PRIu64
			 " bytes, and the block size is %" PRIu64,
			 name, alignment, block_size);
}

int region_open_file(const char *path, int flags, size_t block_size, struct error *err)
{
	int fd = open(path, flags | O_CLOEXEC, 0644);
	struct statx st;

	if (fd < 0 && errno == EINVAL && (flags & O_DIRECT))
		return error_set(err, EINVAL, "%s: the filesystem has no direct I/O", path);
	if (fd < 0)
		return error_errno(err, "%s", path);
	if ((flags & O_DIRECT) && !statx(fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &st) &&
	    (st.stx_mask & STATX_DIOALIGN) &&
	    region_check_alignment(path, block_size, st.stx_dio_offset_align, err)) {
		close(fd);
		return -1;
	}
	return fd;
}

int region_open(struct worker *worker, bool direct, size_t block_size)
{
	struct region *region = worker_alloc_state(worker, sizeof(*region));
	const struct job *job = worker->job;
	int flags = (job->read_only ? O_RDONLY : O_RDWR) | (direct ? O_DIRECT : 0);

	if (!region)
		return -1;
	if (job->volume) {
		snprintf(region->path, sizeof(region->path), "%s", job->volume);
	} else {
		snprintf(region->path, sizeof(region->path), "%s/file", worker->dir);
		flags |= O_CREAT | O_EXCL;
	}
	region->fd = region_open_file(region->path, flags, block_size, &worker->err);
	if (region->fd < 0 && worker->err.code == EINVAL)
		return error_hint(&worker->err, "change that, or use --buffered");
	return region->fd < 0 ? -1 : 0;
}

int region_close(struct worker *worker)
{
	struct region *region = worker->state;

	if (!region || region->fd < 0)
		return 0;
	io_close(region->stream);
	return close(region->fd) ? error_errno(&worker->err, "%s", region->path) : 0;
}

struct io_spec region_spec(const struct worker *worker, bool write, size_t block_size,
			   unsigned int depth)
{
	const struct region *region = worker->state;
	const struct job *job = worker->job;
	uint64_t size = job->input->size;

	return (struct io_spec){
		.engine = job->params->engine == ENGINE_URING ? ENGINE_URING : ENGINE_SYNC,
		.name = region->path,
		.fd = region->fd,
		.write = write,
		.offset = job->volume ? worker->index * size : 0,
		.span = size,
		.block_size = block_size,
		.depth = depth,
		.max_ios = size / block_size,
		.seed = worker->index,
		.streams = job->workers,
	};
}

int region_prepare(struct worker *worker, const struct io_spec *spec)
{
	struct region *region = worker->state;

	io_close(region->stream);
	worker->latencies = NULL;
	region->block_size = spec->block_size;
	region->stream = io_open(spec, &worker->err);
	if (!region->stream)
		return -1;
	if (io_is_unregistered(region->stream))
		worker->note =
			"Ran without registered buffers: the locked-memory limit (ulimit -l) is too low for them.";
	return 0;
}

int region_run(struct worker *worker)
{
	struct region *region = worker->state;

	if (io_run(region->stream, &worker->err))
		return -1;
	worker->latencies = io_latencies(region->stream);
	worker->ops = worker->latencies->count;
	worker->bytes = worker->ops * region->block_size;
	return 0;
}
