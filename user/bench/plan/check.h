/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a variant can run on its target at all. */
#ifndef BENCH_PLAN_CHECK_H
#define BENCH_PLAN_CHECK_H

#include "bench/plan/plan.h"

/* It writes nothing. */
int plan_check(const struct plan *plan, const struct variant *variant, const struct target *target,
	       struct error *err);

/* Adds a note for each block size that would be another in fio. */
void plan_note_block_sizes(struct plan *plan);

#endif
