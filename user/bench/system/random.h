/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers (SplitMix64), equal on every machine. Any value is a good state. */
#ifndef BENCH_SYSTEM_RANDOM_H
#define BENCH_SYSTEM_RANDOM_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
	value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
	return value ^ (value >> 31);
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
	uint64_t value = random_next(state);

	return bound >> 32 ? value % bound : (value >> 32) * bound >> 32;
}

static inline void random_fill(uint64_t *state, char *buffer, size_t size)
{
	uint64_t value;

	for (; size >= sizeof(value); buffer += sizeof(value), size -= sizeof(value)) {
		value = htole64(random_next(state));
		memcpy(buffer, &value, sizeof(value));
	}
	value = htole64(random_next(state));
	memcpy(buffer, &value, size);
}

#endif
