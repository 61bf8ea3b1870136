/* SPDX-License-Identifier: GPL-2.0 */
/* One sample: a clean target, N workers, the clocks and the probes. */
#ifndef BENCH_RUN_SAMPLE_H
#define BENCH_RUN_SAMPLE_H

#include "bench/probe/probe.h"
#include "bench/run/override.h"

struct sample_order {
	struct job job; /* the place is filled in from the target */
	struct target *target;
	const struct fs_spec *fs;
	const struct overrides *overrides;
	struct strings *notes;
	/* A probe that is prepared to trace locks, in place of the sample's own. */
	struct probe *tracer;
};

/* The target stays as the workers left it. sample_release() follows even a failure. */
int sample_take(const struct sample_order *order, struct sample *sample, struct error *err);

/* The directory of worker @index under the target's. */
void sample_worker_dir(const struct target *target, const struct params *params, unsigned int index,
		       char path[PATH_MAX]);

#endif
