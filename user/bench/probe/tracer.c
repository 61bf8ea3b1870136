// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/tracer.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/probe/contention.h"
#include "bench/probe/perf_ring.h"
#include "bench/probe/tracepoint.h"
#include "bench/system/clock.h"

#define PROFILE_PERIOD_NS 1009000 /* out of step with the tick */
#define DRAIN_PERIOD_NS 10000000
#define MAX_FRAMES 10
#define MAX_CHAIN_WORDS (MAX_FRAMES + 8) /* with its length, and the markers of context */
#define LCB_F_SPIN 1 /* include/trace/events/lock.h */

/* In the order in which they are added to each ring. */
enum source {
	SOURCE_PROFILE,
	SOURCE_BEGIN,
	SOURCE_END,
};

/* As perf_event_open(2) lays out the fields that are asked for below. */
struct record {
	struct perf_event_header header;
	uint64_t id;
	union {
		uint64_t lost;
		struct {
			uint32_t process, thread;
		};
	};
	uint64_t time_ns;
	/* A call chain, then the tracepoint's entry after its 32-bit size; either or both. */
	uint64_t rest[MAX_CHAIN_WORDS + 1 + TRACEPOINT_DATA_BYTES / sizeof(uint64_t)];
};

struct tracer {
	pthread_t thread;
	pthread_mutex_t setup; /* held while the rings are opened, to keep the thread off them */
	_Atomic bool done;
	bool has_waits;
	struct tracepoint_field begin_lock, begin_flags, end_lock;

	/* From then on, these belong to the thread until it is joined. */
	struct perf_ring *rings;
	size_t nr_rings;
	struct symbols symbols;
	struct contention *contention;
	struct lock_event *pending;
	size_t nr_pending;
	uint64_t lost;
};

/* Returns what follows the chain. */
static const uint64_t *decode_chain(struct tracer *tracer, const uint64_t *words,
				    struct lock_event *event)
{
	size_t depth = words[0] < MAX_CHAIN_WORDS ? words[0] : 0;
	const uint64_t *frames = words + 1;

	for (; depth && *frames >= PERF_CONTEXT_MAX; depth--)
		frames++;
	event->activity = symbols_classify(&tracer->symbols, frames, depth, &event->caller);
	return frames + depth;
}

static void decode(struct tracer *tracer, const struct perf_ring *ring, const struct record *record)
{
	struct lock_event *event = ARRAY_APPEND(tracer->pending, tracer->nr_pending);
	bool is_end = tracer->has_waits && record->id == ring->ids[SOURCE_END];
	const uint64_t *rest = is_end ? record->rest : decode_chain(tracer, record->rest, event);
	const char *entry = (const char *)rest + sizeof(uint32_t);

	event->time_ns = record->time_ns;
	event->thread = record->thread;
	if (record->id == ring->ids[SOURCE_PROFILE]) {
		event->type = LOCK_EVENT_PROFILE;
	} else if (is_end) {
		event->type = LOCK_EVENT_END;
		event->lock = tracepoint_read_field(tracer->end_lock, entry);
	} else {
		bool spins = tracepoint_read_field(tracer->begin_flags, entry) & LCB_F_SPIN;

		event->type = spins ? LOCK_EVENT_SPIN : LOCK_EVENT_SLEEP;
		event->lock = tracepoint_read_field(tracer->begin_lock, entry);
	}
}

static int by_time(const void *a, const void *b)
{
	const struct lock_event *left = a, *right = b;

	return (left->time_ns > right->time_ns) - (left->time_ns < right->time_ns);
}

/*
 * A thread may begin a wait on one CPU and end it on another. Events later than the start of this
 * round stay pending, as an earlier one may yet appear in a ring that has already been read.
 */
static void drain(struct tracer *tracer)
{
	uint64_t horizon_ns = clock_ns();
	struct record record = { 0 };
	size_t used = 0;

	for (size_t i = 0; i < tracer->nr_rings; i++) {
		while (perf_ring_read(&tracer->rings[i], &record, sizeof(record))) {
			if (record.header.type == PERF_RECORD_LOST)
				tracer->lost += record.lost;
			if (record.header.type != PERF_RECORD_SAMPLE)
				continue;
			decode(tracer, &tracer->rings[i], &record);
			if (record.time_ns > horizon_ns)
				break;
		}
	}
	if (!tracer->nr_pending)
		return;
	qsort(tracer->pending, tracer->nr_pending, sizeof(*tracer->pending), by_time);
	while (used < tracer->nr_pending && tracer->pending[used].time_ns <= horizon_ns)
		contention_add(tracer->contention, &tracer->pending[used++]);
	tracer->nr_pending -= used;
	memmove(tracer->pending, tracer->pending + used,
		tracer->nr_pending * sizeof(*tracer->pending));
}

