/* SPDX-License-Identifier: GPL-2.0 */
/* A worker's own part of a device or file, for the workloads that do block I/O. */
#ifndef BENCH_WORKLOAD_REGION_H
#define BENCH_WORKLOAD_REGION_H

#include "bench/engine/io.h"
#include "bench/workload/workload.h"

/* Opens @input->size bytes of the volume, or a file in the worker's directory. */
int region_open(struct worker *worker, bool direct, size_t block_size);
int region_close(struct worker *worker);

/* A spec for one pass over the region, for the caller to adjust. */
struct io_spec region_spec(const struct worker *worker, bool write, size_t block_size,
			   unsigned int depth);

/* Replaces the stream that region_run() will run, and counts. */
int region_prepare(struct worker *worker, const struct io_spec *spec);
int region_run(struct worker *worker);

/* Fails, naming what is needed, unless direct I/O of @block_size suits @alignment. */
int region_check_alignment(const char *name, uint64_t block_size, uint64_t alignment,
			   struct error *err);

/* open(), with a clear error if the file takes no direct I/O, or none of @block_size. */
int region_open_file(const char *path, int flags, size_t block_size, struct error *err);

#endif
