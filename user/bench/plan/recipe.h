/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that repeat a remedy outside this run. */
#ifndef BENCH_PLAN_RECIPE_H
#define BENCH_PLAN_RECIPE_H

#include "bench/plan/remedy.h"

/* Sets the @apply and the @options of @remedy. */
void recipe_write(const struct remedy_base *base, const struct variant *variant,
		  struct remedy *remedy);

#endif
