// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/watch.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench/probe/counters/device.h"
#include "bench/probe/trace/poller.h"
#include "bench/probe/trace/tracer.h"
#include "bench/system/cgroup.h"
#include "lib/base/clock.h"

#define DRAIN_PAUSE_NS 4700000

struct watch {
	struct cpu_mask cpus;
	unsigned int nr_cpus;
	char *unavailable;
	pthread_t thread;
	bool has_thread;

	/* Covers all below while the thread exists. */
	pthread_mutex_t lock;
	pthread_cond_t ended;
	bool has_ended;
	struct stacks stacks;
	struct tracer *tracer; /* NULL if the kernel cannot be traced */

	/* Of one sample. It has either a log or a poller. */
	struct schedule *schedule;
	const struct disks *disks;
	struct disk_helpers helpers;
	struct trace *trace;
	struct totals totals;
	struct blame *blame;
	struct thread_log *log;
	struct poller *poller;
	uint64_t polled_ns;
};

struct watch *watch_open(void)
{
	struct watch *watch = alloc_zeroed(1, sizeof(*watch));

	pthread_mutex_init(&watch->lock, NULL);
	pthread_cond_init(&watch->ended, NULL);
	watch->nr_cpus = cpu_mask_get(&watch->cpus);
	watch->tracer = tracer_open(&watch->cpus, &watch->stacks, &watch->unavailable);
	return watch;
}

void watch_close(struct watch *watch)
{
	if (watch->tracer)
		tracer_close(watch->tracer);
	stacks_release(&watch->stacks);
	pthread_cond_destroy(&watch->ended);
	pthread_mutex_destroy(&watch->lock);
	free(watch->unavailable);
	free(watch);
}

/* These two return the time to pause before the next call. */
static uint64_t drain(struct watch *watch)
{
	struct event device = { .type = EVENT_DEVICE, .time_ns = clock_ns() };

	device.io_in_flight = disks_have_io_in_flight(watch->disks);
	tracer_drain(watch->tracer, device.time_ns, watch->log, watch->trace);
	thread_log_add(watch->log, &device);
	if (!watch->schedule->start_ns)
		thread_log_settle(watch->log, device.time_ns);
	return DRAIN_PAUSE_NS;
}

static uint64_t poll_once(struct watch *watch)
{
	const struct schedule *schedule = watch->schedule;
	double cpu_seconds = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct moment moment = { .time_ns = clock_ns() };
	uint64_t since_ns = MAX(watch->polled_ns, schedule->start_ns);

	if (!schedule_is_timed(schedule, moment.time_ns))
		return SHORTEST_POLL_PAUSE_NS;
	if (schedule_reached(schedule->flush_ns, moment.time_ns))
		since_ns = MAX(since_ns, schedule->flush_ns);
	moment.seconds = clock_seconds(moment.time_ns - since_ns);
	moment.io_in_flight = disks_have_io_in_flight(watch->disks);
	poller_look(watch->poller, &moment);
	watch->polled_ns = moment.time_ns;
	/* Some kernels count CPU time in whole ticks. */
	cpu_seconds = fmin(clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_seconds,
			   clock_since(moment.time_ns));
	return poller_pause_ns(watch->poller, cpu_seconds);
}

static void *watch_main(void *opaque)
{
	struct watch *watch = opaque;

	pthread_mutex_lock(&watch->lock);
	while (!watch->has_ended) {
		uint64_t pause_ns = watch->log ? drain(watch) : poll_once(watch);
		uint64_t until_ns = clock_ns() + pause_ns;
		struct timespec until = { (time_t)(until_ns / NS_PER_S),
					  (long)(until_ns % NS_PER_S) };

		pthread_cond_clockwait(&watch->ended, &watch->lock, CLOCK_MONOTONIC, &until);
	}
	pthread_mutex_unlock(&watch->lock);
	return NULL;
}

void watch_begin(struct watch *watch, struct schedule *schedule, const struct disks *disks)
{
	watch->schedule = schedule;
	watch->disks = disks;
	disk_helpers_find(&watch->helpers, disks);
	watch->has_ended = false;
	watch->trace = alloc_zeroed(1, sizeof(*watch->trace));
	watch->blame = blame_new(schedule, &watch->totals);
	if (watch->tracer) {
		struct cgroup group;
		const struct thread_log_cpus cpus = { tracer_cpus(watch->tracer), watch->nr_cpus,
						      cgroup_cpu_quota(&group) > 0 };

		watch->log = thread_log_new(schedule, watch->blame, &watch->stacks, &watch->helpers,
					    cpus);
		tracer_enable(watch->tracer, true);
	} else {
		watch->poller = poller_new(schedule, watch->blame, &watch->stacks, &watch->helpers,
					   watch->nr_cpus);
	}
	watch->has_thread = !pthread_create(&watch->thread, NULL, watch_main, watch);
}

void watch_phase_begin(struct watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	disk_helpers_find(&watch->helpers, watch->disks);
	pthread_mutex_unlock(&watch->lock);
}

void watch_phase_done(struct watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	if (watch->log) {
		drain(watch);
		thread_log_settle(watch->log, clock_ns());
	}
	watch->schedule->start_ns = 0;
	pthread_mutex_unlock(&watch->lock);
}

double watch_cpu_seconds(const struct watch *watch)
{
	clockid_t clock;

	return watch->has_thread && !pthread_getcpuclockid(watch->thread, &clock)
		       ? clock_read(clock)
		       : 0;
}

static void stop_thread(struct watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	watch->has_ended = true;
	pthread_cond_signal(&watch->ended);
	pthread_mutex_unlock(&watch->lock);
	if (watch->has_thread)
		pthread_join(watch->thread, NULL);
}

struct trace *watch_end(struct watch *watch)
{
	struct trace *trace = watch->trace;

	stop_thread(watch);
	if (watch->log) {
		tracer_enable(watch->tracer, false);
		drain(watch);
		thread_log_free(watch->log);
	} else {
		poller_free(watch->poller);
		string_set(&trace->unavailable, "%s", watch->unavailable);
	}
	trace->has_waits = watch->log;
	trace->source = watch->log ? SOURCE_TRACE : SOURCE_SAMPLED;
	watch->log = NULL;
	watch->poller = NULL;
	blame_free(watch->blame);
	disk_helpers_release(&watch->helpers);
	totals_close(&watch->totals, trace);
	return trace;
}
