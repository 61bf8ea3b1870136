/* SPDX-License-Identifier: GPL-2.0 */
/* A page's curves over the number of workers. They need two levels. */
#ifndef BENCH_REPORT_SCALING_CHART_H
#define BENCH_REPORT_SCALING_CHART_H

#include <stdio.h>

#include "bench/result/result.h"

void chart_scaling(FILE *out, const struct run *run);

/* All variants in one chart, if there are several. */
void chart_variants(FILE *out, const struct result *result);

#endif
