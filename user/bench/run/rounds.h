/* SPDX-License-Identifier: GPL-2.0 */
/* The workload's own samples: the traced passes, and the rounds over every level and variant. */
#ifndef BENCH_RUN_ROUNDS_H
#define BENCH_RUN_ROUNDS_H

#include "bench/run/runner.h"

/* The progress steps that rounds_run() will take, unless noise adds some. */
unsigned int rounds_steps(const struct plan *plan);

int rounds_run(struct runner *runner, struct error *err);

#endif
