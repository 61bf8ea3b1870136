/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of power cuts share. */
#ifndef MDTEST_CUTS_H
#define MDTEST_CUTS_H

#include "sector.h"
#include "transfer.h"

/* A scratch device with a write cache, and a descriptor for direct I/O. */
struct cached_disk {
	struct control_device device;
	int fd;
};

struct cached_disk cached_disk_new(uint64_t size, uint32_t sector_size, uint32_t flags);
void cached_disk_close(struct cached_disk *disk);
bool cached_disk_is_atomic(const struct cached_disk *disk);

/* Reads the first @size bytes of @device. */
void device_read(const struct control_device *device, char *buffer, size_t size);

/* Likewise of what a power cut leaves. */
void cut_read(const struct cached_disk *disk, enum mdram_lose lose, uint64_t seed, char *buffer,
	      size_t size);

#endif
