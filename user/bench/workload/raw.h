/* SPDX-License-Identifier: GPL-2.0 */
/* The raw workload, and the defaults of it that the raw test follows. */
#ifndef BENCH_WORKLOAD_RAW_H
#define BENCH_WORKLOAD_RAW_H

#include "bench/workload/workload.h"

extern const struct workload raw_workload;

/* These give what was asked, or the default for @params->pattern. */
size_t raw_block_size(const struct params *params);
unsigned int raw_depth(const struct params *params);

#endif
