/* SPDX-License-Identifier: GPL-2.0 */
/* One level's measurements, reduced to the shares and factors that the verdict weighs. */
#ifndef BENCH_ANALYSIS_EVIDENCE_H
#define BENCH_ANALYSIS_EVIDENCE_H

#include "bench/result/result.h"

/* Shares run from 0 to about 1. What was not seen is NAN, which fails every comparison. */
struct evidence {
	const struct level *level;
	double workers;
	double scaling; /* the effective concurrency */
	double best_scaling; /* the same between the fastest samples, the least disturbed */
	double noise; /* the larger spread, of this level and of one worker */

	double cpus; /* that the run may use, less what the hypervisor stole */
	double busy_cpus; /* of those */
	double cpu_use; /* busy_cpus / cpus */
	double work_cpu_use; /* the same before the flush */
	double queueing; /* workers waiting for a CPU before the flush, for each CPU */
	bool under_quota; /* a cgroup quota sets cpus */
	double throttled; /* of the quota's periods */
	double stolen; /* of the CPUs, by the hypervisor */
	double foreign; /* of the CPUs, by other programs */
	double helper_use; /* of one CPU, by the busiest kernel thread */
	const char *helper;

	double flush; /* of the time */
	double flush_cpus; /* busy during the flush, if the kernel threads ran only then */
	double waiting; /* of the CPUs that the workers could have filled, and did not */
	double blocked; /* of the workers' time before the flush, neither running nor runnable */

	bool has_counters;
	bool touches_device; /* I/O was done, or cannot be ruled out */
	double bandwidth_use, iops_use; /* of the raw figures */
	bool under_io_limit; /* io.max is tighter than the raw figures */
	double occupancy; /* of the time, with I/O in flight */

	double growth; /* in CPU time per operation, over one worker */
	const char *growth_phase; /* if that is of one phase, and not of all the work */
	double calibration_growth; /* of lock-free work that uses memory as heavily */
	double excess; /* growth / calibration_growth */
	double least_excess; /* the same, from the samples least in its favour */
	double most_excess; /* the same, with the calibration's fastest samples if they excuse less */

	double driver_lock; /* of the workers' CPU time, spinning on mdram's locks */
	double spinning; /* of the CPU time in the trace */
	double locking; /* of that time, taking and dropping locks */
	double sleeping; /* of the workers' time in the trace, on locks */
	const char *lock_site;
};

/* The CPUs that affinity and quota allow; may be a fraction. */
double evidence_usable_cpus(const struct environment *environment);

struct evidence evidence_gather(const struct result *result, const struct run *run,
				const struct level *level);

#endif
