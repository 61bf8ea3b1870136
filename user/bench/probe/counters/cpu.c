// SPDX-License-Identifier: GPL-2.0
#include "bench/probe/counters/cpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/probe/counters/counters.h"
#include "bench/probe/counters/tasks.h"
#include "bench/result/facts.h"
#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/strings.h"

struct process_clock {
	pid_t pid;
	double seconds;
};

/* The columns of a CPU's line in /proc/stat, counting its number. */
enum {
	CPU_NUMBER,
	CPU_IDLE = 4,
	CPU_IOWAIT,
	CPU_STEAL = 8,
	CPU_FIELDS,
};

unsigned int cpu_mask_get(struct cpu_mask *mask)
{
	if (sched_getaffinity(0, sizeof(*mask), mask->sets)) {
		CPU_ZERO_S(sizeof(*mask), mask->sets);
		for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
			CPU_SET_S(cpu, sizeof(*mask), mask->sets);
	}
	return CPU_COUNT_S(sizeof(*mask), mask->sets);
}

bool cpu_mask_has(const struct cpu_mask *mask, unsigned int cpu)
{
	return CPU_ISSET_S(cpu, sizeof(*mask), mask->sets);
}

/* I/O wait counts as idle: a ring that waits for anything at all inflates it. */
void cpu_idle_read(const struct cpu_mask *mask, struct cpu_idle *idle)
{
	double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
	FILE *file = fopen("/proc/stat", "re");
	uint64_t fields[CPU_FIELDS];
	char line[512];

	*idle = (struct cpu_idle){ 0 };
	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		if (line[3] == ' ' || counters_parse(line + 3, fields, CPU_FIELDS) != CPU_FIELDS ||
		    !cpu_mask_has(mask, fields[CPU_NUMBER]))
			continue;
		idle->idle_seconds += (double)(fields[CPU_IDLE] + fields[CPU_IOWAIT]) * tick;
		idle->steal_seconds += (double)fields[CPU_STEAL] * tick;
		idle->valid = true;
	}
	fclose(file);
}

static int by_pid(const void *a, const void *b)
{
	return ((const struct process_clock *)a)->pid - ((const struct process_clock *)b)->pid;
}

/* CPU clocks are exact where /proc counts ticks, need no privilege, and open no file. */
void process_clocks_read(struct process_clocks *clocks)
{
	struct task_ids all = tasks_list(0);

	process_clocks_release(clocks);
	for (size_t i = 0; i < all.count; i++) {
		struct process_clock process = { .pid = all.items[i] };
		clockid_t clock;

		if (clock_getcpuclockid(process.pid, &clock))
			continue;
		process.seconds = clock_read(clock);
		if (!isnan(process.seconds))
			*ARRAY_APPEND(clocks->items, clocks->count) = process;
	}
	free(all.items);
	if (clocks->count)
		qsort(clocks->items, clocks->count, sizeof(*clocks->items), by_pid);
}

void process_clocks_release(struct process_clocks *clocks)
{
	free(clocks->items);
	*clocks = (struct process_clocks){ 0 };
}

/* Kernel threads that run on a schedule of their own, or for virtual machines. */
static bool is_bystander(const char *name)
{
	static const char *const prefixes[] = { "kdamond", "khugepaged", "kmemleak",
						"ksmd",	   "kvm-",	 "vhost-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (string_starts(name, prefixes[i]))
			return true;
	return false;
}

static const char *helper_name(pid_t pid, const struct disk_helpers *own,
			       struct task_status *status)
{
	if (!task_read_status(pid, pid, status) || !status->is_kernel_thread ||
	    is_bystander(status->name) || !disk_helpers_name(own, helper_job(status->name)))
		return NULL;
	return status->name;
}

double helpers_add(struct usage *usage, const struct process_clocks *before,
		   const struct disk_helpers *own)
{
	struct process_clocks after = { 0 };
	double sum = 0, most = 0;
	struct task_status status;

	if (!before->count)
		return 0;
	process_clocks_read(&after);
	for (size_t i = 0; i < after.count; i++) {
		const struct process_clock *now = &after.items[i];
		const struct process_clock *then =
			bsearch(now, before->items, before->count, sizeof(*now), by_pid);
		double seconds = now->seconds - (then ? then->seconds : 0);
		const char *name = seconds > 0 ? helper_name(now->pid, own, &status) : NULL;

		if (!name)
			continue;
		sum += seconds;
		/* mdram spreads its work over threads, so none of them is a bottleneck. */
		if (string_starts(helper_job(name), "mdram"))
			continue;
		most = fmax(most, seconds);
		if (seconds == most && seconds > usage->busiest_helper_seconds / 2)
			string_set(&usage->busiest_helper, "%s", name);
	}
	process_clocks_release(&after);
	usage->helper_seconds += sum;
	usage->busiest_helper_seconds += most;
	return sum;
}
