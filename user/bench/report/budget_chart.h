/* SPDX-License-Identifier: GPL-2.0 */
/* A page's pictures of where the time went. A kind of time has one colour in all of them. */
#ifndef BENCH_REPORT_BUDGET_CHART_H
#define BENCH_REPORT_BUDGET_CHART_H

#include <stdio.h>

#include "bench/result/result.h"

/* A stacked bar for each level that has a budget. */
void chart_budgets(FILE *out, const struct run *run);

/* The flame graphs of the level's traced pass, if it has any stacks. */
void chart_flames(FILE *out, const struct level *level);

#endif
