/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A virtual machine with free page reporting hands idle memory back to its host. The next use of
 * that memory then takes several times as long, and the guest cannot see why.
 */
#ifndef BENCH_SYSTEM_BALLOON_H
#define BENCH_SYSTEM_BALLOON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BALLOON_DRIVER_DIR "/sys/bus/virtio/drivers/virtio_balloon"

bool balloon_takes_free_pages(const char *driver_dir);

/* Memory that is used once and freed, so that the kernel hands it out next. */
struct fetch {
	char *memory;
	size_t size;
};

/* Takes at most three quarters of the free memory, and none if it cannot be mapped. */
struct fetch balloon_fetch_begin(uint64_t bytes);
/* Each of @parts threads may do one @part. A signal cuts it short. */
void balloon_fetch_part(const struct fetch *fetch, unsigned int part, unsigned int parts);
void balloon_fetch_end(const struct fetch *fetch);

#endif
