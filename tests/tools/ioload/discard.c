// SPDX-License-Identifier: GPL-2.0
/* Discards the start of a full device, and keeps the clock running until the memory is available. */

#include <err.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ioload.h"

/* Less than all, since the rest of the system allocates meanwhile. */
#define FREED_SHARE 0.99
#define PATIENCE_SECONDS 10

/* MemFree omits the allocator's per-CPU lists, and mdram's pool, which any allocation can take. */
static double free_bytes(void)
{
	FILE *zones = fopen("/proc/zoneinfo", "re");
	double pages = 0;
	char line[256];

	if (!zones)
		err(1, "/proc/zoneinfo");
	while (fgets(line, sizeof(line), zones)) {
		if (strstr(line, "pages free") || strstr(line, " count:") ||
		    strstr(line, "nr_kernel_misc_reclaimable"))
			pages += strtod(strrchr(line, ' '), NULL);
	}
	fclose(zones);
	return pages * (double)getpagesize();
}

void load_discard(struct worker *worker)
{
	uint64_t size, range[2] = { 0, worker->bytes };
	int fd = open_device(worker->path, &size);
	double wanted = free_bytes() + (double)worker->bytes * FREED_SHARE;

	worker_start(worker);
	if (ioctl(fd, BLKDISCARD, range))
		err(1, "%s: discard", worker->path);
	do {
		worker->end = now();
		if (worker->end - worker->start > PATIENCE_SECONDS)
			errx(1, "%s: the memory did not come back", worker->path);
	} while (free_bytes() < wanted);
	close(fd);
}
