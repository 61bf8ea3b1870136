/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands that start from saved results. Each prints its errors and returns an exit status. */
#ifndef BENCH_CLI_SAVED_H
#define BENCH_CLI_SAVED_H

#include "bench/report/report.h"

/* mdbench report */
int saved_report(const char *path, const struct report_options *options);

/* mdbench compare; @paths[0] is the baseline. @gate_percent is NULL for no gate. */
int saved_compare(char *const *paths, size_t count, const double *gate_percent,
		  const struct report_options *options);

#endif
