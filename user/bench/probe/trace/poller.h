/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks at the workers' threads and children in /proc, which needs no privilege. That shows where a
 * thread sleeps, but neither a waker nor any spinning. A runnable thread passes for running:
 * the analysis tells the two apart by the CPU time.
 */
#ifndef BENCH_PROBE_TRACE_POLLER_H
#define BENCH_PROBE_TRACE_POLLER_H

#include "bench/probe/counters/disks.h"
#include "bench/probe/trace/blame.h"

#define SHORTEST_POLL_PAUSE_NS 1300000

struct poller;

struct poller *poller_new(const struct schedule *schedule, struct blame *blame,
			  struct stacks *stacks, const struct disk_helpers *own,
			  unsigned int allowed_cpus);
void poller_free(struct poller *poller);

/* Fills in @moment->crowded, and charges the moment. */
void poller_look(struct poller *poller, struct moment *moment);

/* How long to pause after a look that took @cpu_seconds. */
uint64_t poller_pause_ns(struct poller *poller, double cpu_seconds);

#endif
