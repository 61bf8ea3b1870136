/* SPDX-License-Identifier: GPL-2.0 */
/* The plan in words, for --dry-run. */
#ifndef BENCH_PLAN_PRINT_H
#define BENCH_PLAN_PRINT_H

#include <stdio.h>

#include "bench/plan/plan.h"

/* Follows plan_record() of a fitted plan into @result. */
void plan_print(const struct plan *plan, const struct target_set *targets,
		const struct result *result, FILE *stream);

#endif
