// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel_stat.h>
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/tick.h>
#include <linux/topology.h>

#include "queue/handover/idle.h"

/* Over a shorter time, a CPU's way into and out of idle would decide. */
#define MIN_INTERVAL_US 100

/* Some kernels add to the idle time only at a tick, so a shorter time cannot show a CPU busy. */
#define BUSY_INTERVAL_US (2 * USEC_PER_SEC / HZ)

/* The average over a longer time says little of the present. */
#define MAX_INTERVAL_US (100 * USEC_PER_MSEC)

/* A look at a CPU takes cache lines from it. The next search goes on where this one stops. */
#define MAX_LOOKS 4

/**
 * struct sighting - what is known of one CPU. Only @claimed is more than a hint.
 * @claimed: bit 0: a helper is queued or runs there
 * @at_us: when it was last looked at
 * @idle_us: its idle time then
 * @is_idle: the outcome
 * @resume: where the next search by this CPU starts
 */
struct sighting {
	unsigned long claimed;
	u64 at_us;
	u64 idle_us;
	bool is_idle;
	unsigned int resume;
};

static DEFINE_PER_CPU_SHARED_ALIGNED(struct sighting, sightings);

/* A kernel that keeps no precise idle time gives a constant, so none of its CPUs seems idle. */
static u64 idle_us(unsigned int cpu)
{
	return get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL);
}

static void note(struct sighting *seen, u64 now, u64 idle, bool is_idle)
{
	WRITE_ONCE(seen->at_us, now);
	WRITE_ONCE(seen->idle_us, idle);
	WRITE_ONCE(seen->is_idle, is_idle);
}

static bool is_idle(unsigned int cpu, u64 now)
{
	struct sighting *seen = per_cpu_ptr(&sightings, cpu);
	s64 interval = now - READ_ONCE(seen->at_us);

	if (test_bit(0, &seen->claimed))
		return false;
	if (interval >= MIN_INTERVAL_US) {
		u64 idle = idle_us(cpu);
		bool was_idle = interval <= MAX_INTERVAL_US &&
				(s64)(idle - READ_ONCE(seen->idle_us)) >= interval / 2;

		if (was_idle || interval >= BUSY_INTERVAL_US)
			note(seen, now, idle, was_idle);
	}
	return READ_ONCE(seen->is_idle);
}

static int find(void)
{
	unsigned int cpu, self = raw_smp_processor_id(), looks = 0;
	unsigned int *resume = &per_cpu_ptr(&sightings, self)->resume;
	u64 now;

	if (current->nr_cpus_allowed == 1 || num_online_cpus() == 1)
		return MDRAM_NO_CPU;
	now = ktime_to_us(ktime_get());
	for_each_cpu_wrap(cpu, cpumask_of_node(cpu_to_node(self)), READ_ONCE(*resume)) {
		if (cpu == self || !cpu_active(cpu) || !cpumask_test_cpu(cpu, current->cpus_ptr))
			continue;
		WRITE_ONCE(*resume, cpu);
		if (looks++ == MAX_LOOKS)
			break;
		if (is_idle(cpu, now))
			return cpu;
	}
	return MDRAM_NO_CPU;
}

bool mdram_idle_exists(void)
{
	return find() != MDRAM_NO_CPU;
}

/* Returns a CPU that no other caller gets until it is released, or MDRAM_NO_CPU. */
int mdram_idle_claim(void)
{
	int cpu = find();

	if (cpu == MDRAM_NO_CPU || test_and_set_bit_lock(0, &per_cpu_ptr(&sightings, cpu)->claimed))
		return MDRAM_NO_CPU;
	return cpu;
}

/* For the helper on @cpu, as it leaves. Its own work must not make that CPU seem busy. */
void mdram_idle_release(int cpu, bool was_alone)
{
	struct sighting *seen = per_cpu_ptr(&sightings, cpu);

	note(seen, ktime_to_us(ktime_get()), idle_us(cpu), was_alone);
	clear_bit_unlock(0, &seen->claimed);
}
