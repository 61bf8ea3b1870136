/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Watches this process's new threads and children through perf events: the lock contention
 * tracepoints, and a timer that samples the kernel's stack. The machine's tracing state is left
 * alone, and other programs are not seen.
 */
#ifndef BENCH_PROBE_TRACER_H
#define BENCH_PROBE_TRACER_H

#include "bench/probe/cpu.h"

struct tracer;

/* Starts disabled. Returns NULL, and sets *@why, if neither source can be had. */
struct tracer *tracer_open(const struct cpu_mask *cpus, char **why);
void tracer_enable(struct tracer *tracer, bool enable);
void tracer_close(struct tracer *tracer, struct trace *trace);

#endif
