/* SPDX-License-Identifier: GPL-2.0 */
/* The order of all measurements. */
#ifndef BENCH_RUN_MEASURE_H
#define BENCH_RUN_MEASURE_H

#include "bench/run/runner.h"

/* Takes every measurement of a fitted plan. The result stays valid after a failure. */
int measure_all(struct runner *runner, struct error *err);

#endif
