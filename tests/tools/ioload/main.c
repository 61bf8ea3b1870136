// SPDX-License-Identifier: GPL-2.0
/*
 * The thinnest load that can drive a RAM disk, so that `make bench` compares drivers and not a
 * benchmark's own overhead. Prints MB/s, then nanoseconds for each block.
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

static const struct load {
	const char *name;
	void (*run)(struct worker *worker);
	bool write;
	bool random;
	bool readback;
} loads[] = {
	{ .name = "read", .run = load_ring },
	{ .name = "write", .run = load_ring, .write = true },
	{ .name = "randread", .run = load_ring, .random = true },
	{ .name = "randwrite", .run = load_ring, .write = true, .random = true },
	{ .name = "readback", .run = load_ring, .readback = true },
	{ .name = "discard", .run = load_discard },
	{ .name = "clone", .run = load_clone },
	{ .name = "copyout", .run = load_copy },
	{ .name = "copyin", .run = load_copy, .write = true },
};

static const struct load *load;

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
	if (sched_setaffinity(0, sizeof(own), &own))
		err(1, "no CPU for worker %u", worker->index);
	load->run(worker);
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

int main(int argc, char **argv)
{
	struct worker plan = { 0 };
	double start, end, bytes;

	for (size_t i = 0; argc == 7 && i < sizeof(loads) / sizeof(loads[0]); i++) {
		if (!strcmp(argv[2], loads[i].name))
			load = &loads[i];
	}
	if (!load)
		errx(2, "usage: ioload DEVICE LOAD BLOCK_BYTES BATCH MIB_A_WORKER WORKERS");
	plan.path = argv[1];
	plan.write = load->write;
	plan.random = load->random;
	plan.readback = load->readback;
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

	start = shared->workers[0].start;
	end = shared->workers[0].end;
	for (unsigned int i = 1; i < plan.workers; i++) {
		start = fmin(start, shared->workers[i].start);
		end = fmax(end, shared->workers[i].end);
	}
	bytes = (double)plan.bytes * plan.workers;
	printf("%.3f %.1f\n", bytes / (end - start) / 1e6,
	       (end - start) * 1e9 * (double)plan.block / bytes);
	return 0;
}
