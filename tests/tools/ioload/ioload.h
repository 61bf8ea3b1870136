/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IOLOAD_H
#define IOLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_SUBJECTS 8

enum trait {
	WRITES = 1 << 0,
	RANDOM = 1 << 1,
	READBACK = 1 << 2, /* every second I/O reads what the one before it wrote */
	MIXED = 1 << 3, /* half of the I/Os write, at random */
	SHUFFLED = 1 << 4, /* as RANDOM, but no block comes twice */
	NARROW = 1 << 5, /* it stays within the first 512 KiB */
	COLD = 1 << 6, /* its buffer is too large for the caches, as in write-back */
	DISCARDED = 1 << 7, /* it discards the device just before the clock starts */
	UNPINNED = 1 << 8, /* it may use any CPU, and so may the driver */
};

/* One worker's work. Each load calls worker_start() when it is ready, and stops the clock itself. */
struct worker {
	const char *path;
	unsigned int traits;
	size_t block;
	unsigned int batch;
	uint64_t bytes;
	unsigned int index;
	unsigned int workers;
	double start;
	double end;
	unsigned int subjects;
	double seconds[MAX_SUBJECTS];
};

double now(void);
void worker_start(struct worker *worker);
void *random_buffer(size_t size);
uint64_t next_random(uint64_t *state);
int open_device(const char *path, uint64_t *size);

/*
 * Too much for the caches. User-Mode Linux may need a mapping on the host for each page, and a
 * process gets 65,530 of them.
 */
#define COLD_BYTES ((size_t)224 << 20)

void load_ring(struct worker *worker);
void load_discard(struct worker *worker);
void load_copy(struct worker *worker);
void load_clone(struct worker *worker);

#endif
