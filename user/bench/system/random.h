/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers (SplitMix64), equal on every machine. Any value is a good state. */
#ifndef BENCH_SYSTEM_RANDOM_H
#define BENCH_SYSTEM_RANDOM_H

#include <endian.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/error.h"

#define RANDOM_STEP 0x9e3779b97f4a7c15

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t value = *state += RANDOM_STEP;

	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
	value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
	return value ^ (value >> 31);
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
	uint64_t value = random_next(state);

	return bound >> 32 ? value % bound : (value >> 32) * bound >> 32;
}

/* Calls that each fill a multiple of 8 bytes give the same data as one call. */
static inline void random_fill(uint64_t *state, char *buffer, size_t size)
{
	uint64_t value;

	for (; size >= sizeof(value); buffer += sizeof(value), size -= sizeof(value)) {
		value = htole64(random_next(state));
		memcpy(buffer, &value, sizeof(value));
	}
	if (!size)
		return;
	value = htole64(random_next(state));
	memcpy(buffer, &value, size);
}

/* Passes over @count numbers. */
static inline void random_skip(uint64_t *state, uint64_t count)
{
	*state += count * RANDOM_STEP;
}

/* random_fill(), for a buffer of any size: it fails once a stop is requested. */
int random_fill_large(uint64_t seed, char *buffer, uint64_t size, struct error *err);

/*
 * Makes up the path of a new directory in @parent, which no seed repeats. Returns 0, or -1 with errno
 * set, as when that would leave fewer than @room bytes for the names within it.
 */
int random_path(char path[PATH_MAX], const char *parent, int room);

#endif
