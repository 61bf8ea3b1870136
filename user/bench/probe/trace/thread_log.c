// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/thread_log.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/probe/counters/tasks.h"
#include "lib/base/alloc.h"
#include "lib/base/clock.h"
#include "lib/base/strings.h"

/* 32 MiB. A sleep that outlasts so many changes is followed only for its last part. */
#define MOST_CHANGES (1U << 19)
#define MOST_MOMENTS 20011 /* for one settling; a prime, to stay out of step with any work */
#define MOST_CHARGES (1U << 22) /* so many workers get fewer moments */
#define SHORTEST_MOMENT_NS 10007

struct thread {
	pid_t id;

	/* As of the latest event. */
	int worker;
	bool is_own_thread;
	const char *name, *flusher_name; /* of a kernel thread */
	const struct stack *running_in, *slept_in;
	bool woken_early; /* before it had left the CPU */
	size_t latest; /* the number of its latest change, counting from 1 */

	/* As far as the changes have been played. */
	struct task task;
	bool fills_cpu, is_listed, flushes_target;
};

struct change {
	uint64_t time_ns;
	struct thread *thread; /* NULL for the device */
	struct task task;
	bool is_busy; /* it fills an allowed CPU, or has I/O in flight */
	bool flushes_target;
};

struct thread_log {
	const struct schedule *schedule;
	struct blame *blame;
	struct stacks *stacks;
	const struct disk_helpers *own;
	struct thread_log_cpus cpus;
	pid_t process;

	void *threads; /* a tree of tsearch() */
	struct change *changes;
	size_t nr_changes, nr_settled;

	/* As far as the changes have been played. */
	uint64_t settled_ns;
	struct thread **listed; /* the workers' threads */
	size_t nr_listed;
	struct thread **flushers; /* that are at work for the target */
	size_t nr_flushers;
	unsigned int filled_cpus;
	bool io_in_flight;

	unsigned int taken_cpus; /* of the allowed, by any program, as of the latest event */
	struct cpu {
		struct thread *current;
		bool is_taken;
	} each_cpu[];
};

struct thread_log *thread_log_new(const struct schedule *schedule, struct blame *blame,
				  struct stacks *stacks, const struct disk_helpers *own,
				  struct thread_log_cpus cpus)
{
	struct thread_log *log = alloc_zeroed(1, sizeof(*log) + cpus.count * sizeof(struct cpu));

	log->schedule = schedule;
	log->blame = blame;
	log->stacks = stacks;
	log->own = own;
	log->cpus = cpus;
	log->process = getpid();
	return log;
}

void thread_log_free(struct thread_log *log)
{
	tdestroy(log->threads, free);
	free(log->changes);
	free(log->listed);
	free(log->flushers);
	free(log);
}

