/* SPDX-License-Identifier: GPL-2.0 */
/* The devices that a sample works on, and which of the kernel's threads serve them. */
#ifndef BENCH_PROBE_COUNTERS_DISKS_H
#define BENCH_PROBE_COUNTERS_DISKS_H

#include <sys/types.h>

#include "lib/base/strings.h"

struct disks {
	const dev_t *devices; /* each is an st_rdev, a file's st_dev, or 0 */
	size_t count;
	const char
		*path; /* in the filesystem, for one whose number is no block device's; or NULL */
};

/* The flushers and journal threads of some disks. Zero-initialise it. */
struct disk_helpers {
	struct strings patterns; /* of their jobs, as the shell's */
	bool are_many;
};

/* Replaces what @helpers held. A filesystem's threads may get new names when it is mounted again. */
void disk_helpers_find(struct disk_helpers *helpers, const struct disks *disks);
void disk_helpers_release(struct disk_helpers *helpers);

/*
 * What to call a kernel thread that does @job, as helper_job() gives it. That is NULL if it works
 * for another disk. The threads of several disks share a name. Any other name is @job.
 */
const char *disk_helpers_name(const struct disk_helpers *helpers, const char *job);

#endif
