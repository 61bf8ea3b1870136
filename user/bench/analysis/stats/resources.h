/* SPDX-License-Identifier: GPL-2.0 */
/* What a level used of the CPUs and the device. */
#ifndef BENCH_ANALYSIS_STATS_RESOURCES_H
#define BENCH_ANALYSIS_STATS_RESOURCES_H

#include "bench/result/result.h"

/* What the workers used themselves before the flush. */
double sample_work_cpu_seconds(const struct sample *sample);

struct device_load {
	double share; /* of the tightest capacity below; NAN if none is known */
	enum {
		CAPACITY_BANDWIDTH,
		CAPACITY_IO_RATE,
		CAPACITY_IO_MAX,
		CAPACITY_THROTTLE, /* of mdram */
	} capacity;
	bool is_used; /* I/O was done, or cannot be ruled out */
	bool is_saturated;
	bool is_at_set_limit; /* saturated, at a capacity that no CPU could raise */
};

/* Needs the level's summary. */
struct device_load device_load(const struct run *run, const struct level *level);

/* How many times longer lock-free work takes at @level than with one worker; at least 1. */
double calibration_growth(const struct level *level, const struct level *one);

/* By what share the costliest sample's CPU time for an operation exceeds the median's. */
double cpu_time_noise(const struct level *level);

/* The CPUs that others took, as @foreign_seconds of CPU time in @seconds; 0 if too few to warn of. */
double notable_cpus(const struct result *result, double foreign_seconds, double seconds);

/* The same, at the worst level of a run: for other programs, and for the hypervisor. */
double run_foreign_cpus(const struct result *result, const struct run *run);
double run_stolen_cpus(const struct result *result, const struct run *run);

#endif
