/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asked to be measured. */
#ifndef BENCH_PLAN_REQUEST_H
#define BENCH_PLAN_REQUEST_H

#include "bench/plan/lists.h"
#include "bench/target/kind.h"
#include "bench/workload/workload.h"

/* A number that is 0, or a string that is NULL, was not given. Strings point into argv. */
struct request {
	const struct workload *workload;
	struct params params;
	struct target_request target;
	struct fs_spec fs;
	struct levels levels;
	struct axes axes;
	uint64_t repeat;
	const char *engine;
	bool no_sweep, test_verdict, remedies;
};

#endif
