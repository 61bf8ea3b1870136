/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict's account: a line for each large part of the loss, or else of the time. */
#ifndef BENCH_ANALYSIS_LINES_H
#define BENCH_ANALYSIS_LINES_H

#include "bench/analysis/judgement.h"

void lines_fill(const struct judgement *judgement, struct verdict *verdict);

#endif
