/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint as its "format" file describes it. Kernels differ, even in the common header. */
#ifndef BENCH_PROBE_TRACE_TRACEPOINT_H
#define BENCH_PROBE_TRACE_TRACEPOINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A field must end within this much of an entry. */
#define TRACEPOINT_DATA_BYTES 128

struct tracepoint {
	uint64_t id;
	char format[4096];
};

struct tracepoint_field {
	size_t offset, size;
};

/* @name is such as "sched/sched_switch". False if the kernel does not show it. */
bool tracepoint_load(struct tracepoint *tracepoint, const char *name);

/* False unless it has an integer of 1, 4 or 8 bytes, or a pointer, by that @name. */
bool tracepoint_find_field(const struct tracepoint *tracepoint, const char *name,
			   struct tracepoint_field *field);

/* False unless it has an array of characters by that @name. */
bool tracepoint_find_text(const struct tracepoint *tracepoint, const char *name,
			  struct tracepoint_field *field);

uint64_t tracepoint_read_field(struct tracepoint_field field, const void *entry);

#endif
