/* SPDX-License-Identifier: GPL-2.0 */
/* Warnings about figures that would mislead without a word of explanation. */
#ifndef BENCH_ANALYSIS_CAUTIONS_H
#define BENCH_ANALYSIS_CAUTIONS_H

#include "bench/result/result.h"

/* The lowest level that dirties enough to start write-back, if a lower one does not; else 0. */
unsigned int cautions_dirty_crossing(const struct run *run);

void cautions_fill(const struct result *result, struct run *run);

#endif
