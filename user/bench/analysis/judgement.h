/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules in verdict.c found, for wording.c to put into words. */
#ifndef BENCH_ANALYSIS_JUDGEMENT_H
#define BENCH_ANALYSIS_JUDGEMENT_H

#include "bench/analysis/evidence.h"

/* The rule that decided. */
enum finding {
	FINDING_UNDECIDED,
	FINDING_TOO_SHORT,
	FINDING_ONE_LEVEL,
	FINDING_NOISY,
	FINDING_DISTURBED,
	FINDING_SHARED_HARDWARE,
	FINDING_UNEXPLAINED_CPU,
	FINDING_UNEXPLAINED_WAIT,
	FINDING_SPLIT,
	FINDING_CONTRADICTED,
	FINDING_LINEAR,
	FINDING_DRIVER_LOCK,
	FINDING_TRACED_LOCK,
	FINDING_CPU_GROWTH,
	FINDING_BLOCKED,
	FINDING_BANDWIDTH,
	FINDING_IOPS,
	FINDING_LATENCY,
	FINDING_FLUSH,
	FINDING_HELPER,
	FINDING_WRITEBACK,
	FINDING_CPUS,
};

struct judgement {
	const struct result *result;
	const struct run *run;
	struct evidence top; /* the highest level */
	struct evidence fit; /* the highest that has a CPU for each worker, if above one */
	struct evidence one; /* the lowest */
	enum finding finding;
	const struct evidence *decisive; /* top or fit */
};

#endif
