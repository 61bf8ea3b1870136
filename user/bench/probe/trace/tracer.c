// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/trace/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/probe/trace/perf_ring.h"
#include "bench/probe/trace/symbols.h"
#include "bench/probe/trace/tracepoint.h"
#include "lib/base/alloc.h"
#include "lib/base/array.h"

#define PROFILE_PERIOD_NS 1009000 /* out of step with the tick */
#define MAX_CHAIN_WORDS (MAX_FRAMES + 8) /* with its length, and the markers of context */
#define LARGEST_RING_BYTES (4U << 20)
#define ALL_RINGS_BYTES (64U << 20)
#define SMALLEST_RING_BYTES (256U << 10)
#define CACHED_ADDRESSES 8192

/* From include/linux/sched.h and trace_events.h. */
#define STATE_ASLEEP 0xff
#define STATE_DEAD (0x10 | 0x20)
#define STATE_IDLE 0x80 /* a kernel thread without work */
#define FLAG_INTERRUPT (0x08 | 0x10)

/*
 * In the order in which they are added to each ring. Unwinding a stack is most of what tracing
 * costs, so only a thread that goes to sleep pays for it: not an idle CPU or an idle kernel worker.
 */
static const struct source {
	enum event_type type;
	bool has_stack;
	const char *tracepoint, *other_field, *filter;
} sources[] = {
	{ EVENT_SWITCH, true, "sched/sched_switch", "next_pid", "prev_state & 3" },
	{ EVENT_SWITCH, false, "sched/sched_switch", "next_pid", "!(prev_state & 3)" },
	{ EVENT_WAKE, false, "sched/sched_waking", "pid", NULL },
	/* sched_process_fork misses io_uring's workers. */
	{ EVENT_FORK, false, "task/task_newtask", "pid", NULL },
	{ EVENT_FLUSH, false, "writeback/writeback_start", "name", NULL },
	{ EVENT_PROFILE, true, NULL, NULL, NULL },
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
	struct cpu_mask allowed;
	uint64_t configs[ARRAY_SIZE(sources)];
	struct tracepoint_field other[ARRAY_SIZE(sources)], thread, flags, state;
	struct perf_ring *rings;
	size_t nr_rings;

	struct symbols symbols;
	struct stacks *stacks;
	struct cached_address {
		uint64_t address;
		const struct function *function;
	} cache[CACHED_ADDRESSES];

	struct event *pending;
	size_t nr_pending;
};

static const struct function *function_at(struct tracer *tracer, uint64_t address)
{
	struct cached_address *slot = &tracer->cache[address % CACHED_ADDRESSES];

	if (slot->address != address || !slot->function) {
		slot->address = address;
		slot->function = stacks_function(
			tracer->stacks, symbols_find(&tracer->symbols, address) ?: "unknown");
	}
	return slot->function;
}

/* Returns what follows the chain. A return address may lie just past the end of its function. */
static const uint64_t *decode_chain(struct tracer *tracer, const uint64_t *words,
				    struct event *event)
{
	size_t length = words[0] < MAX_CHAIN_WORDS ? words[0] : 0, depth = 0;
	const struct function *frames[MAX_CHAIN_WORDS];

	for (size_t i = 1; i <= length; i++) {
		if (words[i] >= PERF_CONTEXT_MAX)
			continue;
		frames[depth] = function_at(tracer, words[i] - (depth > 0));
		depth++;
	}
	event->stack = stacks_add(tracer->stacks, frames, depth);
	event->is_kernel_thread = event->stack->flags & FUNCTION_KERNEL_THREAD;
	return words + 1 + length;
}

static void decode_state(struct event *event, uint64_t state)
{
	event->state = state & STATE_ASLEEP ? TASK_ASLEEP : TASK_RUNNABLE;
	if (state & STATE_DEAD)
		event->state = TASK_GONE;
	event->is_kernel_thread |= (state & STATE_IDLE) != 0;
}

