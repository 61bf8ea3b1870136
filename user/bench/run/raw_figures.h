/* SPDX-License-Identifier: GPL-2.0 */
/* What the device does without a filesystem, as the measure for the workload. */
#ifndef BENCH_RUN_RAW_FIGURES_H
#define BENCH_RUN_RAW_FIGURES_H

#include "bench/run/runner.h"

/* The progress steps that the function below will take, over all variants. */
unsigned int raw_figures_steps(const struct runner *runner);

/* Fills the run's raw figures, or says why there are none. Variants go in order. */
int raw_figures_measure(struct runner *runner, const struct variant *variant, struct error *err);

#endif
