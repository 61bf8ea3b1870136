/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's perf events, which share a ring buffer. */
#ifndef BENCH_PROBE_TRACE_PERF_RING_H
#define BENCH_PROBE_TRACE_PERF_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PERF_RING_EVENTS 6

struct perf_ring {
	unsigned int cpu;
	size_t data_bytes; /* a power of two, and whole pages */
	int fds[PERF_RING_EVENTS];
	uint64_t ids[PERF_RING_EVENTS];
	size_t nr_events;
	struct perf_event_mmap_page *map;
};

/* Adds an event of whatever runs on the CPU. @filter may be NULL. Returns 0 or a negative errno. */
int perf_ring_add(struct perf_ring *ring, struct perf_event_attr *attributes, const char *filter);
void perf_ring_enable(const struct perf_ring *ring, bool enable);
void perf_ring_close(struct perf_ring *ring);

/* Takes the oldest record, cut to @size bytes. False if the ring is empty. */
bool perf_ring_read(struct perf_ring *ring, void *record, size_t size);

#endif
