/* SPDX-License-Identifier: GPL-2.0 */
/* The comparison with dd: to the device and to a file, in each of three modes. */
#ifndef BENCH_RUN_DD_ROWS_H
#define BENCH_RUN_DD_ROWS_H

#include "bench/run/runner.h"

/* The progress steps that the function below will take, over all variants. */
unsigned int dd_rows_steps(const struct plan *plan);

/* Fills the run's dd rows, if it is to have any. Follows its raw figures. */
int dd_rows_measure(struct runner *runner, const struct variant *variant, struct error *err);

#endif
