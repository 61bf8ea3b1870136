// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/unpack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/engine/io.h"
#include "bench/engine/ring.h"
#include "bench/system/stop.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"

#define CREATE_FLAGS (O_WRONLY | O_CREAT | O_EXCL)
#define FILE_SLOT 0

struct unpack {
	enum engine engine;
	struct io_uring ring;
	const struct tree *tree;
	int dir_fd;
	struct error *err;
	unpack_feed *feed;
	void *context;
	bool starts_writeback;
};

struct unpack *unpack_open(enum engine engine, struct error *err)
{
	struct unpack *unpack = alloc_zeroed(1, sizeof(*unpack));

	unpack->engine = engine;
	if (engine == ENGINE_URING &&
	    ring_open(&unpack->ring, ENGINE_UNPACK_ENTRIES, IORING_SETUP_COOP_TASKRUN, -1, err)) {
		free(unpack);
		return NULL;
	}
	return unpack;
}

void unpack_close(struct unpack *unpack)
{
	if (unpack && unpack->engine == ENGINE_URING)
		ring_close(&unpack->ring);
	free(unpack);
}

void unpack_set_feed(struct unpack *unpack, unpack_feed *feed, void *context)
{
	unpack->feed = feed;
	unpack->context = context;
}

void unpack_start_writeback(struct unpack *unpack)
{
	unpack->starts_writeback = true;
}

static int fail(const struct unpack *unpack, const struct tree_entry *entry)
{
	return error_errno(unpack->err, "cannot extract %s", entry->path);
}

static bool has_time(const struct tree_entry *entry)
{
	return entry->inode->mtime.tv_nsec != UTIME_OMIT;
}

static int set_time(const struct unpack *unpack, const struct tree_entry *entry)
{
	const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, entry->inode->mtime };

	if (!has_time(entry))
		return 0;
	return utimensat(unpack->dir_fd, entry->path, times, AT_SYMLINK_NOFOLLOW);
}

static int write_contents(int fd, const struct tree_inode *inode)
{
	if (!inode->sparse)
		return io_write_all(fd, inode->data, inode->size, 0);
	for (size_t i = 0; i < inode->extent_count; i++) {
		const struct tree_extent *extent = &inode->extents[i];

		if (io_write_all(fd, extent->data, extent->length, extent->offset))
			return -1;
	}
	return ftruncate(fd, (off_t)inode->size);
}

static int create_file(const struct unpack *unpack, const struct tree_entry *entry)
{
	const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, entry->inode->mtime };
	int fd = openat(unpack->dir_fd, entry->path, CREATE_FLAGS | O_CLOEXEC, entry->inode->mode);

	if (fd < 0)
		return -1;
	return file_close_after(fd, write_contents(fd, entry->inode) ||
					    (unpack->starts_writeback &&
					     sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE)) ||
					    (has_time(entry) && futimens(fd, times)));
}

static bool goes_on_ring(const struct unpack *unpack, const struct tree_entry *entry)
{
	return unpack->engine == ENGINE_URING && entry->inode->type == TREE_FILE &&
	       !tree_is_hard_link(entry) && !entry->inode->sparse &&
	       entry->inode->size <= IO_CHUNK_BYTES;
}

static void link_request(struct io_uring_sqe *sqe, size_t index, unsigned int flags)
{
	io_uring_sqe_set_data64(sqe, index);
	io_uring_sqe_set_flags(sqe, flags | IOSQE_IO_LINK | IOSQE_CQE_SKIP_SUCCESS);
}

/* Opening into the slot closes the file before it, which saves a request for each. */
static void queue_file(struct unpack *unpack, size_t index)
{
	const struct tree_entry *entry = &unpack->tree->entries[index];
	struct io_uring_sqe *sqe = io_uring_get_sqe(&unpack->ring);

	io_uring_prep_openat_direct(sqe, unpack->dir_fd, entry->path, CREATE_FLAGS,
				    entry->inode->mode, FILE_SLOT);
	link_request(sqe, index, 0);
	if (!entry->inode->size)
		return;
	sqe = io_uring_get_sqe(&unpack->ring);
	io_uring_prep_write(sqe, FILE_SLOT, entry->inode->data, entry->inode->size, 0);
	link_request(sqe, index, IOSQE_FIXED_FILE);
	if (!unpack->starts_writeback)
		return;
	sqe = io_uring_get_sqe(&unpack->ring);
	io_uring_prep_sync_file_range(sqe, FILE_SLOT, 0, 0, SYNC_FILE_RANGE_WRITE);
	link_request(sqe, index, IOSQE_FIXED_FILE);
}

static int short_write_cause(const struct tree_inode *inode)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_FSIZE, &limit) && inode->size > limit.rlim_cur ? EFBIG : ENOSPC;
}

