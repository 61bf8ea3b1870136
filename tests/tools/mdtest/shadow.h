/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a file must hold. Each write has a generation, from which its bytes follow. A byte must be
 * that of the last write that was accepted there, or of a later one that was refused.
 */
#ifndef SHADOW_H
#define SHADOW_H

#include "mdtest.h"

/* Writes begin and end at multiples of this, and so within sectors and pages. */
#define UNIT ((size_t)1000)
#define MAX_UNITS 16384
#define MAX_REFUSALS 64

struct extent {
	uint32_t first, count; /* in units */
	uint32_t generation;
};

/* A zeroed one is for a file that does not exist. */
struct shadow {
	uint32_t generation[MAX_UNITS]; /* 0 for a hole */
	uint32_t units;
	struct extent refusals[MAX_REFUSALS];
	size_t refusal_count;
};

void shadow_fill(void *buffer, const struct extent *write);
void shadow_accept(struct shadow *shadow, const struct extent *write);
void shadow_refuse(struct shadow *shadow, const struct extent *write);

/* Compares the file with what it must hold. Returns the bytes of it that were accepted. */
uint64_t shadow_check(const struct shadow *shadow, const char *path);

#endif
