/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What --remedies can try. A remedy is a few values of --vary keys, so a user can run any of them
 * again. Remedies are named in sets, by their bits in one table.
 */
#ifndef BENCH_PLAN_REMEDY_H
#define BENCH_PLAN_REMEDY_H

#include "bench/plan/plan.h"

typedef uint32_t remedy_set;

/* What remedies are chosen for, and set against. */
struct remedy_base {
	const struct plan *plan;
	const struct variant *variant;
	const struct target *target;
	const struct run *run; /* with its verdict */
};

/* Those that could lift a limit which the run has met. */
remedy_set remedies_choose(const struct remedy_base *base);

/* Whether the remedies of @a and of @b can all apply at once. */
bool remedies_combine(remedy_set a, remedy_set b);

/* Makes the base's variant with @set, or fails if that cannot apply. variant_release() follows. */
int remedies_apply(const struct remedy_base *base, remedy_set set, struct variant *variant,
		   struct error *err);

/* Sets the @name and the @cost of @remedy. */
void remedies_describe(const struct remedy_base *base, remedy_set set, struct remedy *remedy);

#endif