static const char *decode_flusher(struct tracer *tracer, struct tracepoint_field field,
				  const char *entry)
{
	char name[sizeof("flush-") + TRACEPOINT_DATA_BYTES];

	snprintf(name, sizeof(name), "flush-%.*s", (int)field.size, entry + field.offset);
	return stacks_function(tracer->stacks, name)->name;
}

static void decode(struct tracer *tracer, const struct perf_ring *ring, const struct record *record)
{
	struct event *event = ARRAY_APPEND(tracer->pending, tracer->nr_pending);
	const uint64_t *rest = record->rest;
	const char *entry;
	size_t source = 0;

	while (source + 1 < ARRAY_SIZE(sources) && ring->ids[source] != record->id)
		source++;
	event->type = sources[source].type;
	event->time_ns = record->time_ns;
	event->cpu = ring->cpu;
	event->cpu_is_allowed = cpu_mask_has(&tracer->allowed, ring->cpu);
	event->local_process = (pid_t)record->process;
	event->local_thread = (pid_t)record->thread;
	if (sources[source].has_stack)
		rest = decode_chain(tracer, rest, event);
	if (event->type == EVENT_PROFILE)
		return;
	entry = (const char *)rest + sizeof(uint32_t);
	event->thread = (pid_t)tracepoint_read_field(tracer->thread, entry);
	if (event->type == EVENT_FLUSH) {
		event->is_kernel_thread = true;
		event->flusher = decode_flusher(tracer, tracer->other[source], entry);
		return;
	}
	event->other = (pid_t)tracepoint_read_field(tracer->other[source], entry);
	if (event->type == EVENT_SWITCH)
		decode_state(event, tracepoint_read_field(tracer->state, entry));
	else if (tracepoint_read_field(tracer->flags, entry) & FLAG_INTERRUPT)
		event->thread = 0;
}

static int by_time(const void *a, const void *b)
{
	const struct event *left = a, *right = b;

	return (left->time_ns > right->time_ns) - (left->time_ns < right->time_ns);
}

static void read_ring(struct tracer *tracer, struct perf_ring *ring, uint64_t time_ns,
		      struct trace *trace)
{
	struct record record = { 0 };

	while (perf_ring_read(ring, &record, sizeof(record))) {
		if (record.header.type == PERF_RECORD_LOST)
			trace->lost_events += record.lost;
		if (record.header.type != PERF_RECORD_SAMPLE)
			continue;
		decode(tracer, ring, &record);
		if (record.time_ns > time_ns)
			break;
	}
}

/* Later events stay pending, as an earlier one may yet appear in a ring that was already read. */
void tracer_drain(struct tracer *tracer, uint64_t time_ns, struct thread_log *log,
		  struct trace *trace)
{
	size_t used = 0;

	for (size_t i = 0; i < tracer->nr_rings; i++)
		read_ring(tracer, &tracer->rings[i], time_ns, trace);
	if (!tracer->nr_pending)
		return;
	qsort(tracer->pending, tracer->nr_pending, sizeof(*tracer->pending), by_time);
	for (; used < tracer->nr_pending && tracer->pending[used].time_ns <= time_ns; used++) {
		trace->profile_samples += tracer->pending[used].type == EVENT_PROFILE;
		thread_log_add(log, &tracer->pending[used]);
	}
	tracer->nr_pending -= used;
	memmove(tracer->pending, tracer->pending + used,
		tracer->nr_pending * sizeof(*tracer->pending));
}

static bool load_format(struct tracer *tracer, size_t index)
{
	const struct source *source = &sources[index];
	struct tracepoint point;

	tracer->configs[index] = PERF_COUNT_SW_CPU_CLOCK;
	if (!source->tracepoint)
		return true;
	if (!tracepoint_load(&point, source->tracepoint))
		return false;
	tracer->configs[index] = point.id;
	if (source->type == EVENT_FLUSH)
		return tracepoint_find_text(&point, source->other_field, &tracer->other[index]);
	if (!tracepoint_find_field(&point, source->other_field, &tracer->other[index]))
		return false;
	return source->type != EVENT_SWITCH ||
	       (tracepoint_find_field(&point, "common_pid", &tracer->thread) &&
		tracepoint_find_field(&point, "common_flags", &tracer->flags) &&
		tracepoint_find_field(&point, "prev_state", &tracer->state));
}

