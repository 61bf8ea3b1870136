/* SPDX-License-Identifier: GPL-2.0 */
/* One more sample of the lowest and the highest level, to see where the workers' time goes. */
#ifndef BENCH_RUN_TRACED_PASSES_H
#define BENCH_RUN_TRACED_PASSES_H

#include "bench/run/runner.h"

unsigned int traced_passes_steps(const struct plan *plan);

/* Adds the levels that it traces to the result, if they are not there yet. */
int traced_passes_run(struct runner *runner, struct error *err);

/* After the rounds: takes the very first pass again, if the first use of memory slowed it. */
int traced_passes_retake(struct runner *runner, struct error *err);

#endif
