// SPDX-License-Identifier: GPL-2.0
#include "bench/run/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/system/stop.h"

#define STACK_BYTES (512U << 10)

/* ThreadSanitizer takes equal descriptor numbers in two threads for one descriptor. */
#ifdef __SANITIZE_THREAD__
#define ONE_DESCRIPTOR_TABLE
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define ONE_DESCRIPTOR_TABLE
#endif
#endif

struct member {
	struct crew *crew;
	struct worker *worker;
	pthread_t thread;
};

struct crew {
	/* Covers @round, @step and @argument. A step of NULL ends the threads. */
	pthread_mutex_t lock;
	pthread_cond_t new_round;
	uint64_t round;
	crew_step *step;
	void *argument;

	/* The thread that takes @unfinished to 0 posts @finished. */
	atomic_uint unfinished;
	sem_t finished;
	_Atomic(struct worker *) first_failed;

	unsigned int count;
	struct member members[];
};

/* A shared table has a lock that separate programs would not meet, and one limit for all. */
static bool take_own_descriptors(void)
{
#ifdef ONE_DESCRIPTOR_TABLE
	return false;
#else
	return !unshare(CLONE_FILES);
#endif
}

static crew_step *wait_for_round(struct crew *crew, uint64_t round, void **argument)
{
	crew_step *step;

	pthread_mutex_lock(&crew->lock);
	while (crew->round < round)
		pthread_cond_wait(&crew->new_round, &crew->lock);
	step = crew->step;
	*argument = crew->argument;
	pthread_mutex_unlock(&crew->lock);
	return step;
}

static void *member_main(void *opaque)
{
	const struct member *member = opaque;
	struct crew *crew = member->crew;
	bool own_descriptors = take_own_descriptors();
	crew_step *step;
	void *argument;

	for (uint64_t round = 1; (step = wait_for_round(crew, round, &argument)); round++) {
		struct worker *none = NULL;

		if (step(member->worker, argument)) {
			atomic_compare_exchange_strong(&crew->first_failed, &none, member->worker);
			atomic_store(&stop_requested, true);
		}
		if (atomic_fetch_sub(&crew->unfinished, 1) == 1)
			sem_post(&crew->finished);
	}
	/* Joining does not wait for the kernel to close them, and one may be a device's claim. */
	if (own_descriptors)
		close_range(STDERR_FILENO + 1, ~0U, 0);
	return NULL;
}

static void start_round(struct crew *crew, crew_step *step, void *argument)
{
	atomic_store(&crew->unfinished, crew->count);
	atomic_store(&crew->first_failed, NULL);
	pthread_mutex_lock(&crew->lock);
	crew->step = step;
	crew->argument = argument;
	crew->round++;
	pthread_mutex_unlock(&crew->lock);
	pthread_cond_broadcast(&crew->new_round);
}

int crew_run(struct crew *crew, crew_step *step, void *argument, struct error *err)
{
	const struct worker *failed;

	start_round(crew, step, argument);
	TEMP_FAILURE_RETRY(sem_wait(&crew->finished));
	failed = atomic_load(&crew->first_failed);
	return failed ? error_set(err, failed->err.code, "%s", failed->err.message) : 0;
}

void crew_stop(struct crew *crew)
{
	start_round(crew, NULL, NULL);
	for (unsigned int i = 0; i < crew->count; i++)
		pthread_join(crew->members[i].thread, NULL);
	sem_destroy(&crew->finished);
	pthread_cond_destroy(&crew->new_round);
	pthread_mutex_destroy(&crew->lock);
	free(crew);
}

static int do_nothing(struct worker *worker, void *argument)
{
	(void)worker, (void)argument;
	return 0;
}

struct crew *crew_start(struct worker *workers, unsigned int count, struct error *err)
{
	struct crew *crew = calloc(1, sizeof(*crew) + count * sizeof(struct member));
	pthread_attr_t attributes;
	int code = 0;

	if (!crew) {
		error_format_errno(err, "cannot start %u workers", count);
		return NULL;
	}
	pthread_mutex_init(&crew->lock, NULL);
	pthread_cond_init(&crew->new_round, NULL);
	sem_init(&crew->finished, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	while (crew->count < count && !code) {
		struct member *member = &crew->members[crew->count];

		*member = (struct member){ .crew = crew, .worker = &workers[crew->count] };
		code = pthread_create(&member->thread, &attributes, member_main, member);
		crew->count += !code;
	}
	pthread_attr_destroy(&attributes);
	if (!code) {
		/* A thread that had yet to copy the descriptors would keep what the caller opens next. */
		crew_run(crew, do_nothing, NULL, NULL);
		return crew;
	}
	error_format(err, code,
		     "cannot start worker %u of %u: %s; see ulimit -u, or lower --concurrency",
		     crew->count + 1, count, strerror(code));
	crew_stop(crew);
	return NULL;
}
