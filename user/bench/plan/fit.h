/* SPDX-License-Identifier: GPL-2.0 */
/* Suits the work to the memory and to every target, or refuses it. */
#ifndef BENCH_PLAN_FIT_H
#define BENCH_PLAN_FIT_H

#include "bench/plan/plan.h"

/*
 * @targets holds that of each variant. This makes the input's data last, when all else has passed.
 * A dry run only checks.
 */
int plan_fit(struct plan *plan, struct target_set *targets, struct error *err);

#endif
