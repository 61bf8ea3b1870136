// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/probe.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bench/probe/counters/counters.h"
#include "bench/probe/counters/cpu.h"
#include "bench/probe/counters/device.h"
#include "bench/system/cgroup.h"
#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/file.h"

struct own_usage {
	double user_seconds, system_seconds;
	uint64_t sleeps, read_blocks, write_blocks;
};

struct snapshot {
	double seconds;
	struct own_usage own;
	double watch_seconds;
	struct cpu_idle idle;
	uint64_t quota_periods, throttled_periods, write_call_bytes;
};

struct probe {
	const struct disks *disks;
	struct device_meter *meters; /* one for each disk */
	struct disk_helpers helpers;
	struct cpu_mask cpus;
	unsigned int nr_cpus;
	bool has_quota;
	struct cgroup quota_group;

	struct snapshot start;
	struct process_clocks processes;
	double flush_cpu_seconds;
	_Atomic uint64_t runnable_ns;

	struct schedule schedule;
	uint64_t *runnable_marks; /* one for each worker */
	struct watch *watch;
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

struct probe *probe_open(const struct disks *disks, unsigned int workers, struct watch *watch)
{
	struct probe *probe = alloc_grow(NULL, 0, sizeof(*probe));

	probe->disks = disks;
	probe->meters = alloc_zeroed(disks->count + 1, sizeof(*probe->meters));
	for (size_t i = 0; i < disks->count; i++)
		probe->meters[i].device = disks->devices[i];
	probe->nr_cpus = cpu_mask_get(&probe->cpus);
	probe->has_quota = cgroup_cpu_quota(&probe->quota_group) > 0;
	probe->runnable_marks = alloc_zeroed(workers, sizeof(*probe->runnable_marks));
	probe->schedule.nr_workers = workers;
	probe->schedule.workers = alloc_zeroed(workers + 1, sizeof(*probe->schedule.workers));
	probe->schedule.workers[workers].thread = gettid();
	probe->watch = watch;
	if (watch)
		watch_begin(watch, &probe->schedule, disks);
	return probe;
}

struct trace *probe_close(struct probe *probe)
{
	struct trace *trace = probe->watch ? watch_end(probe->watch) : NULL;

	process_clocks_release(&probe->processes);
	disk_helpers_release(&probe->helpers);
	free(probe->meters);
	free(probe->schedule.workers);
	free(probe->runnable_marks);
	free(probe);
	return trace;
}

static double watch_seconds(const struct probe *probe)
{
	return probe->watch ? watch_cpu_seconds(probe->watch) : 0;
}

static void clear_schedule(struct schedule *schedule)
{
	schedule->end_ns = schedule->flush_ns = schedule->runner_flush_ns = 0;
	for (unsigned int i = 0; i < schedule->nr_workers; i++)
		schedule->workers[i].begin_ns = schedule->workers[i].end_ns = 0;
}

/* What the workers wait for the last of them, before any flush. */
static double finished_seconds(const struct schedule *schedule)
{
	uint64_t last_ns = 0, sum_ns = 0;

	for (unsigned int i = 0; i < schedule->nr_workers; i++)
		last_ns = MAX(last_ns, schedule->workers[i].end_ns);
	if (schedule_reached(schedule->flush_ns, last_ns))
		return 0;
	for (unsigned int i = 0; i < schedule->nr_workers; i++)
		sum_ns += last_ns - schedule->workers[i].end_ns;
	return clock_seconds(sum_ns);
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
	disk_helpers_find(&probe->helpers, probe->disks);
	if (probe->watch)
		watch_phase_begin(probe->watch);
	device_meters_start(probe->meters, probe->disks->count);
	read_quota(probe, &probe->start);
	file_read_field(&probe->start.write_call_bytes, "wchar", "/proc/self/io");
	process_clocks_read(&probe->processes);
	clear_schedule(&probe->schedule);
	cpu_idle_read(&probe->cpus, &probe->start.idle);
	probe->start.seconds = clock_read(CLOCK_MONOTONIC);
	probe->start.watch_seconds = watch_seconds(probe);
	probe->start.own = own_usage_read();
	probe->schedule.start_ns = clock_ns();
}

void probe_clock_stop(struct probe *probe)
{
	probe->schedule.end_ns = clock_ns();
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
	struct snapshot end = { .own = own_usage_read(), .watch_seconds = watch_seconds(probe) };
	double own_seconds = end.own.user_seconds - start->own.user_seconds +
			     end.own.system_seconds - start->own.system_seconds;
	double helper_seconds;

	end.seconds = clock_read(CLOCK_MONOTONIC);
	cpu_idle_read(&probe->cpus, &end.idle);
	helper_seconds = helpers_add(usage, &probe->processes, &probe->helpers);
	read_quota(probe, &end);
	file_read_field(&end.write_call_bytes, "wchar", "/proc/self/io");
	device_meters_stop(probe->meters, probe->disks->count, &usage->device);

	add_own(usage, &start->own, &end.own);
	add_machine(usage, probe, &end, own_seconds + helper_seconds);
	usage->limits = disks_limits(probe->disks);
	usage->write_call_bytes += counter_growth(start->write_call_bytes, end.write_call_bytes);
	usage->flush_cpu_seconds += probe->flush_cpu_seconds;
	usage->runnable_seconds += (double)atomic_exchange(&probe->runnable_ns, 0) / 1e9;
	usage->finished_seconds += finished_seconds(&probe->schedule);
	if (probe->watch) {
		usage->user_seconds -= end.watch_seconds - start->watch_seconds;
		watch_phase_done(probe->watch);
	}
}

void probe_flush_begin(struct probe *probe, bool by_workers)
{
	uint64_t now_ns = clock_ns();

	probe->flush_cpu_seconds -= own_cpu_seconds() - watch_seconds(probe);
	if (!probe->schedule.flush_ns)
		probe->schedule.flush_ns = now_ns;
	if (!by_workers)
		probe->schedule.runner_flush_ns = now_ns;
}

void probe_flush_end(struct probe *probe)
{
	probe->flush_cpu_seconds += own_cpu_seconds() - watch_seconds(probe);
}

/* The second field of schedstat: nanoseconds spent on a run queue. */
static uint64_t thread_runnable_ns(void)
{
	uint64_t fields[2] = { 0 };
	char text[96];

	file_read(text, sizeof(text), "/proc/thread-self/schedstat");
	counters_parse(text, fields, 2);
	return fields[1];
}

void probe_worker_join(struct probe *probe, unsigned int worker)
{
	probe->schedule.workers[worker].thread = gettid();
}

void probe_worker_enter(struct probe *probe, unsigned int worker)
{
	probe->runnable_marks[worker] = thread_runnable_ns();
}

void probe_worker_begin(struct probe *probe, unsigned int worker)
{
	probe->schedule.workers[worker].begin_ns = clock_ns();
}

void probe_worker_end(struct probe *probe, unsigned int worker)
{
	probe->schedule.workers[worker].end_ns = clock_ns();
}

void probe_worker_leave(struct probe *probe, unsigned int worker)
{
	probe->runnable_ns += counter_growth(probe->runnable_marks[worker], thread_runnable_ns());
}
