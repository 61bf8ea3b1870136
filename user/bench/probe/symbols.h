/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's function names, and what a call chain has to do with locks. */
#ifndef BENCH_PROBE_SYMBOLS_H
#define BENCH_PROBE_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum activity {
	ACTIVITY_WORK,
	ACTIVITY_LOCKING, /* taking or dropping a lock, perhaps a free one */
	ACTIVITY_CONTENDING, /* in a lock's slow path */
	ACTIVITY_TRACING, /* the cost of looking */
};

struct symbols {
	struct symbol *items; /* by rising address */
	size_t count;
};

/* Reads the format of /proc/kallsyms. Finds nothing if the kernel hides its addresses. */
void symbols_load(struct symbols *symbols, FILE *file);
void symbols_release(struct symbols *symbols);

/*
 * Classifies a call chain, innermost frame first. *@caller is set to the function that wanted the
 * lock, or NULL; it lives as long as @symbols.
 */
enum activity symbols_classify(struct symbols *symbols, const uint64_t *chain, size_t depth,
			       const char **caller);

#endif
