/* SPDX-License-Identifier: GPL-2.0 */
/* The two writers of one row of the dd comparison: the dd program, and mdbench itself. */
#ifndef BENCH_WORKLOAD_DD_H
#define BENCH_WORKLOAD_DD_H

#include "bench/workload/workload.h"

/* The context of a job for either. One worker writes to the volume, or to a new file. */
struct dd_task {
	uint64_t block_size, count;
	/* Gives the mode. If the program fails, or does other work, its worker says so here. */
	struct dd_row *row;
};

extern const struct workload dd_workload, dd_own_workload;

/* The block size and count that @params ask for. */
struct dd_task dd_task(const struct params *params);

/* Sets the command and the bytes of the task's row. @volume is NULL for a file. */
void dd_describe(const struct dd_task *task, const char *volume);

#endif
