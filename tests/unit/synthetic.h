/* SPDX-License-Identifier: GPL-2.0 */
/* Results of imagined machines, for the tests of the analysis and the reports. */
#ifndef TESTS_UNIT_SYNTHETIC_H
#define TESTS_UNIT_SYNTHETIC_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "bench/analysis/analysis.h"

/* cmocka's own comparison is in single precision, and lets a NAN pass. */
#define assert_near(actual, expected, tolerance)                                \
	do {                                                                    \
		if (!(fabs((actual) - (expected)) <= (tolerance)))              \
			fail_msg("%s is %g, not %g", #actual, (double)(actual), \
				 (double)(expected));                           \
	} while (0)

#define assert_mentions(text, part)                                       \
	do {                                                              \
		if (!strstr((text), (part)))                              \
			fail_msg("\"%s\" is not in: %s", (part), (text)); \
	} while (0)

#define SYNTHETIC_OPS 1000
#define SYNTHETIC_BYTES 10000000

/* Rates are per second of wall time, and shares are of that time. */
struct synthetic_level {
	unsigned int n;
	double scaling; /* one worker takes a second; 0 stands for 1 */
	double cpus, helper, foreign, steal, runnable;
	double threads; /* that share the helpers' time; 0 stands for 1 */
	double flush;
	double megabytes, ios, device_busy, driver_lock, handover;
	double calibration; /* growth; 0 stands for 1 */
	bool traced;
	double spinning, sleeping;
};

struct synthetic {
	unsigned int cpus, online_cpus;
	double quota;
	double raw_megabytes, raw_ios, raw_latency, io_max_megabytes;
	bool no_counters, no_calibration;
	double noise; /* 0 stands for 1% */
	struct synthetic_level levels[4];
};

/* Adds a run with three samples a level. */
struct run *synthetic_run(struct result *result, const struct synthetic *machine);

/* A result with one such run, analysed. */
struct result *synthetic_result(const struct synthetic *machine);

/* Two CPUs, and levels 1, 2 and 10 that fill them. */
extern const struct synthetic synthetic_ordinary;

#endif
