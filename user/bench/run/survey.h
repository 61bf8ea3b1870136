/* SPDX-License-Identifier: GPL-2.0 */
/* What a workload is measured against: the raw device, and dd. */
#ifndef BENCH_RUN_SURVEY_H
#define BENCH_RUN_SURVEY_H

#include "bench/plan/plan.h"

/* The progress steps that the two below will take, over all variants. */
unsigned int survey_steps(const struct plan *plan);

/* Fills the run's raw figures, or says why there are none. Variants go in order. */
int survey_raw(struct plan *plan, const struct variant *variant, struct error *err);

/* Fills the run's dd rows, if it is to have any. Follows survey_raw(). */
int survey_dd(struct plan *plan, const struct variant *variant, struct error *err);

/* Sorts @values. */
double survey_median(double *values, size_t count);

#endif
