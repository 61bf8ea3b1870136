/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a plan into a result. */
#ifndef BENCH_PLAN_RECORD_H
#define BENCH_PLAN_RECORD_H

#include "bench/plan/plan.h"

/* Gives @result an empty run for each variant. */
void plan_record_variants(const struct plan *plan, struct result *result);

/* Follows that. Fills in the settings, the input and the targets, as far as the plan has got. */
void plan_record(const struct plan *plan, const struct target_set *targets, struct result *result);

#endif
