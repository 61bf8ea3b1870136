/* SPDX-License-Identifier: GPL-2.0 */
/* What a run measures, in the order in which measure.c does. Each prefix has a file of its name. */
#ifndef BENCH_RUN_MEASUREMENTS_H
#define BENCH_RUN_MEASUREMENTS_H

#include "bench/run/runner.h"

/* The progress steps that the function below will take. */
unsigned int raw_figures_steps(const struct runner *runner, const struct variant *variant);

/* Fills the run's raw figures, or says why there are none. Variants go in order. */
int raw_figures_measure(struct runner *runner, const struct variant *variant, struct error *err);

/* The progress steps that the function below will take. */
unsigned int dd_rows_steps(const struct plan *plan, const struct variant *variant);

/* Fills the dd rows of each run that is to have any. Follows the raw figures. */
int dd_rows_measure(struct runner *runner, struct error *err);

/* Sets @runner->copies, and records it. All variants and levels then do the same work. */
int copies_choose(struct runner *runner, struct error *err);

/* The progress steps that rounds_run() will take, unless noise adds some. */
unsigned int rounds_steps(const struct plan *plan);

/* The workload's own samples, of every level and variant. */
int rounds_run(struct runner *runner, struct error *err);

#define EXPERIMENT_COUNT 3

/* Appends EXPERIMENT_COUNT experiments to the run. Follows its raw figures. */
int experiments_run(struct runner *runner, const struct variant *variant, struct error *err);

/* A guess, for the progress bar. */
#define REMEDY_STEPS 40

/* Follows all else. It aims to take @seconds, for all the variants together. */
int remedies_run(struct runner *runner, double seconds, struct error *err);

#endif
