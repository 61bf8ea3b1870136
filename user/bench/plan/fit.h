/* SPDX-License-Identifier: GPL-2.0 */
/* Suits the work to the memory and to every target, or refuses it. */
#ifndef BENCH_PLAN_FIT_H
#define BENCH_PLAN_FIT_H

#include "bench/plan/plan.h"

/* The size that a scratch device should have for the loaded input. */
uint64_t fit_scratch_size(const struct plan *plan);

/*
 * Call once the targets are open. It makes the input's data last, when all else has passed, and
 * a dry run only checks.
 */
int fit_input(struct plan *plan, struct error *err);

#endif
