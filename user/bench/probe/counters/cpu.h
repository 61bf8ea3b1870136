/* SPDX-License-Identifier: GPL-2.0 */
/* CPU time that is not the process's own. */
#ifndef BENCH_PROBE_COUNTERS_CPU_H
#define BENCH_PROBE_COUNTERS_CPU_H

#include <sched.h>
#include <time.h>

#include "bench/probe/counters/disks.h"
#include "bench/result/result.h"

/* Room for the most CPUs that a kernel can be built for. */
struct cpu_mask {
	cpu_set_t sets[8192 / CPU_SETSIZE];
};

/* The calling thread's affinity. Returns the number of CPUs in it. */
unsigned int cpu_mask_get(struct cpu_mask *mask);
bool cpu_mask_has(const struct cpu_mask *mask, unsigned int cpu);

/* Since boot, summed over the CPUs in a mask. */
struct cpu_idle {
	double idle_seconds, steal_seconds;
	bool valid;
};

void cpu_idle_read(const struct cpu_mask *mask, struct cpu_idle *idle);

struct process_clocks {
	struct process_clock *items; /* by rising process ID */
	size_t count;
};

void process_clocks_read(struct process_clocks *clocks);
void process_clocks_release(struct process_clocks *clocks);

/*
 * Adds to @usage what the kernel's threads have used since @before, and returns their sum. Those
 * that serve other disks than @own's are left out, and so count as other programs.
 */
double helpers_add(struct usage *usage, const struct process_clocks *before,
		   const struct disk_helpers *own);

#endif