static int by_id(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static struct thread *thread_of(struct thread_log *log, pid_t id)
{
	struct thread *const *found = tfind(&id, &log->threads, by_id);
	struct thread *thread;

	if (found || !id)
		return found ? *found : NULL;
	thread = alloc_zeroed(1, sizeof(*thread));
	thread->id = id;
	thread->worker = thread->task.worker = NO_WORKER;
	alloc_check(tsearch(thread, &log->threads, by_id));
	return thread;
}

/* The thread's latest state, which may still be corrected. */
static struct task *latest_task(struct thread_log *log, struct thread *thread)
{
	if (thread->latest <= log->nr_settled)
		return &thread->task;
	return &log->changes[thread->latest - log->nr_settled - 1].task;
}

static bool is_flushing(const struct stack *stack)
{
	return stack && (stack->flags & FUNCTION_FLUSHER);
}

/*
 * Other programs' threads are left out. Those of other disks are followed, since a worker may wait
 * for one, but they are no part of the run. Write-back that began before the trace is another disk's.
 */
static void change(struct thread_log *log, struct thread *thread, const struct event *event,
		   enum task_state state, const struct stack *stack)
{
	const char *name = is_flushing(stack) ? thread->flusher_name ?: "flush-?" : thread->name;
	const char *own_name;

	if (thread->worker == NO_WORKER && !thread->name)
		return;
	own_name = name ? disk_helpers_name(log->own, name) : NULL;
	*ARRAY_APPEND(log->changes, log->nr_changes) = (struct change){
		.time_ns = event->time_ns,
		.thread = thread,
		.task = { thread->worker, thread->is_own_thread, own_name ?: name, state, stack,
			  NULL, false },
		.is_busy = state == TASK_RUNNING && event->cpu_is_allowed && (own_name || !name),
		.flushes_target = own_name && is_flushing(stack),
	};
	thread->latest = log->nr_settled + log->nr_changes;
}

/* A kernel worker bears the name of its job, and may have gone on to the next by now. */
static void identify(struct thread_log *log, struct thread *thread, const struct event *event)
{
	struct task_status status = { .name = "kernel thread" };

	if (thread->worker == NO_WORKER && event->local_process == log->process) {
		thread->worker = schedule_worker_of(log->schedule, event->local_thread);
		thread->is_own_thread = true;
	}
	if (!event->is_kernel_thread || thread->name)
		return;
	if (event->local_thread > 0)
		task_read_status(event->local_thread, event->local_thread, &status);
	if (string_starts(status.name, "kworker/"))
		status.name[strlen("kworker")] = '\0';
	thread->name = stacks_function(log->stacks, status.name)->name;
}

static void leave_cpu(struct thread_log *log, struct thread *thread, const struct event *event)
{
	identify(log, thread, event);
	thread->slept_in = event->state == TASK_ASLEEP ? event->stack : NULL;
	change(log, thread, event, event->state,
	       event->state == TASK_RUNNABLE ? thread->running_in : event->stack);
}

static bool has_free_cpu(const struct thread_log *log)
{
	return log->taken_cpus < log->cpus.allowed && !log->cpus.have_quota;
}

/* Waking takes time even while a CPU is free. That is part of the wait, and no lack of CPUs. */
static bool was_only_waking(const struct thread_log *log, const struct thread *thread)
{
	const struct stack *sleep = thread->slept_in;

	return sleep && sleep->precedence >= PRECEDENCE_FUTEX && sleep->kind != TIME_SLEEP &&
	       has_free_cpu(log);
}

static void take_cpu(struct thread_log *log, struct thread *thread, const struct event *event)
{
	struct task *task = latest_task(log, thread);

	if (task->state == TASK_ASLEEP && thread->woken_early)
		task->state = TASK_RUNNABLE;
	if (task->state == TASK_RUNNABLE && was_only_waking(log, thread))
		task->state = TASK_ASLEEP;
	task->is_beside_free_cpu = task->state == TASK_RUNNABLE && has_free_cpu(log);
	thread->woken_early = false;
	change(log, thread, event, TASK_RUNNING, thread->running_in);
}

static void mark_cpu(struct thread_log *log, const struct event *event, bool is_taken)
{
	struct cpu *cpu = &log->each_cpu[event->cpu];

	if (event->cpu_is_allowed)
		log->taken_cpus += is_taken - cpu->is_taken;
	cpu->is_taken = is_taken;
}

static void add_switch(struct thread_log *log, const struct event *event)
{
	struct thread *from = thread_of(log, event->thread);
	struct thread *to = thread_of(log, event->other);
	struct thread *expected = log->each_cpu[event->cpu].current;

	/* An event was lost. */
	if (expected && expected != from && latest_task(log, expected)->state == TASK_RUNNING)
		change(log, expected, event, TASK_ASLEEP, NULL);
	if (from)
		leave_cpu(log, from, event);
	if (to)
		take_cpu(log, to, event);
	log->each_cpu[event->cpu].current = to;
	mark_cpu(log, event, to);
}

static void add_wake(struct thread_log *log, const struct event *event)
{
	struct thread *waker = thread_of(log, event->thread);
	struct thread *thread = thread_of(log, event->other);
	struct task *task = thread ? latest_task(log, thread) : NULL;

	if (!task)
		return;
	if (task->state == TASK_RUNNING) {
		thread->woken_early = true;
	} else if (task->state != TASK_RUNNABLE) {
		task->awaited = waker ? &waker->task : NULL;
		change(log, thread, event, TASK_RUNNABLE, thread->slept_in);
	}
}

/* The number may have been another thread's. What the runner starts are the workers themselves. */
static void add_fork(struct thread_log *log, const struct event *event)
{
	const struct thread *parent = thread_of(log, event->thread);
	struct thread *child = thread_of(log, event->other);

	if (!parent || !child)
		return;
	child->worker =
		parent->worker == (int)log->schedule->nr_workers ? NO_WORKER : parent->worker;
	child->is_own_thread = child->woken_early = false;
	child->name = child->flusher_name = NULL;
	child->running_in = child->slept_in = NULL;
	change(log, child, event, TASK_RUNNABLE, NULL);
}

/* One kernel worker flushes now this disk, and now that. It may be done before any profile sample. */
static void add_flush(struct thread_log *log, const struct event *event)
{
	struct thread *thread = thread_of(log, event->thread);
	const struct function *frame = stacks_function(log->stacks, "wb_workfn");

	if (!thread)
		return;
	identify(log, thread, event);
	thread->flusher_name = event->flusher;
	if (!is_flushing(thread->running_in))
		thread->running_in = stacks_add(log->stacks, &frame, 1);
	change(log, thread, event, TASK_RUNNING, thread->running_in);
}

/* A sample stands for the thread's time on a CPU until its next one. */
static void add_profile(struct thread_log *log, const struct event *event)
{
	struct thread *thread = log->each_cpu[event->cpu].current;

	mark_cpu(log, event, true);
	if (!thread || !event->stack || (event->stack->flags & FUNCTION_TRACING))
		return;
	identify(log, thread, event);
	thread->running_in = event->stack;
	change(log, thread, event, TASK_RUNNING, event->stack);
}

static void add_device(struct thread_log *log, const struct event *event)
{
	*ARRAY_APPEND(log->changes, log->nr_changes) =
		(struct change){ .time_ns = event->time_ns, .is_busy = event->io_in_flight };
}

void thread_log_add(struct thread_log *log, const struct event *event)
{
	static void (*const handlers[])(struct thread_log *, const struct event *) = {
		[EVENT_SWITCH] = add_switch, [EVENT_WAKE] = add_wake,
		[EVENT_FORK] = add_fork,     [EVENT_PROFILE] = add_profile,
		[EVENT_DEVICE] = add_device, [EVENT_FLUSH] = add_flush,
	};

	handlers[event->type](log, event);
	if (log->nr_changes >= MOST_CHANGES)
		thread_log_settle(log, event->time_ns);
}

static void list_flusher(struct thread_log *log, struct thread *thread, bool flushes_target)
{
	size_t at = 0;

	if (thread->flushes_target == flushes_target)
		return;
	thread->flushes_target = flushes_target;
	if (flushes_target) {
		log->flushers = alloc_grow(log->flushers, log->nr_flushers, sizeof(void *));
		log->flushers[log->nr_flushers++] = thread;
		return;
	}
	while (log->flushers[at] != thread)
		at++;
	log->flushers[at] = log->flushers[--log->nr_flushers];
}

static void play(struct thread_log *log, const struct change *change)
{
	struct thread *thread = change->thread;

	if (!thread) {
		log->io_in_flight = change->is_busy;
		return;
	}
	log->filled_cpus += change->is_busy - thread->fills_cpu;
	thread->fills_cpu = change->is_busy;
	thread->task = change->task;
	list_flusher(log, thread, change->flushes_target);
	if (thread->task.worker != NO_WORKER && !thread->is_listed) {
		log->listed = alloc_grow(log->listed, log->nr_listed, sizeof(void *));
		log->listed[log->nr_listed++] = thread;
		thread->is_listed = true;
	}
}

/*
 * A throttled writer sleeps on a timer, so no waker shows which flusher it waits for. Where the
 * target has several at work, the workers are shared out among them.
 */
static void show(struct thread_log *log, struct task *task)
{
	size_t count = log->nr_flushers;

	if (task->state == TASK_ASLEEP && task->stack && (task->stack->flags & FUNCTION_THROTTLE))
		task->awaited = count ? &log->flushers[task->worker % count]->task : NULL;
	blame_show(log->blame, task);
}

static void charge(struct thread_log *log, uint64_t time_ns, uint64_t length_ns)
{
	for (size_t i = log->nr_listed; i-- > 0;) {
		struct thread *thread = log->listed[i];

		thread->is_listed =
			thread->task.worker != NO_WORKER && thread->task.state != TASK_GONE;
		if (thread->is_listed)
			show(log, &thread->task);
		else
			log->listed[i] = log->listed[--log->nr_listed];
	}
	blame_charge(log->blame, &(struct moment){ .time_ns = time_ns,
						   .seconds = clock_seconds(length_ns),
						   .crowded = log->filled_cpus >= log->cpus.allowed,
						   .io_in_flight = log->io_in_flight });
}

void thread_log_settle(struct thread_log *log, uint64_t time_ns)
{
	uint64_t start_ns = log->schedule->start_ns, end_ns = log->schedule->end_ns;
	uint64_t from = start_ns ? MAX(start_ns, log->settled_ns) : time_ns;
	uint64_t to = end_ns ? MIN(end_ns, time_ns) : time_ns;
	uint64_t moments = MIN(MOST_MOMENTS, MOST_CHARGES / log->schedule->nr_workers);
	uint64_t step = MAX(to > from ? (to - from) / moments : 0, SHORTEST_MOMENT_NS);
	size_t played = 0;

	for (uint64_t at = from; at < to; at += step) {
		while (played < log->nr_changes && log->changes[played].time_ns <= at)
			play(log, &log->changes[played++]);
		charge(log, at, MIN(step, to - at));
	}
	while (played < log->nr_changes)
		play(log, &log->changes[played++]);
	log->nr_settled += log->nr_changes;
	log->nr_changes = 0;
	log->settled_ns = time_ns;
}
