// SPDX-License-Identifier: GPL-2.0
/*
 * The thinnest load that can drive a RAM disk, so that `make bench` compares drivers and not a
 * benchmark's own overhead. Prints MB/s, then nanoseconds for each block.
 *
 * A load of I/O can have several subjects, with commas between them, and then prints a line for
 * each. They take short turns, so that all meet the same changes in the machine's speed. A subject
 * is a device, or DEVICE:NAME=VALUE to set a parameter of mdram before each of its turns.
 */

#include <err.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ioload.h"

#define MAX_WORKERS 16

/* A load is named by one of the first rows, and any of the others after commas. */
static const struct word {
	const char *name;
	void (*run)(struct worker *worker);
	unsigned int traits;
} load_words[] = {
	{ "read", load_ring, 0 },
	{ "write", load_ring, WRITES },
	{ "randread", load_ring, RANDOM },
	{ "randwrite", load_ring, WRITES | RANDOM },
	{ "scatter", load_ring, WRITES | SHUFFLED },
	{ "mixed", load_ring, MIXED | RANDOM },
	{ "readback", load_ring, READBACK },
	{ "discard", load_discard, 0 },
	{ "clone", load_clone, 0 },
	{ "copyout", load_copy, 0 },
	{ "copyin", load_copy, WRITES },
	{ "narrow", NULL, NARROW },
	{ "cold", NULL, COLD },
	{ "discarded", NULL, DISCARDED },
	{ "unpinned", NULL, UNPINNED },
};

static void (*run_load)(struct worker *worker);

static struct {
	pthread_barrier_t barrier;
	struct worker workers[MAX_WORKERS];
} * shared;

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void worker_start(struct worker *worker)
{
	pthread_barrier_wait(&shared->barrier);
	worker->start = now();
}

uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

void *random_buffer(size_t size)
{
	uint32_t *words = mmap(NULL, size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	uint64_t state = size;

	if (words == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < size / sizeof(*words); i++)
		words[i] = (uint32_t)next_random(&state);
	return words;
}

int open_device(const char *path, uint64_t *size)
{
	int fd = open(path, O_RDWR | O_DIRECT | O_CLOEXEC);

	if (fd < 0 || ioctl(fd, BLKGETSIZE64, size))
		err(1, "%s", path);
	return fd;
}

/* Each worker gets a CPU of its own: a run is too short to wait for the scheduler to balance. */
static void run_worker(struct worker *worker)
{
	unsigned int skip = worker->index;
	cpu_set_t allowed, own;

	CPU_ZERO(&own);
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "sched_getaffinity");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && skip-- == 0)
			CPU_SET(cpu, &own);
	}
	if (!(worker->traits & UNPINNED) && sched_setaffinity(0, sizeof(own), &own))
		err(1, "no CPU for worker %u", worker->index);
	run_load(worker);
}

/* Processes, since User-Mode Linux runs the threads of one process one at a time. */
static void run_workers(const struct worker *plan)
{
	pthread_barrierattr_t attributes;
	int status;

	pthread_barrierattr_init(&attributes);
	pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &attributes, plan->workers);
	for (unsigned int i = 0; i < plan->workers; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (child == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			shared->workers[i] = *plan;
			shared->workers[i].index = i;
			run_worker(&shared->workers[i]);
			_exit(0);
		}
	}
	while (wait(&status) > 0) {
		if (WIFSIGNALED(status))
			errx(1, "a worker was killed: %s", strsignal(WTERMSIG(status)));
		if (status)
			exit(1);
	}
}

static void parse_load(char *list, struct worker *plan)
{
	for (const char *name; (name = strsep(&list, ","));) {
		const struct word *word = load_words;

		while (strcmp(word->name, name) != 0) {
			if (++word == load_words + sizeof(load_words) / sizeof(load_words[0]))
				errx(2, "'%s' names no load", name);
		}
		if (word->run)
			run_load = word->run;
		plan->traits |= word->traits;
	}
}

static void print_figures(const struct worker *plan, double seconds)
{
	double bytes = (double)plan->bytes * plan->workers;

	printf("%.3f %.1f\n", bytes / seconds / 1e6, seconds * 1e9 * (double)plan->block / bytes);
}

int main(int argc, char **argv)
{
	struct worker plan = { 0 };
	double start, end;

	if (argc == 7)
		parse_load(argv[2], &plan);
	if (!run_load)
		errx(2, "usage: ioload DEVICE LOAD BLOCK_BYTES BATCH MIB_A_WORKER WORKERS");
	plan.path = argv[1];
	plan.block = strtoul(argv[3], NULL, 10);
	plan.batch = (unsigned int)strtoul(argv[4], NULL, 10);
	plan.bytes = strtoull(argv[5], NULL, 10) << 20;
	plan.workers = (unsigned int)strtoul(argv[6], NULL, 10);
	if (!plan.block || !plan.batch || !plan.workers || plan.workers > MAX_WORKERS ||
	    !plan.bytes || plan.bytes % (plan.block * plan.batch))
		errx(2, "the work must be whole batches, for 1 to %d workers", MAX_WORKERS);

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED)
		err(1, "mmap");
	run_workers(&plan);

	if (shared->workers[0].subjects > 1) {
		for (unsigned int i = 0; i < shared->workers[0].subjects; i++)
			print_figures(&plan, shared->workers[0].seconds[i]);
		return 0;
	}
	start = shared->workers[0].start;
	end = shared->workers[0].end;
	for (unsigned int i = 1; i < plan.workers; i++) {
		start = fmin(start, shared->workers[i].start);
		end = fmax(end, shared->workers[i].end);
	}
	print_figures(&plan, end - start);
	return 0;
}
