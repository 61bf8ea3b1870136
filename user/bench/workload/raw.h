/* SPDX-License-Identifier: GPL-2.0 */
/* The raw workload, and the parts of it that the raw test is built from. */
#ifndef BENCH_WORKLOAD_RAW_H
#define BENCH_WORKLOAD_RAW_H

#include "bench/engine/io.h"
#include "bench/workload/workload.h"

extern const struct workload raw_workload;

/* These give what was asked, or the default for @params->pattern. */
size_t raw_block_size(const struct params *params);
unsigned int raw_depth(const struct params *params);

/* A region is a worker's own @input->size bytes of the volume, or a file in its directory. */
int region_open(struct worker *worker, bool direct, size_t block_size);
int region_close(struct worker *worker);

/* A spec for one pass over the region, for the caller to adjust. */
struct io_spec region_spec(const struct worker *worker, bool write, size_t block_size,
			   unsigned int depth);

/* Replaces the stream that region_run() will run, and counts. */
int region_prepare(struct worker *worker, const struct io_spec *spec);
int region_run(struct worker *worker);

#endif
