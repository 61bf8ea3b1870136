/* SPDX-License-Identifier: GPL-2.0 */
/* What is below a target: a block device, or this machine's memory and how much of that it may take. */
#ifndef BENCH_TARGET_BACKING_H
#define BENCH_TARGET_BACKING_H

#include "bench/target/kind.h"

enum backing backing_of_device(dev_t devno);
enum backing backing_of_path(const char *path);

/* Of the block device @devno, or of a partition's disk. They give 0 and false if there is none. */
uint64_t backing_sector_size(dev_t devno);
bool backing_polls(dev_t devno);

/* The bytes that devices in memory may be given. @promised is memory that is about to be taken. */
uint64_t backing_budget(uint64_t promised);

/* The bytes that one target in memory may take. */
uint64_t backing_room(const struct target *target, uint64_t promised);

/* For metadata, and for what a filesystem reserves while it writes. */
static inline uint64_t with_margin(uint64_t bytes)
{
	return bytes / 10 * 9;
}

#endif
