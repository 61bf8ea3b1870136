// SPDX-License-Identifier: GPL-2.0
#include "sector.h"

#include <inttypes.h>
#include <string.h>

#define WORDS (SECTOR / sizeof(uint64_t))
#define UNIFORM_BYTE 0xa5
#define UNIFORM_WORD UINT64_C(0xa5a5a5a5a5a5a5a5)

/* The first word is the stamp. The rest count up from a hash of it, the place and the family. */
static uint64_t step_of(uint64_t offset, uint64_t family, uint64_t stamp)
{
	uint64_t state = family;

	state = random_next(&state) ^ offset;
	state = random_next(&state) ^ stamp;
	return random_next(&state) | 1;
}

void sectors_fill(void *buffer, uint64_t offset, size_t length, uint64_t family, uint64_t stamp)
{
	uint64_t *word = buffer;

	if (stamp < STAMP_FIRST) {
		memset(buffer, stamp == STAMP_ZERO ? 0 : UNIFORM_BYTE, length);
		return;
	}
	for (size_t done = 0; done < length; done += SECTOR) {
		uint64_t step = step_of(offset + done, family, stamp), value = stamp;

#pragma GCC unroll 16
		for (size_t i = 0; i < WORDS; i++, value += step)
			*word++ = value;
	}
}

uint64_t sector_stamp(const void *sector, uint64_t offset, uint64_t family)
{
	const uint64_t *word = sector;
	uint64_t value = word[0], difference = 0;
	uint64_t stamp = value == UNIFORM_WORD ? STAMP_UNIFORM : value;
	uint64_t step = !value || value == UNIFORM_WORD ? 0 : step_of(offset, family, stamp);

#pragma GCC unroll 16
	for (size_t i = 0; i < WORDS; i++, value += step)
		difference |= word[i] ^ value;
	return difference ? STAMP_BAD : stamp;
}

void sectors_check(const void *buffer, uint64_t offset, size_t length, uint64_t family,
		   uint64_t stamp)
{
	for (size_t done = 0; done < length; done += SECTOR) {
		uint64_t found = sector_stamp((const char *)buffer + done, offset + done, family);

		require(found != STAMP_BAD, "the sector at byte %" PRIu64 " is corrupt",
			offset + done);
		require(found == stamp,
			"the sector at byte %" PRIu64 " has stamp %" PRIu64 ", not %" PRIu64,
			offset + done, found, stamp);
	}
}
