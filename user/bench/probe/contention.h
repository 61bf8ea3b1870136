/* SPDX-License-Identifier: GPL-2.0 */
/* Turns lock events and profile samples into time, summed by calling function. */
#ifndef BENCH_PROBE_CONTENTION_H
#define BENCH_PROBE_CONTENTION_H

#include "bench/probe/symbols.h"
#include "bench/result/result.h"

enum lock_event_type {
	LOCK_EVENT_SPIN, /* a wait begins, or goes on in this manner */
	LOCK_EVENT_SLEEP,
	LOCK_EVENT_END,
	LOCK_EVENT_PROFILE,
};

struct lock_event {
	uint64_t time_ns;
	uint64_t lock;
	const char *caller; /* compared by address; must outlive the contention */
	uint32_t thread;
	enum lock_event_type type;
	enum activity activity; /* of a profile sample */
};

struct contention;

struct contention *contention_new(double profile_period_seconds);

/* Events come in order of time. */
void contention_add(struct contention *contention, const struct lock_event *event);

/* Fills in @trace's times, shares and sites, and frees @contention. */
void contention_finish(struct contention *contention, struct trace *trace);

#endif
