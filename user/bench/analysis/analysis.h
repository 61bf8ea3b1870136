/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that follows from the measurements. These functions look at nothing but a result. */
#ifndef BENCH_ANALYSIS_ANALYSIS_H
#define BENCH_ANALYSIS_ANALYSIS_H

#include "bench/result/result.h"

/* Fills the derived fields and the verdicts. It may be repeated, and accepts a partial result. */
void analysis_run(struct result *result);

/* The level whose locks are worth tracing, or NULL. */
struct level *analysis_trace_level(const struct environment *environment, struct run *run);

/*
 * The sample beside which the calibration's arithmetic was slowest, if that was about half as fast as
 * beside another of the level; otherwise NULL. What the workload measured plays no part.
 */
struct sample *analysis_slowed_sample(struct level *level);

/* After analysis_run(): whether the verdict is open, and the samples disagree enough to be why. */
bool analysis_wants_samples(const struct run *run);

#endif
