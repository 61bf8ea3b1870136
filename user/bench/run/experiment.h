/* SPDX-License-Identifier: GPL-2.0 */
/* --test-verdict: the top level again, with less of one resource at a time. */
#ifndef BENCH_RUN_EXPERIMENT_H
#define BENCH_RUN_EXPERIMENT_H

#include "bench/run/runner.h"

#define EXPERIMENT_COUNT 3

/* Appends EXPERIMENT_COUNT experiments to the run. Follows its raw figures. */
int experiments_run(struct runner *runner, const struct variant *variant, struct error *err);

#endif
