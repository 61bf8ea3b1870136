/* SPDX-License-Identifier: GPL-2.0 */
/* What the reruns of --test-verdict show. */
#ifndef BENCH_ANALYSIS_VERDICT_EXPERIMENTS_H
#define BENCH_ANALYSIS_VERDICT_EXPERIMENTS_H

#include "bench/result/result.h"

/* Needs the run's summary. */
void experiments_fill(struct run *run);

/* Throughput fell about in proportion, in some experiment on the resource of @bottleneck. */
bool experiments_confirm(const struct run *run, enum bottleneck bottleneck);

/* Throughput hardly fell, in every experiment on that resource, on a machine that was not busy. */
bool experiments_clear(const struct result *result, const struct run *run,
		       enum bottleneck bottleneck);

/* The same for one resource, whatever else the machine was doing. */
bool experiments_confirm_resource(const struct run *run, enum resource resource);
bool experiments_clear_resource(const struct run *run, enum resource resource);

#endif
