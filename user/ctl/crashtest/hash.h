/* SPDX-License-Identifier: GPL-2.0 */
/* Hashes that stand for what they are made from, since 64 bits do not collide within one test. */
#ifndef CTL_CRASHTEST_HASH_H
#define CTL_CRASHTEST_HASH_H

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
	return XXH3_64bits_withSeed(bytes, length, hash);
}

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
	return hash_bytes(hash, &number, sizeof(number));
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, strlen(text) + 1);
}

#endif
