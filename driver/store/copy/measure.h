/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the fastest routine for each kind of copy, by trying them all. */
#ifndef MDRAM_STORE_COPY_MEASURE_H
#define MDRAM_STORE_COPY_MEASURE_H

#include "store/copy/routine.h"

enum mdram_copy_use {
	MDRAM_USE_READ,
	MDRAM_USE_WRITE,
	/* A write whose data is soon read. */
	MDRAM_USE_CACHED_WRITE,
	/* A write to memory that the allocator has just zeroed. */
	MDRAM_USE_FRESH_WRITE,
	MDRAM_NR_USES,
};

enum mdram_copy_size {
	MDRAM_SIZE_SMALL,
	MDRAM_SIZE_LARGE,
	MDRAM_NR_SIZES,
};

/* The least bytes in an I/O of each size. Shorter ones always take memcpy(). */
#define MDRAM_SMALL_COPY_BYTES 4096
#define MDRAM_LARGE_COPY_BYTES 65536

/**
 * struct mdram_routines - a routine for each kind of copy
 * @of: enum mdram_routine
 */
struct mdram_routines {
	u8 of[MDRAM_NR_USES][MDRAM_NR_SIZES];
};

int mdram_copy_measure(struct mdram_routines *best);

#endif
