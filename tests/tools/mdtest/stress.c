// SPDX-License-Identifier: GPL-2.0
#include "stress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define IO_WORKERS 4
#define ADMIN_WORKERS 2
#define WORKERS (IO_WORKERS + ADMIN_WORKERS + 1)
#define REPORT_EVERY_S 300
/* How much longer than asked a slow machine gets to do everything once. */
#define GRACE_S 120

static const char *const tally_names[TALLY_COUNT] = {
	"reads",  "writes",    "discards", "polled",  "sectors_checked", "refused",  "resizes",
	"clones", "rollbacks", "settings", "creates", "destroys",	 "hotplugs",
};

static void hotplug_step(struct worker *worker)
{
	unsigned int cpu = 1 + worker_pick(worker, sysconf(_SC_NPROCESSORS_CONF) - 1);

	usleep(worker_pick(worker, 1000000));
	cpu_set_online(cpu, false);
	usleep(worker_pick(worker, 200000));
	cpu_set_online(cpu, true);
	worker->stress->tallies[TALLY_HOTPLUGS]++;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	while (!worker->stress->over)
		worker->step(worker);
	rings_close(&worker->rings);
	return NULL;
}

static void report(const struct stress *stress, uint64_t start)
{
	printf("seconds=%" PRIu64, (now_ns() - start) / NS_PER_S);
	for (size_t i = 0; i < TALLY_COUNT; i++)
		printf(" %s=%" PRIu64, tally_names[i], (uint64_t)stress->tallies[i]);
	printf("\n");
}

static const char *never_done(const struct stress *stress)
{
	for (size_t i = 0; i < TALLY_COUNT; i++) {
		if (!stress->tallies[i])
			return tally_names[i];
	}
	return NULL;
}

static void supervise(struct stress *stress, uint64_t start, uint64_t seconds)
{
	for (uint64_t tick = 1; now_ns() - start < seconds * NS_PER_S || never_done(stress);
	     tick++) {
		require(now_ns() - start < (seconds + GRACE_S) * NS_PER_S, "no %s happened",
			never_done(stress));
		sleep(1);
		if (tick % REPORT_EVERY_S == 0)
			report(stress, start);
	}
	stress->over = true;
}

static void init_slot(struct worker *worker, struct slot *slot)
{
	pthread_rwlockattr_t attributes;

	/* There is always a reader, so a writer needs the right of way. */
	pthread_rwlockattr_init(&attributes);
	pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&slot->replacing, &attributes);
	pthread_mutex_init(&slot->admin, NULL);
	stress_create(worker, slot);
}

/* The seed fixes each thread's choices, though not how the threads interleave. */
void stress_main(char **args)
{
	static struct worker workers[WORKERS + 1], *const own = &workers[WORKERS];
	static struct stress stress;
	uint64_t seed = number(args[0]), start = now_ns(), memory = module_memory_used();
	pthread_t threads[WORKERS];

	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		workers[i] = (struct worker){ &stress, stress_io_step, random_next(&seed),
					      .buffer = buffer_new(EXACT_SIZE) };
		if (i >= IO_WORKERS)
			workers[i].step =
				i < IO_WORKERS + ADMIN_WORKERS ? stress_admin_step : hotplug_step;
	}
	for (size_t i = 0; i < SLOTS; i++)
		init_slot(own, &stress.slots[i]);
	for (size_t i = 0; i < WORKERS; i++)
		must(pthread_create(&threads[i], NULL, work, &workers[i]));
	supervise(&stress, start, number(args[1]));
	for (size_t i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < SLOTS; i++)
		stress_destroy(own, &stress.slots[i]);
	rings_close(&own->rings);
	report(&stress, start);
	require(module_memory_used() == memory,
		"memory is still in use with every device destroyed");
	printf("no bad sector, and all memory is back\n");
}