static bool load_formats(struct tracer *tracer)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (!load_format(tracer, i))
			return false;
	return true;
}

static int add_source(const struct tracer *tracer, struct perf_ring *ring, size_t index)
{
	bool profile = sources[index].type == EVENT_PROFILE;
	struct perf_event_attr attributes = {
		.type = profile ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT,
		.size = sizeof(attributes),
		.config = tracer->configs[index],
		.sample_period = profile ? PROFILE_PERIOD_NS : 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (sources[index].has_stack ? PERF_SAMPLE_CALLCHAIN : 0) |
			       (profile ? 0 : PERF_SAMPLE_RAW),
		.disabled = 1,
		.exclude_idle = profile,
		.exclude_callchain_user = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.sample_max_stack = MAX_FRAMES,
	};

	return perf_ring_add(ring, &attributes, sources[index].filter);
}

/* Kernel threads may run on any CPU, whatever this process is allowed. */
static int open_rings(struct tracer *tracer)
{
	unsigned int cpus = (unsigned int)sysconf(_SC_NPROCESSORS_CONF);
	size_t bytes = LARGEST_RING_BYTES;
	int error = 0;

	while (bytes > SMALLEST_RING_BYTES && bytes * cpus > ALL_RINGS_BYTES)
		bytes /= 2;
	for (unsigned int cpu = 0; !error && cpu < cpus; cpu++) {
		struct perf_ring ring = { .cpu = cpu, .data_bytes = bytes };

		for (size_t i = 0; !error && i < ARRAY_SIZE(sources); i++)
			error = add_source(tracer, &ring, i);
		if (error)
			perf_ring_close(&ring);
		else
			*ARRAY_APPEND(tracer->rings, tracer->nr_rings) = ring;
		/* That CPU is offline. */
		if (error == -ENODEV && !cpu_mask_has(&tracer->allowed, cpu))
			error = 0;
	}
	return error;
}

static bool set_up(struct tracer *tracer, char **why)
{
	bool has_formats = load_formats(tracer);
	int error = has_formats ? open_rings(tracer) : 0;
	FILE *file = has_formats && !error ? fopen("/proc/kallsyms", "re") : NULL;

	if (file) {
		symbols_load(&tracer->symbols, file);
		fclose(file);
	}
	if (tracer->symbols.count && tracer->nr_rings)
		return true;
	if (geteuid() && (!has_formats || error == -EACCES || error == -EPERM))
		string_set(why, "tracing needs root");
	else if (error == -ENOSYS || access("/proc/sys/kernel/perf_event_paranoid", F_OK))
		string_set(why, "the kernel has no perf events");
	else if (!has_formats)
		string_set(why, "the scheduler's tracepoints cannot be read");
	else if (error)
		string_set(why, "perf events: %s", strerror(-error));
	else
		string_set(why, "the kernel hides its symbols");
	return false;
}

struct tracer *tracer_open(const struct cpu_mask *allowed, struct stacks *stacks, char **why)
{
	struct tracer *tracer = alloc_zeroed(1, sizeof(*tracer));

	tracer->allowed = *allowed;
	tracer->stacks = stacks;
	if (set_up(tracer, why))
		return tracer;
	tracer_close(tracer);
	return NULL;
}

unsigned int tracer_cpus(const struct tracer *tracer)
{
	return tracer->rings[tracer->nr_rings - 1].cpu + 1;
}

void tracer_enable(struct tracer *tracer, bool enable)
{
	for (size_t i = 0; i < tracer->nr_rings; i++)
		perf_ring_enable(&tracer->rings[i], enable);
}

void tracer_close(struct tracer *tracer)
{
	while (tracer->nr_rings)
		perf_ring_close(&tracer->rings[--tracer->nr_rings]);
	symbols_release(&tracer->symbols);
	free(tracer->pending);
	free(tracer->rings);
	free(tracer);
}
