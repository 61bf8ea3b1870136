/* SPDX-License-Identifier: GPL-2.0 */
/* A region is a worker's own @input->size bytes of the volume, or a file in its directory. */
#ifndef BENCH_WORKLOAD_REGION_H
#define BENCH_WORKLOAD_REGION_H

#include "bench/engine/io.h"
#include "bench/workload/workload.h"

int region_open(struct worker *worker, bool direct, size_t block_size);
int region_close(struct worker *worker);

/* A spec for one pass over the region, for the caller to adjust. */
struct io_spec region_spec(const struct worker *worker, bool write, size_t block_size,
			   unsigned int depth);

/* Replaces the stream that the next two will run. */
int region_prepare(struct worker *worker, const struct io_spec *spec);
int region_warm_up(struct worker *worker, uint64_t ns);

/* It sets the worker's counts, even when it fails. */
int region_run(struct worker *worker);

#endif
