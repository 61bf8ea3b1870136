/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows threads through the scheduler's events. What a sleep was for is known only at its end,
 * from the thread that ends it. So the changes are kept, and played again when they are settled.
 */
#ifndef BENCH_PROBE_TRACE_THREAD_LOG_H
#define BENCH_PROBE_TRACE_THREAD_LOG_H

#include "bench/probe/counters/disks.h"
#include "bench/probe/trace/blame.h"

enum event_type {
	EVENT_SWITCH, /* @thread leaves the CPU in @state, and @other gets it */
	EVENT_WAKE, /* @thread wakes @other */
	EVENT_FORK, /* @thread starts @other */
	EVENT_FLUSH, /* @thread starts write-back, and so becomes @flusher */
	EVENT_PROFILE, /* whichever thread has the CPU is in @stack */
	EVENT_DEVICE, /* only @io_in_flight counts */
};

/* Threads have the kernel's own numbers, in which 0 is an idle CPU or an interrupt. */
struct event {
	uint64_t time_ns;
	enum event_type type;
	unsigned int cpu;
	bool cpu_is_allowed;
	pid_t thread, other;
	pid_t local_process, local_thread; /* @thread's numbers in this PID namespace */
	enum task_state state;
	const struct stack *stack; /* of a sleep, or of a profile sample */
	const char *flusher; /* such as "flush-8:0"; lives as long as the stacks */
	bool is_kernel_thread; /* @thread is known to be one */
	bool io_in_flight;
};

struct thread_log_cpus {
	unsigned int count; /* one more than the highest that an event can name */
	unsigned int allowed;
	bool have_quota;
};

struct thread_log;

struct thread_log *thread_log_new(const struct schedule *schedule, struct blame *blame,
				  struct stacks *stacks, const struct disk_helpers *own,
				  struct thread_log_cpus cpus);
void thread_log_free(struct thread_log *log);

/* Events come in order of time. */
void thread_log_add(struct thread_log *log, const struct event *event);

/* Charges the timed part of what happened up to @time_ns, and forgets it. */
void thread_log_settle(struct thread_log *log, uint64_t time_ns);

#endif