static void *drain_thread(void *argument)
{
	struct tracer *tracer = argument;

	pthread_mutex_lock(&tracer->setup);
	pthread_mutex_unlock(&tracer->setup);
	while (!tracer->done) {
		nanosleep(&(struct timespec){ .tv_nsec = DRAIN_PERIOD_NS }, NULL);
		drain(tracer);
	}
	drain(tracer);
	return NULL;
}

/* The end of a wait has no call chain: unwinding there would hold the lock for longer. */
static int add_source(struct perf_ring *ring, enum source source, uint64_t config)
{
	bool profile = source == SOURCE_PROFILE;
	struct perf_event_attr attributes = {
		.type = profile ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT,
		.size = sizeof(attributes),
		.config = config,
		.sample_period = profile ? PROFILE_PERIOD_NS : 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (source == SOURCE_END ? 0 : PERF_SAMPLE_CALLCHAIN) |
			       (profile ? 0 : PERF_SAMPLE_RAW),
		.disabled = 1,
		.inherit = 1,
		.exclude_callchain_user = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.sample_max_stack = MAX_FRAMES,
	};

	return perf_ring_add(ring, &attributes);
}

static int open_rings(struct tracer *tracer, const struct cpu_mask *cpus)
{
	struct tracepoint begin, end;
	int error = 0;

	tracer->has_waits = tracepoint_load(&begin, "lock/contention_begin") &&
			    tracepoint_load(&end, "lock/contention_end") &&
			    tracepoint_find_field(&begin, "lock_addr", &tracer->begin_lock) &&
			    tracepoint_find_field(&begin, "flags", &tracer->begin_flags) &&
			    tracepoint_find_field(&end, "lock_addr", &tracer->end_lock);
	for (unsigned int cpu = 0; !error && cpu < 8 * sizeof(*cpus); cpu++) {
		struct perf_ring *ring;

		if (!cpu_mask_has(cpus, cpu))
			continue;
		ring = ARRAY_APPEND(tracer->rings, tracer->nr_rings);
		ring->cpu = cpu;
		ring->data_bytes = 512 << 10;
		error = add_source(ring, SOURCE_PROFILE, PERF_COUNT_SW_CPU_CLOCK);
		if (!error && tracer->has_waits)
			error = add_source(ring, SOURCE_BEGIN, begin.id);
		if (!error && tracer->has_waits)
			error = add_source(ring, SOURCE_END, end.id);
	}
	return error;
}

static void close_rings(struct tracer *tracer)
{
	while (tracer->nr_rings)
		perf_ring_close(&tracer->rings[--tracer->nr_rings]);
}

static bool set_up(struct tracer *tracer, const struct cpu_mask *cpus, char **why)
{
	int error = open_rings(tracer, cpus);
	FILE *file = error ? NULL : fopen("/proc/kallsyms", "re");

	if (file) {
		symbols_load(&tracer->symbols, file);
		fclose(file);
	}
	if (tracer->symbols.count)
		return true;
	close_rings(tracer);
	if (!error)
		string_set(why, "the kernel hides its symbols");
	else if (error == -ENOSYS)
		string_set(why, "the kernel has no perf events");
	else if ((error == -EACCES || error == -EPERM) && geteuid())
		string_set(why, "tracing needs root");
	else
		string_set(why, "perf events: %s", strerror(-error));
	return false;
}

struct tracer *tracer_open(const struct cpu_mask *cpus, char **why)
{
	struct tracer *tracer = alloc_grow(NULL, 0, sizeof(*tracer));
	bool ready;
	int error;

	/* The thread is created first, so that it does not inherit the events. */
	pthread_mutex_init(&tracer->setup, NULL);
	pthread_mutex_lock(&tracer->setup);
	error = pthread_create(&tracer->thread, NULL, drain_thread, tracer);
	if (error) {
		string_set(why, "no thread to read the trace: %s", strerror(error));
		pthread_mutex_unlock(&tracer->setup);
		free(tracer);
		return NULL;
	}
	tracer->contention = contention_new(PROFILE_PERIOD_NS / 1e9);
	ready = set_up(tracer, cpus, why);
	pthread_mutex_unlock(&tracer->setup);
	if (ready)
		return tracer;
	tracer_close(tracer, &(struct trace){ 0 });
	return NULL;
}

void tracer_enable(struct tracer *tracer, bool enable)
{
	for (size_t i = 0; i < tracer->nr_rings; i++)
		perf_ring_enable(&tracer->rings[i], enable);
}

void tracer_close(struct tracer *tracer, struct trace *trace)
{
	tracer->done = true;
	pthread_join(tracer->thread, NULL);
	pthread_mutex_destroy(&tracer->setup);
	close_rings(tracer);
	contention_finish(tracer->contention, trace);
	trace->has_waits = tracer->has_waits;
	trace->lost_events = tracer->lost;
	symbols_release(&tracer->symbols);
	free(tracer->pending);
	free(tracer->rings);
	free(tracer);
}
