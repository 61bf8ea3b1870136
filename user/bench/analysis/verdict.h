/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of docs/verdict.md. */
#ifndef BENCH_ANALYSIS_VERDICT_H
#define BENCH_ANALYSIS_VERDICT_H

#include "bench/result/result.h"

/* The index of the level for struct judgement's fit; the run has samples. */
size_t verdict_fit_level(const struct environment *environment, const struct run *run);

/* Needs the run's summary. */
void verdict_fill(const struct result *result, struct run *run);

#endif
