/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches a sample from a thread of its own, to see where the workers' time goes. It traces the
 * kernel if it may, and otherwise polls /proc. Either slows the sample, so its times are not kept.
 *
 *	watch_open()
 *	  watch_begin()			before the workers' threads exist
 *	    watch_phase_begin()		before each phase
 *	    watch_phase_done()		and after it
 *	  watch_end()
 *	watch_close()
 *
 * The runner's thread calls all of these.
 */
#ifndef BENCH_PROBE_TRACE_WATCH_H
#define BENCH_PROBE_TRACE_WATCH_H

#include "bench/probe/counters/disks.h"
#include "bench/probe/trace/schedule.h"
#include "bench/result/result.h"

struct watch;

struct watch *watch_open(void);
void watch_close(struct watch *watch);

/* @schedule and @disks must last until watch_end(). */
void watch_begin(struct watch *watch, struct schedule *schedule, const struct disks *disks);

void watch_phase_begin(struct watch *watch);

/* Charges the phase, which has ended, and clears the schedule's start for the next. */
void watch_phase_done(struct watch *watch);

/* The CPU time that the watching thread has taken so far. */
double watch_cpu_seconds(const struct watch *watch);

/* For the caller to free. Its times and its count of operations are the caller's to fill in. */
struct trace *watch_end(struct watch *watch);

#endif
