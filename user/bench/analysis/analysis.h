/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that follows from the measurements. These functions look at nothing but a result. */
#ifndef BENCH_ANALYSIS_ANALYSIS_H
#define BENCH_ANALYSIS_ANALYSIS_H

#include "bench/result/result.h"

/* Fills the derived fields and the verdicts. It may be repeated, and accepts a partial result. */
void analysis_run(struct result *result);

/*
 * The sample beside which the calibration's arithmetic was slowest, if that was about half as fast as
 * beside another of the level; otherwise NULL. What the workload measured plays no part.
 */
struct sample *analysis_slowed_sample(struct level *level);

/* After analysis_run(): whether the level's traced pass was far slower than tracing makes one. */
bool analysis_trace_was_cold(const struct level *level);

/* After analysis_run(): whether the samples differ so much that more are needed. */
bool analysis_wants_samples(const struct run *run);

#endif
