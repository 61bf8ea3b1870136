// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/io.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/engine/ring.h"
#include "lib/clock.h"
#include "bench/system/random.h"
#include "bench/system/stop.h"
#include "lib/file.h"

/* Written data repeats no sooner than this, which is beyond a filesystem's compression window. */
#define MIN_PATTERN_BYTES (256 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)
#define MAX_REGISTERED_BYTES GIB
/* Its slot, its entries in the ring, and the kernel's request. */
#define BYTES_PER_IO_IN_FLIGHT 512

struct slot {
	uint64_t submitted_ns;
	uint64_t offset;
};

struct io_stream {
	struct io_spec spec;
	struct io_uring ring;
	bool has_ring, registered;
	char *mapping, *buffers;
	uint64_t mapping_bytes, buffer_bytes;

	uint64_t blocks, next_block, next_source;
	uint64_t ios_left, deadline_ns;
	struct histogram latencies;
	struct slot slots[];
};

static unsigned int real_depth(const struct io_spec *spec)
{
	return spec->engine == ENGINE_URING ? spec->depth : 1;
}

/* Writes only read their buffer, so those in flight can share it. */
static uint64_t io_buffer_bytes(const struct io_spec *spec)
{
	if (spec->write)
		return roundup(MIN_PATTERN_BYTES, spec->block_size);
	return (uint64_t)spec->block_size * real_depth(spec);
}

uint64_t io_memory_bytes(const struct io_spec *spec)
{
	uint64_t bytes = io_buffer_bytes(spec);

	if (bytes >= HUGE_PAGE_BYTES / 2)
		bytes = roundup(bytes, HUGE_PAGE_BYTES);
	return bytes + sizeof(struct io_stream) + real_depth(spec) * BYTES_PER_IO_IN_FLIGHT;
}

/* In a huge page, a large block is one segment for the block layer. */
static int map_buffers(struct io_stream *stream, struct error *err)
{
	uint64_t bytes = io_buffer_bytes(&stream->spec);
	bool huge = bytes >= HUGE_PAGE_BYTES / 2;
	char *mapping;

	stream->buffer_bytes = bytes;
	stream->mapping_bytes = huge ? bytes + 2 * HUGE_PAGE_BYTES : bytes;
	mapping = mmap(NULL, stream->mapping_bytes, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED)
		return error_errno(err, "cannot allocate %s of buffers", size_format(bytes).text);
	stream->mapping = stream->buffers = mapping;
	if (huge) {
		stream->buffers += -(uintptr_t)mapping % HUGE_PAGE_BYTES;
		madvise(stream->buffers, roundup(bytes, HUGE_PAGE_BYTES), MADV_HUGEPAGE);
	}
	return random_fill_large(~stream->spec.seed, stream->buffers, bytes, err);
}

/* Rings count against the same limit, so buffers must leave room for every stream's. */
static bool may_register(const struct io_stream *stream)
{
	struct rlimit limit;

	if (stream->buffer_bytes > MAX_REGISTERED_BYTES || getrlimit(RLIMIT_MEMLOCK, &limit))
		return false;
	return !geteuid() || stream->mapping_bytes <= limit.rlim_cur / 4 * 3 / stream->spec.streams;
}

static int open_ring(struct io_stream *stream, struct error *err)
{
	const unsigned int flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN;
	const struct iovec buffers = { stream->buffers, stream->buffer_bytes };

	if (ring_open(&stream->ring, stream->spec.depth, flags, stream->spec.fd, err))
		return -1;
	stream->has_ring = true;
	stream->registered =
		may_register(stream) && !io_uring_register_buffers(&stream->ring, &buffers, 1);
	return 0;
}

struct io_stream *io_open(const struct io_spec *spec, struct error *err)
{
	struct io_stream *stream =
		calloc(1, sizeof(*stream) + real_depth(spec) * sizeof(struct slot));

	if (!stream) {
		error_format_errno(err, "cannot start I/O to %s", spec->name);
		return NULL;
	}
	stream->spec = *spec;
	stream->blocks = spec->span / spec->block_size;
	stream->ios_left = spec->max_ios ? spec->max_ios : UINT64_MAX;
	if (map_buffers(stream, err) || (spec->engine == ENGINE_URING && open_ring(stream, err))) {
		io_close(stream);
		return NULL;
	}
	return stream;
}

void io_close(struct io_stream *stream)
{
	if (!stream)
		return;
	if (stream->has_ring)
		ring_close(&stream->ring);
	if (stream->mapping)
		munmap(stream->mapping, stream->mapping_bytes);
	free(stream);
}

static uint64_t next_offset(struct io_stream *stream)
{
	uint64_t block = stream->next_block;

	if (stream->spec.random)
		block = random_below(&stream->spec.seed, stream->blocks);
	else
		stream->next_block = block + 1 < stream->blocks ? block + 1 : 0;
	return stream->spec.offset + block * stream->spec.block_size;
}

