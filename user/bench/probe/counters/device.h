/* SPDX-License-Identifier: GPL-2.0 */
/* A block device's counters. */
#ifndef BENCH_PROBE_COUNTERS_DEVICE_H
#define BENCH_PROBE_COUNTERS_DEVICE_H

#include <sys/types.h>

#include "bench/probe/counters/disks.h"
#include "bench/result/result.h"

/* Follows a device through the timed parts of one sample. Zero-initialise it, and set @device. */
struct device_meter {
	dev_t device;
	bool seen_on, seen_off; /* the device's iostats switch; both, if it was moved */
	struct device_usage start, total;
};

/* Stopping sets @usage to the sum of all @count meters, over all their timed parts so far. */
void device_meters_start(struct device_meter *meters, size_t count);
void device_meters_stop(struct device_meter *meters, size_t count, struct device_usage *usage);

/* On any of them. False, too, if the driver does not count its I/O. */
bool disks_have_io_in_flight(const struct disks *disks);

/*
 * What they allow together: by mdram's throttle, and by the tightest io.max of this process's
 * version 2 cgroup and its ancestors.
 */
struct device_limits disks_limits(const struct disks *disks);

/* Parses a sysfs "stat" file. False if the driver has never counted anything. */
bool device_counters_parse(const char *text, struct device_usage *totals);

#endif
