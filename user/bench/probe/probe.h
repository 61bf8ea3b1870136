/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the machine did during a sample. A probe reads whatever it is allowed to, leaves the rest
 * unmeasured, and never fails.
 *
 *	probe_start()			workers wait at the barrier; the clock has not started
 *	  probe_flush_begin(), probe_flush_end()
 *	probe_stop()			the clock has stopped; child processes are reaped
 *
 * One thread at a time calls these. Only the probe_worker_*() pair is for the workers.
 */
#ifndef BENCH_PROBE_PROBE_H
#define BENCH_PROBE_PROBE_H

#include <sys/types.h>

#include "bench/result/result.h"

struct probe;

/* @device is the block device under the target (st_rdev, or a file's st_dev), or 0. */
struct probe *probe_open(dev_t device);
void probe_close(struct probe *probe);

/* These take a millisecond or so. Stopping adds to @usage, so a sample may have untimed gaps. */
void probe_start(struct probe *probe);
void probe_stop(struct probe *probe, struct usage *usage);

/* Cheap enough to call on the clock. */
void probe_flush_begin(struct probe *probe);
void probe_flush_end(struct probe *probe);

/* The process's CPU time so far, with io_uring workers and reaped children. As cheap. */
void probe_cpu_time(double *user_seconds, double *system_seconds);

/*
 * A worker calls the first before the start barrier, and passes its value to the second once it
 * has noted its finishing time, before probe_stop().
 */
uint64_t probe_worker_begin(void);
void probe_worker_end(struct probe *probe, uint64_t begin);

/*
 * Makes the next sample a lock trace. Only threads and processes created after this call, by the
 * calling thread or its new descendants, are traced, and only between probe_start() and
 * probe_stop(). Returns false if tracing is impossible, and the sample can then be left out.
 * Either way probe_trace_finish() follows, and sets @level->trace.
 */
bool probe_trace_prepare(struct probe *probe);
void probe_trace_finish(struct probe *probe, struct level *level);

/* Runs the lock-free calibration, for about 30 ms. Call it beside each sample, off the clock. */
void calibration_measure(unsigned int concurrency, struct calibration *calibration);

/* The amount of dirty page cache at which background write-back starts; 0 if unknown. */
uint64_t probe_dirty_threshold(void);

void environment_probe(struct environment *environment);

#endif
