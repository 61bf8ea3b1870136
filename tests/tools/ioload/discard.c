// SPDX-License-Identifier: GPL-2.0
/* Discards the start of a full device, and keeps the clock running until the memory is free. */

#include <err.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "ioload.h"

/* The rest may stay on the allocator's per-CPU lists, which do not count as free. */
#define FREED_SHARE 0.9
#define PATIENCE_SECONDS 10

static double free_bytes(void)
{
	struct sysinfo info;

	if (sysinfo(&info))
		err(1, "sysinfo");
	return (double)info.freeram * info.mem_unit;
}

void load_discard(struct worker *worker)
{
	uint64_t size, range[2] = { 0, worker->bytes };
	int fd = open_device(worker->path, &size);
	double wanted = free_bytes() + (double)worker->bytes * FREED_SHARE;

	worker_start(worker);
	if (ioctl(fd, BLKDISCARD, range))
		err(1, "%s: discard", worker->path);
	while (free_bytes() < wanted) {
		if (now() - worker->start > PATIENCE_SECONDS)
			errx(1, "%s: the memory did not come back", worker->path);
		usleep(100);
	}
	worker->end = now();
	close(fd);
}
