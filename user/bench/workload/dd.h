/* SPDX-License-Identifier: GPL-2.0 */
/* One row of the dd comparison: the real dd, and the same writes by mdbench. */
#ifndef BENCH_WORKLOAD_DD_H
#define BENCH_WORKLOAD_DD_H

#include "bench/workload/workload.h"

struct dd_task {
	enum engine engine;
	enum dd_mode mode;
	const char *dir; /* dd's working directory; NULL for a device */
	const char *name; /* the device, or a new file in @dir */
	uint64_t block_size, count;
};

/* The block size and count that @params ask for. */
struct dd_task dd_task(const struct params *params);

/* Sets the row's command, without running it. */
void dd_describe(const struct dd_task *task, struct dd_row *row);

/* Fails only for a stop. If dd fails, or does other work, the row is unavailable and says why. */
int dd_run_real(const struct dd_task *task, struct dd_row *row, struct error *err);
int dd_run_own(const struct dd_task *task, struct dd_row *row, struct error *err);

#endif
