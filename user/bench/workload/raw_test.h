/* SPDX-License-Identifier: GPL-2.0 */
/* The raw test: what a device does without a filesystem, as the measure for a workload. */
#ifndef BENCH_WORKLOAD_RAW_TEST_H
#define BENCH_WORKLOAD_RAW_TEST_H

#include "bench/workload/workload.h"

/* The test whose passes are like the I/O that @workload does with @params. */
const struct workload *raw_test_for(const struct workload *workload, const struct params *params);

/* The median rates of @level, whose samples are of such a test. */
struct raw_level raw_test_rates(const struct level *level);

#endif
