/* SPDX-License-Identifier: GPL-2.0 */
/* A page's curves of block I/O. Each draws nothing if the result has no such figures. */
#ifndef BENCH_REPORT_IO_CHART_H
#define BENCH_REPORT_IO_CHART_H

#include <stdio.h>

#include "bench/result/result.h"

/* The rate at the highest level, over the block size or the depth. */
void chart_sweep(FILE *out, const struct result *result);

/* Every sample's rate over its time, in a colour for each level. */
void chart_timeline(FILE *out, const struct run *run);

#endif
