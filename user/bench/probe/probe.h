/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the machine did during a sample. A probe reads whatever it is allowed to, leaves the rest
 * unmeasured, and never fails.
 *
 *	probe_start()			workers wait at the barrier; the clock has not started
 *	  probe_flush_begin(), probe_flush_end()
 *	  probe_clock_stop()
 *	probe_stop()			child processes are reaped
 *
 * The thread that opened the probe calls these. Only probe_worker_*() are for the workers.
 */
#ifndef BENCH_PROBE_PROBE_H
#define BENCH_PROBE_PROBE_H

#include <sys/types.h>

#include "bench/probe/trace/watch.h"

struct probe;

/*
 * @disks are those under the target, and must outlast the probe. Their counters are added up. With
 * a @watch the sample is a traced pass, and closing returns its trace. The workers' threads start
 * later.
 */
struct probe *probe_open(const struct disks *disks, unsigned int workers, struct watch *watch);
struct trace *probe_close(struct probe *probe);

/* These take a millisecond or so. Stopping adds to @usage, so a sample may have untimed gaps. */
void probe_start(struct probe *probe);
void probe_stop(struct probe *probe, struct usage *usage);

/* Cheap enough to call on the clock. */
void probe_flush_begin(struct probe *probe, bool by_workers);
void probe_flush_end(struct probe *probe);
void probe_clock_stop(struct probe *probe);

/* The process's CPU time so far, with io_uring workers and reaped children. As cheap. */
void probe_cpu_time(double *user_seconds, double *system_seconds);

/*
 * A worker's thread joins before it does anything else. In each phase it enters before
 * probe_start(), begins and ends its work on the clock, and leaves before probe_stop().
 */
void probe_worker_join(struct probe *probe, unsigned int worker);
void probe_worker_enter(struct probe *probe, unsigned int worker);
void probe_worker_begin(struct probe *probe, unsigned int worker);
void probe_worker_end(struct probe *probe, unsigned int worker);
void probe_worker_leave(struct probe *probe, unsigned int worker);

/* Runs the lock-free calibration, for about 30 ms. Call it beside each sample, off the clock. */
void calibration_measure(unsigned int concurrency, struct calibration *calibration);

/* The amount of dirty page cache at which background write-back starts; 0 if unknown. */
uint64_t probe_dirty_threshold(void);

void environment_probe(struct environment *environment);

#endif
