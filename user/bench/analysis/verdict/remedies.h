/* SPDX-License-Identifier: GPL-2.0 */
/* What the fresh samples of --remedies show. */
#ifndef BENCH_ANALYSIS_VERDICT_REMEDIES_H
#define BENCH_ANALYSIS_VERDICT_REMEDIES_H

#include "bench/result/result.h"

/* Gives each remedy its speed-up, and puts the best first. */
void remedies_fill(struct run *run);

#endif
