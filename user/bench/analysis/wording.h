/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a judgement into words: what limits, the evidence for and against, and what to try. */
#ifndef BENCH_ANALYSIS_WORDING_H
#define BENCH_ANALYSIS_WORDING_H

#include "bench/analysis/judgement.h"

enum bottleneck finding_bottleneck(enum finding finding);
void verdict_describe(const struct judgement *judgement, struct verdict *verdict);

#endif
