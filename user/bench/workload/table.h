/* SPDX-License-Identifier: GPL-2.0 */
/* The list of workloads. */
#ifndef BENCH_WORKLOAD_TABLE_H
#define BENCH_WORKLOAD_TABLE_H

#include "bench/workload/workload.h"

/* Ends with NULL. The first is the default. */
extern const struct workload *const workloads[];

/* NULL if there is none. */
const struct workload *workload_find(const char *name);

/* Whether the option or --vary key @name applies: the workload lists it, or no workload does. */
bool workload_takes(const struct workload *workload, const char *name);

#endif
