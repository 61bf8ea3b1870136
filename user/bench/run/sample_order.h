/* SPDX-License-Identifier: GPL-2.0 */
/* What one sample is to do. */
#ifndef BENCH_RUN_SAMPLE_ORDER_H
#define BENCH_RUN_SAMPLE_ORDER_H

#include "bench/plan/override.h"
#include "bench/probe/probe.h"
#include "bench/target/target.h"
#include "bench/workload/workload.h"

struct sample_order {
	struct job job; /* the place is filled in from the target */
	struct target *target;
	const struct fs_spec *fs; /* NULL for none */
	const struct overrides *overrides;
	uint64_t memory_bytes; /* that the sample fills, if its workload has no need() */
	bool own_disks, own_cgroups; /* each worker gets one */
	unsigned int at_once; /* the others wait for their turn; 0 for no limit */
	struct strings *notes;
	/* For a traced pass: what watches it, and where its trace goes, even after a failure. */
	struct watch *watch;
	struct trace **trace;
};

/* Whether the workers divide a device or file between them. Otherwise they get directories. */
static inline bool sample_is_on_volume(const struct sample_order *order)
{
	return !order->fs && order->target->kind->is_volume;
}

#endif