static char *next_buffer(struct io_stream *stream, unsigned int slot)
{
	if (!stream->spec.write)
		return stream->buffers + slot * stream->spec.block_size;
	stream->next_source += stream->spec.block_size;
	if (stream->next_source == stream->buffer_bytes)
		stream->next_source = 0;
	return stream->buffers + stream->next_source;
}

/* @status is a byte count or a negated errno value. */
static int describe_failure(const struct io_spec *spec, uint64_t offset, ssize_t status,
			    struct error *err)
{
	int code = status < 0 ? (int)-status : ENOSPC;

	if (status >= 0 && !spec->write)
		return error_set(err, EIO, "%s: a read at byte %" PRIu64 " gave %zd bytes of %zu",
				 spec->name, offset, status, spec->block_size);
	return error_set(err, code, "%s: cannot %s %zu bytes at byte %" PRIu64 ": %s", spec->name,
			 spec->write ? "write" : "read", spec->block_size, offset, strerror(code));
}

static int run_sync(struct io_stream *stream, uint64_t now, struct error *err)
{
	const struct io_spec *spec = &stream->spec;

	do {
		uint64_t offset = next_offset(stream), start = now;
		char *buffer = next_buffer(stream, 0);
		ssize_t moved;

		if (spec->write)
			moved = pwrite(spec->fd, buffer, spec->block_size, (off_t)offset);
		else
			moved = pread(spec->fd, buffer, spec->block_size, (off_t)offset);
		if (moved != (ssize_t)spec->block_size)
			return describe_failure(spec, offset, moved < 0 ? -errno : moved, err);
		now = clock_ns();
		histogram_add(&stream->latencies, now - start);
		if (stop_check(err))
			return -1;
	} while (--stream->ios_left && now < stream->deadline_ns);
	return 0;
}

static void queue_io(struct io_stream *stream, unsigned int slot, uint64_t now)
{
	static const int opcodes[2][2] = {
		{ IORING_OP_READ, IORING_OP_READ_FIXED },
		{ IORING_OP_WRITE, IORING_OP_WRITE_FIXED },
	};
	struct io_uring_sqe *sqe = io_uring_get_sqe(&stream->ring);
	uint64_t offset = next_offset(stream);

	io_uring_prep_rw(opcodes[stream->spec.write][stream->registered], sqe, 0,
			 next_buffer(stream, slot), stream->spec.block_size, offset);
	io_uring_sqe_set_flags(sqe, IOSQE_FIXED_FILE);
	io_uring_sqe_set_data64(sqe, slot);
	stream->slots[slot] = (struct slot){ now, offset };
	stream->ios_left--;
}

/*
 * One reading of the clock ends the latencies of all that it reaps and starts those of their
 * replacements. After a failure it queues no more, but still waits for what uses the buffers.
 */
static int run_uring(struct io_stream *stream, uint64_t now, struct error *err)
{
	const struct io_spec *spec = &stream->spec;
	unsigned int in_flight = 0;
	int result = 0;

	while (in_flight < spec->depth && stream->ios_left)
		queue_io(stream, in_flight++, now);
	while (in_flight) {
		unsigned int head, reaped = 0;
		struct io_uring_cqe *cqe;

		if (ring_submit_and_wait(&stream->ring, err))
			return -1;
		now = clock_ns();
		if (!result)
			result = stop_check(err);
		io_uring_for_each_cqe(&stream->ring, head, cqe) {
			unsigned int slot = io_uring_cqe_get_data64(cqe);

			if (cqe->res != (int)spec->block_size && !result)
				result = describe_failure(spec, stream->slots[slot].offset,
							  cqe->res, err);
			histogram_add(&stream->latencies, now - stream->slots[slot].submitted_ns);
			reaped++;
			if (!result && stream->ios_left && now < stream->deadline_ns)
				queue_io(stream, slot, now);
			else
				in_flight--;
		}
		io_uring_cq_advance(&stream->ring, reaped);
	}
	return result;
}

int io_run(struct io_stream *stream, struct error *err)
{
	uint64_t now = clock_ns();

	stream->deadline_ns = stream->spec.max_ns ? now + stream->spec.max_ns : UINT64_MAX;
	return stream->has_ring ? run_uring(stream, now, err) : run_sync(stream, now, err);
}

const struct histogram *io_latencies(const struct io_stream *stream)
{
	return &stream->latencies;
}

bool io_is_unregistered(const struct io_stream *stream)
{
	return stream->has_ring && !stream->registered;
}

int io_write_all(int fd, const char *data, uint64_t length, uint64_t offset)
{
	for (uint64_t done = 0; done < length; done += IO_PIECE_BYTES) {
		if (stop_check(NULL)) {
			errno = EINTR;
			return -1;
		}
		if (file_write_all(fd, data + done, MIN(length - done, IO_PIECE_BYTES),
				   offset + done))
			return -1;
	}
	return 0;
}
