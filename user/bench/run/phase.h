/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's workers, and one phase of their work, with its clock and its flush. */
#ifndef BENCH_RUN_PHASE_H
#define BENCH_RUN_PHASE_H

#include <semaphore.h>

#include "bench/run/pool.h"
#include "bench/run/sample_order.h"

struct sampler {
	const struct sample_order *order;
	struct job job;
	struct sample *sample;
	struct probe *probe;
	struct worker *workers;
	struct pool *pool;
	int cgroups_undo;
	sem_t turns; /* to work, if the order limits that */
	worker_fn *hook; /* for the step that is running */
	/* With a disk each, the workers flush. The last to end its work says when that was. */
	bool workers_flush;
	atomic_uint working;
	uint64_t worked_ns;
	struct error *err;
};

/* Runs @hook in every worker, off the clock. It may be NULL. */
int phase_run_untimed(struct sampler *sampler, worker_fn *hook);

/* Adds its times and counts to the sample, even after a failure. */
int phase_run(struct sampler *sampler, const struct phase_spec *spec);

#endif
