// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/probe.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "bench/probe/cgroup.h"
#include "bench/probe/counters.h"
#include "bench/probe/cpu.h"
#include "bench/probe/device.h"
#include "bench/probe/tracer.h"
#include "bench/system/clock.h"
#include "lib/array.h"
#include "lib/file.h"

struct own_usage {
	double user_seconds, system_seconds;
	uint64_t sleeps, read_blocks, write_blocks;
};

struct snapshot {
	double seconds;
	struct own_usage own;
	struct cpu_idle idle;
	uint64_t quota_periods, throttled_periods;
};

struct probe {
	struct device_meter meter;
	struct device_limits limits;
	struct cpu_mask cpus;
	unsigned int nr_cpus;
	bool has_quota;
	struct cgroup quota_group;

	struct snapshot start;
	struct process_clocks processes;
	double flush_cpu_seconds;
	_Atomic uint64_t runnable_ns;

	struct trace *trace;
	struct tracer *tracer;
};

static double timeval_seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* RUSAGE_SELF covers io_uring's workers, which are threads of this process. */
static struct own_usage own_usage_read(void)
{
	static const int scopes[] = { RUSAGE_SELF, RUSAGE_CHILDREN };
	struct own_usage own = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct rusage usage = { 0 };

		getrusage(scopes[i], &usage);
		own.user_seconds += timeval_seconds(usage.ru_utime);
		own.system_seconds += timeval_seconds(usage.ru_stime);
		own.sleeps += usage.ru_nvcsw;
		own.read_blocks += usage.ru_inblock;
		own.write_blocks += usage.ru_oublock;
	}
	return own;
}

void probe_cpu_time(double *user_seconds, double *system_seconds)
{
	struct own_usage own = own_usage_read();

	*user_seconds = own.user_seconds;
	*system_seconds = own.system_seconds;
}

static double own_cpu_seconds(void)
{
	struct own_usage own = own_usage_read();

	return own.user_seconds + own.system_seconds;
}

struct probe *probe_open(dev_t device)
{
	struct probe *probe = alloc_grow(NULL, 0, sizeof(*probe));

	probe->meter.device = device;
	device_limits_read(device, &probe->limits);
	probe->nr_cpus = cpu_mask_get(&probe->cpus);
	probe->has_quota = cgroup_cpu_quota(&probe->quota_group) > 0;
	return probe;
}

void probe_close(struct probe *probe)
{
	if (!probe)
		return;
	if (probe->tracer)
		tracer_close(probe->tracer, probe->trace);
	trace_free(probe->trace);
	process_clocks_release(&probe->processes);
	free(probe);
}

static void read_quota(const struct probe *probe, struct snapshot *snapshot)
{
	const char *group = probe->quota_group.path;

	if (!probe->has_quota)
		return;
	file_read_field(&snapshot->quota_periods, "nr_periods", "%s/cpu.stat", group);
	file_read_field(&snapshot->throttled_periods, "nr_throttled", "%s/cpu.stat", group);
}

/* Starting and stopping mirror each other, to keep the probe's own cost out of the CPU time. */
void probe_start(struct probe *probe)
{
	probe->flush_cpu_seconds = 0;
	device_meter_start(&probe->meter);
	read_quota(probe, &probe->start);
	process_clocks_read(&probe->processes);
	if (probe->tracer)
		tracer_enable(probe->tracer, true);
	cpu_idle_read(&probe->cpus, &probe->start.idle);
	probe->start.seconds = clock_read(CLOCK_MONOTONIC);
	probe->start.own = own_usage_read();
}

static void add_own(struct usage *usage, const struct own_usage *start, const struct own_usage *end)
{
	usage->user_seconds += end->user_seconds - start->user_seconds;
	usage->system_seconds += end->system_seconds - start->system_seconds;
	usage->sleeps += end->sleeps - start->sleeps;
	usage->submitted_read_bytes += (end->read_blocks - start->read_blocks) * 512;
	usage->submitted_write_bytes += (end->write_blocks - start->write_blocks) * 512;
}

/* What is neither idle, stolen nor ours went to other programs, and to interrupts. */
static void add_machine(struct usage *usage, const struct probe *probe, const struct snapshot *end,
			double our_seconds)
{
	const struct snapshot *start = &probe->start;
	double idle = fmax(end->idle.idle_seconds - start->idle.idle_seconds, 0);
	double steal = fmax(end->idle.steal_seconds - start->idle.steal_seconds, 0);
	double capacity = probe->nr_cpus * (end->seconds - start->seconds);

	usage->quota_periods += counter_growth(start->quota_periods, end->quota_periods);
	usage->throttled_periods +=
		counter_growth(start->throttled_periods, end->throttled_periods);
	if (!start->idle.valid || !end->idle.valid)
		return;
	usage->idle_seconds += idle;
	usage->steal_seconds += steal;
	usage->foreign_seconds += fmax(capacity - idle - steal - our_seconds, 0);
}

void probe_stop(struct probe *probe, struct usage *usage)
{
	const struct snapshot *start = &probe->start;
	struct snapshot end = { .own = own_usage_read() };
	double own_seconds = end.own.user_seconds - start->own.user_seconds +
			     end.own.system_seconds - start->own.system_seconds;
	double helper_seconds;

	end.seconds = clock_read(CLOCK_MONOTONIC);
	cpu_idle_read(&probe->cpus, &end.idle);
	if (probe->tracer) {
		tracer_enable(probe->tracer, false);
		probe->trace->seconds += end.seconds - start->seconds;
		probe->trace->cpu_seconds += own_seconds;
	}
	helper_seconds = helpers_add(usage, &probe->processes);
	read_quota(probe, &end);
	device_meter_stop(&probe->meter, &usage->device);

	add_own(usage, &start->own, &end.own);
	add_machine(usage, probe, &end, own_seconds + helper_seconds);
	usage->limits = probe->limits;
	usage->flush_cpu_seconds += probe->flush_cpu_seconds;
	usage->runnable_seconds += (double)atomic_exchange(&probe->runnable_ns, 0) / 1e9;
}

void probe_flush_begin(struct probe *probe)
{
	probe->flush_cpu_seconds -= own_cpu_seconds();
}

void probe_flush_end(struct probe *probe)
{
	probe->flush_cpu_seconds += own_cpu_seconds();
}

/* The second field of schedstat: nanoseconds spent on a run queue. */
uint64_t probe_worker_begin(void)
{
	uint64_t fields[2] = { 0 };
	char text[96];

	file_read(text, sizeof(text), "/proc/thread-self/schedstat");
	counters_parse(text, fields, 2);
	return fields[1];
}

void probe_worker_end(struct probe *probe, uint64_t begin)
{
	probe->runnable_ns += counter_growth(begin, probe_worker_begin());
}

bool probe_trace_prepare(struct probe *probe)
{
	probe->trace = alloc_grow(NULL, 0, sizeof(*probe->trace));
	probe->tracer = tracer_open(&probe->cpus, &probe->trace->unavailable);
	return probe->tracer;
}

void probe_trace_finish(struct probe *probe, struct level *level)
{
	if (probe->tracer)
		tracer_close(probe->tracer, probe->trace);
	trace_free(level->trace);
	level->trace = probe->trace;
	probe->trace = NULL;
	probe->tracer = NULL;
}
