/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IOLOAD_H
#define IOLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One worker's work. Each load calls worker_start() when it is ready, and stops the clock itself. */
struct worker {
	const char *path;
	bool write;
	bool random;
	/* Every second I/O reads what the one before it wrote. */
	bool readback;
	size_t block;
	unsigned int batch;
	uint64_t bytes;
	unsigned int index;
	unsigned int workers;
	double start;
	double end;
};

double now(void);
void worker_start(struct worker *worker);
void *random_buffer(size_t size);
uint64_t next_random(uint64_t *state);
int open_device(const char *path, uint64_t *size);

void load_ring(struct worker *worker);
void load_discard(struct worker *worker);
void load_copy(struct worker *worker);
void load_clone(struct worker *worker);

#endif
