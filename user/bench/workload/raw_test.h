/* SPDX-License-Identifier: GPL-2.0 */
/* The raw test: what a device does without a filesystem, as the measure for a workload. */
#ifndef BENCH_WORKLOAD_RAW_TEST_H
#define BENCH_WORKLOAD_RAW_TEST_H

#include "bench/workload/workload.h"

/*
 * Indexed by enum raw_passes. Each pass is a phase, with one of the names "write", "overwrite",
 * "read", "randwrite" and "randread".
 */
extern const struct workload raw_tests[];

#endif
