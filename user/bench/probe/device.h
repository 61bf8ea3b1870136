/* SPDX-License-Identifier: GPL-2.0 */
/* A block device's counters. */
#ifndef BENCH_PROBE_DEVICE_H
#define BENCH_PROBE_DEVICE_H

#include <sys/types.h>

#include "bench/result.h"

/* Totals since the device appeared. */
void device_counters_read(dev_t device, struct device_usage *totals);

/* The tightest of this process's version 2 cgroup and its ancestors. */
void device_limits_read(dev_t device, struct device_limits *limits);

/* Parses a sysfs "stat" file. False if the driver has never counted anything. */
bool device_counters_parse(const char *text, struct device_usage *totals);

void device_counters_add(struct device_usage *usage, const struct device_usage *before,
			 const struct device_usage *after);

#endif
