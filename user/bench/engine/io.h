/* SPDX-License-Identifier: GPL-2.0 */
/* A stream of equal reads or writes to one region of a file or device. */
#ifndef BENCH_ENGINE_IO_H
#define BENCH_ENGINE_IO_H

#include <stdbool.h>
#include <stddef.h>

#include "bench/engine/engine.h"
#include "bench/engine/histogram.h"

#define IO_MAX_DEPTH 4096U
#define IO_MAX_BLOCK_BYTES (1U << 30)
/* No signal ends a write early, so a file is written in pieces that are soon done. */
#define IO_PIECE_BYTES (64U << 20)

struct io_spec {
	enum engine engine;
	const char *name; /* for messages */
	int fd;
	bool write, random;
	uint64_t offset, span; /* the region, which holds at least one block */
	size_t block_size;
	unsigned int depth; /* ENGINE_SYNC has one I/O in flight, whatever this says */
	uint64_t max_ios, max_ns; /* it ends at whichever comes first; 0 is no limit */
	uint64_t seed;
	unsigned int streams; /* how many share the locked-memory limit with it, itself included */
};

struct io_stream;

/* Makes the ring and the data, so call it off the clock, and in the thread that will run it. */
struct io_stream *io_open(const struct io_spec *spec, struct error *err);
void io_close(struct io_stream *stream);

/* Once for each stream. An I/O that moves less than a block is an error. */
int io_run(struct io_stream *stream, struct error *err);

/* Its count is the number of I/Os done. Each is timed from submission until it is reaped. */
const struct histogram *io_latencies(const struct io_stream *stream);

/* Whether io_uring had to do without registered buffers. */
bool io_is_unregistered(const struct io_stream *stream);

/* The memory that a stream takes. */
uint64_t io_memory_bytes(const struct io_spec *spec);

/* As file_write_all(), but a request to stop ends it with EINTR. */
int io_write_all(int fd, const char *data, uint64_t length, uint64_t offset);

#endif
