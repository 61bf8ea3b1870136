// SPDX-License-Identifier: GPL-2.0
/* Programs that acknowledge a page after something that only looks like a sync. */
#include <errno.h>
#include <liburing.h>
#include <string.h>
#include <sys/mman.h>

#include "faulty.h"

static char *map_page(void)
{
	int fd = MUST(open("page", O_RDWR));
	char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(EXIT_BROKEN, "mmap");
	close(fd);
	return page;
}

static void mmap_unsynced(bool mended)
{
	char *page = map_page();

	for (int version = 1; version <= VERSIONS; version++) {
		memcpy(page, data_of(version), PAGE_BYTES);
		if (mended)
			MUST(msync(page, PAGE_BYTES, MS_SYNC));
		acknowledge(version);
	}
}

/* Only the last version reaches beyond the range that is synced. */
static void mmap_short_sync(bool mended)
{
	char *page = map_page();

	for (int version = 1; version <= VERSIONS; version++) {
		bool is_last = version == VERSIONS;

		memcpy(page, data_of(version), is_last ? PAGE_BYTES : BLOCK_BYTES);
		MUST(msync(page, mended ? PAGE_BYTES : BLOCK_BYTES, MS_SYNC));
		make_noise();
	}
	acknowledge(VERSIONS);
}

/* sync_file_range() waits for the writes, and leaves them in the disk's cache. */
static void range_unflushed(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));

	for (int version = 1; version <= VERSIONS; version++) {
		MUST(pwrite(fd, data_of(version), PAGE_BYTES, 0));
		MUST(sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT));
		if (mended)
			MUST(fdatasync(fd));
		acknowledge(version);
	}
}

static void must_ring(int result, const char *what)
{
	errno = -result;
	must(result, what);
}

static void complete(struct io_uring *ring)
{
	int count = io_uring_submit(ring);
	struct io_uring_cqe *completion;

	must_ring(count, "io_uring_submit");
	while (count-- > 0) {
		must_ring(io_uring_wait_cqe(ring, &completion), "io_uring_wait_cqe");
		must_ring(completion->res, "a request of io_uring");
		io_uring_cqe_seen(ring, completion);
	}
}

/* The requests of one batch run in any order, unless they are linked. */
static void ring_unlinked(bool mended)
{
	int fd = MUST(open("page", O_WRONLY | O_DIRECT));
	struct io_uring ring;

	must_ring(io_uring_queue_init(2, &ring, 0), "io_uring_queue_init");
	for (int version = 1; version <= VERSIONS; version++) {
		struct io_uring_sqe *request = io_uring_get_sqe(&ring);

		io_uring_prep_write(request, fd, data_of(version), PAGE_BYTES, 0);
		io_uring_sqe_set_flags(request, mended ? IOSQE_IO_LINK : 0);
		io_uring_prep_fsync(io_uring_get_sqe(&ring), fd, IORING_FSYNC_DATASYNC);
		complete(&ring);
		acknowledge(version);
	}
}

/* Takes a completion to mean durable. The file is known to the ring alone, by no descriptor. */
static void ring_registered(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));
	struct io_uring ring;

	must_ring(io_uring_queue_init(1, &ring, 0), "io_uring_queue_init");
	must_ring(io_uring_register_files(&ring, &fd, 1), "io_uring_register_files");
	close(fd);
	for (int version = 1; version <= VERSIONS; version++) {
		struct io_uring_sqe *request = io_uring_get_sqe(&ring);

		io_uring_prep_write(request, 0, data_of(version), PAGE_BYTES, 0);
		io_uring_sqe_set_flags(request, IOSQE_FIXED_FILE);
		request->rw_flags = mended ? RWF_DSYNC : 0;
		complete(&ring);
		acknowledge(version);
	}
}

const struct program unsynced_programs[] = {
	{ "mmap_unsynced", prepare_page, mmap_unsynced, check_page },
	{ "mmap_short_sync", prepare_page, mmap_short_sync, check_page },
	{ "range_unflushed", prepare_page, range_unflushed, check_page },
	{ "ring_unlinked", prepare_page, ring_unlinked, check_page },
	{ "ring_registered", prepare_page, ring_registered, check_page },
	{ 0 },
};