/*
 * The queued requests are one chain, which one kernel worker runs from end to end. It posts one
 * completion: that of the first request to fail or fall short, or else that of the last close.
 */
static int run_chain(struct unpack *unpack, size_t last_index)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(&unpack->ring);
	const struct tree_entry *entry;
	struct io_uring_cqe *cqe;
	int status;

	io_uring_prep_close_direct(sqe, FILE_SLOT);
	io_uring_sqe_set_data64(sqe, last_index);
	if (ring_submit_and_wait(&unpack->ring, unpack->err))
		return -1;
	if (io_uring_peek_cqe(&unpack->ring, &cqe))
		return error_set(unpack->err, EIO, "io_uring lost a completion");
	entry = &unpack->tree->entries[io_uring_cqe_get_data64(cqe)];
	status = cqe->res;
	io_uring_cqe_seen(&unpack->ring, cqe);
	if (!status)
		return 0;
	errno = status < 0 ? -status : short_write_cause(entry->inode);
	return fail(unpack, entry);
}

/* Directories are made by a plain call, as a failed mkdirat would not cancel a chain. */
static int start_entry(struct unpack *unpack, size_t index)
{
	const struct tree_entry *entry = &unpack->tree->entries[index];

	if (goes_on_ring(unpack, entry))
		queue_file(unpack, index);
	else if (entry->inode->type == TREE_DIRECTORY)
		return mkdirat(unpack->dir_fd, entry->path, entry->inode->mode | S_IRWXU);
	else if (entry->inode->type == TREE_FILE && !tree_is_hard_link(entry))
		return create_file(unpack, entry);
	return 0;
}

/* What needs the batch's files to exist, or has no io_uring request. */
static int finish_entry(const struct unpack *unpack, const struct tree_entry *entry)
{
	const struct tree_inode *inode = entry->inode;

	if (tree_is_hard_link(entry))
		return linkat(unpack->dir_fd, inode->first_path, unpack->dir_fd, entry->path, 0);
	if (inode->type == TREE_SYMLINK)
		return symlinkat(inode->data, unpack->dir_fd, entry->path) ||
		       set_time(unpack, entry);
	return goes_on_ring(unpack, entry) ? set_time(unpack, entry) : 0;
}

static int unpack_batch(struct unpack *unpack, size_t first, size_t end)
{
	const struct tree_entry *entries = unpack->tree->entries;

	for (size_t i = first; i < end; i++)
		if (start_entry(unpack, i))
			return fail(unpack, &entries[i]);
	if (unpack->engine == ENGINE_URING && io_uring_sq_ready(&unpack->ring) &&
	    run_chain(unpack, end - 1))
		return -1;
	for (size_t i = first; i < end; i++)
		if (finish_entry(unpack, &entries[i]))
			return fail(unpack, &entries[i]);
	return 0;
}

/* Last and innermost first: adding to a directory changes its time, and needs it writable. */
static int finish_directories(const struct unpack *unpack)
{
	for (size_t i = unpack->tree->count; i-- > 0;) {
		const struct tree_entry *entry = &unpack->tree->entries[i];
		mode_t mode = entry->inode->mode;

		if (entry->inode->type != TREE_DIRECTORY)
			continue;
		if (stop_check(unpack->err))
			return -1;
		if (set_time(unpack, entry) ||
		    ((mode & S_IRWXU) != S_IRWXU && fchmodat(unpack->dir_fd, entry->path, mode, 0)))
			return fail(unpack, entry);
	}
	return 0;
}

/* A chain cannot be stopped, so a batch is bounded in bytes as well. */
static size_t batch_end(const struct unpack *unpack, size_t first)
{
	const struct tree *tree = unpack->tree;
	/* The ring must hold the requests of each entry, and one to close. */
	size_t most = ENGINE_UNPACK_ENTRIES / (2 + unpack->starts_writeback) - 1;
	size_t end = first, last = MIN(first + most, tree->count);

	for (uint64_t bytes = 0; end < last && bytes < IO_CHUNK_BYTES; end++)
		bytes += tree->entries[end].inode->size;
	return end;
}

int unpack_run(struct unpack *unpack, const struct tree *tree, int dir_fd, struct error *err)
{
	unpack->tree = tree;
	unpack->dir_fd = dir_fd;
	unpack->err = err;
	for (size_t first = 0, end; first < tree->count; first = end) {
		end = batch_end(unpack, first);
		if (stop_check(err) ||
		    (unpack->feed && unpack->feed(unpack->context, end - first)) ||
		    unpack_batch(unpack, first, end))
			return -1;
	}
	return finish_directories(unpack);
}
