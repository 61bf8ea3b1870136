// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/contention.h"

#include <math.h>
#include <stdlib.h>

#define WAITER_SLOTS 4096
#define REPORTED_SITES 8

struct site {
	const char *caller;
	double seconds;
	uint64_t spins;
};

struct contention {
	/* The event that began each thread's present wait. A collision merely loses one wait. */
	struct lock_event waiters[WAITER_SLOTS];
	struct site *sites;
	size_t nr_sites;
	double period_seconds, sleep_seconds, spin_seconds;
	/* A traced spin lasts at least as long as recording its start, which is not contention. */
	double shortest_spin_seconds;
	uint64_t samples[ACTIVITY_TRACING + 1];
};

struct contention *contention_new(double profile_period_seconds)
{
	struct contention *contention = alloc_grow(NULL, 0, sizeof(*contention));

	contention->period_seconds = profile_period_seconds;
	contention->shortest_spin_seconds = profile_period_seconds / 10;
	return contention;
}

static struct site *charge(struct contention *contention, const char *caller, double seconds)
{
	struct site *site = NULL;

	for (size_t i = 0; i < contention->nr_sites && !site; i++)
		if (contention->sites[i].caller == caller)
			site = &contention->sites[i];
	if (!site)
		site = ARRAY_APPEND(contention->sites, contention->nr_sites);
	site->caller = caller;
	site->seconds += seconds;
	return site;
}

static void end_wait(struct contention *contention, struct lock_event *waiter, uint64_t time_ns)
{
	double seconds = time_ns > waiter->time_ns ? (double)(time_ns - waiter->time_ns) / 1e9 : 0;
	struct site *site = charge(contention, waiter->caller, seconds);

	if (waiter->type == LOCK_EVENT_SPIN) {
		site->spins++;
		contention->spin_seconds += seconds;
		contention->shortest_spin_seconds =
			fmin(contention->shortest_spin_seconds, seconds);
	} else {
		contention->sleep_seconds += seconds;
	}
	waiter->lock = 0;
}

/* The tracepoints miss some spinning, such as a writer's on a read-write semaphore. */
static void add_sample(struct contention *contention, const struct lock_event *event, bool waiting)
{
	contention->samples[event->activity]++;
	if (event->activity == ACTIVITY_CONTENDING && !waiting) {
		charge(contention, event->caller, contention->period_seconds);
		contention->spin_seconds += contention->period_seconds;
	}
}

void contention_add(struct contention *contention, const struct lock_event *event)
{
	struct lock_event *waiter = &contention->waiters[event->thread % WAITER_SLOTS];
	bool waiting = waiter->lock && waiter->thread == event->thread;

	if (event->type == LOCK_EVENT_PROFILE) {
		add_sample(contention, event, waiting);
		return;
	}
	if (waiting && waiter->lock == event->lock)
		end_wait(contention, waiter, event->time_ns);
	else if (waiting && waiter->type == LOCK_EVENT_SLEEP && event->type == LOCK_EVENT_SPIN)
		return; /* a spinlock on the way to sleep is part of the longer wait */
	if (event->type != LOCK_EVENT_END)
		*waiter = *event;
}

static int longest_first(const void *a, const void *b)
{
	const struct site *left = a, *right = b;

	return (left->seconds < right->seconds) - (left->seconds > right->seconds);
}

static void report_sites(struct contention *contention, struct trace *trace)
{
	if (contention->nr_sites)
		qsort(contention->sites, contention->nr_sites, sizeof(struct site), longest_first);
	for (size_t i = 0; i < contention->nr_sites && trace->nr_sites < REPORTED_SITES; i++) {
		const struct site *site = &contention->sites[i];
		struct lock_site *reported;

		if (!site->caller || site->seconds <= 0)
			continue;
		reported = ARRAY_APPEND(trace->sites, trace->nr_sites);
		string_set(&reported->function, "%s", site->caller);
		reported->seconds = site->seconds;
	}
}

void contention_finish(struct contention *contention, struct trace *trace)
{
	const uint64_t *samples = contention->samples;
	uint64_t total =
		samples[ACTIVITY_WORK] + samples[ACTIVITY_LOCKING] + samples[ACTIVITY_CONTENDING];

	for (size_t i = 0; i < contention->nr_sites; i++) {
		struct site *site = &contention->sites[i];
		double overhead = (double)site->spins * contention->shortest_spin_seconds;

		site->seconds -= overhead;
		contention->spin_seconds -= overhead;
	}
	trace->sleep_seconds = contention->sleep_seconds;
	trace->spin_seconds = fmax(contention->spin_seconds, 0);
	if (total) {
		trace->profile_spin_share = (double)samples[ACTIVITY_CONTENDING] / (double)total;
		trace->profile_lock_share = (double)samples[ACTIVITY_LOCKING] / (double)total;
	}
	trace->profile_samples = total;
	report_sites(contention, trace);
	free(contention->sites);
	free(contention);
}
