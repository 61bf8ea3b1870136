/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of the dd comparison, and what they show. */
#ifndef BENCH_ANALYSIS_STATS_DD_SUMMARY_H
#define BENCH_ANALYSIS_STATS_DD_SUMMARY_H

#include "bench/result/model.h"

void dd_summary_fill(struct run *run);

/* One more sample could move neither of its medians far. */
bool dd_row_is_settled(const struct dd_row *row);

#endif
