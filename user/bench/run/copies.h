/* SPDX-License-Identifier: GPL-2.0 */
/* Finds how many times each worker must extract a small archive, for its samples to be long enough. */
#ifndef BENCH_RUN_COPIES_H
#define BENCH_RUN_COPIES_H

#include "bench/run/runner.h"

/* Sets @runner->copies, and records it. All variants and levels then do the same work. */
int copies_choose(struct runner *runner, struct error *err);

#endif
