// SPDX-License-Identifier: GPL-2.0
#include "ctl/process/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ctl/process/worker.h"
#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/file.h"

static void freeze_filesystem(struct guardian *guardian)
{
	/* Set first: a guardian that is killed in the ioctl still completes it. */
	guardian->frozen = true;
	guardian->failure = 0;
	if (!ioctl(guardian->fd, FIFREEZE, 0))
		return;
	guardian->frozen = false;
	/* EBUSY: somebody else has frozen it, and it is theirs to thaw. */
	if (errno != EBUSY)
		guardian->failure = errno;
}

static void thaw_filesystem(struct guardian *guardian)
{
	if (guardian->frozen && (!ioctl(guardian->fd, FITHAW, 0) || errno == EINVAL))
		guardian->frozen = false;
}

/* Returns false if the worker has stood still for too long. */
static bool await_release(pid_t worker, int hold)
{
	struct pollfd ends[] = { { .fd = hold }, { .fd = worker_lifeline() } };
	struct timespec before = { 0 }, now;
	clockid_t clock;

	if (clock_getcpuclockid(worker, &clock))
		return true;
	for (int still = 0; still < GUARDIAN_PATIENCE; before = now) {
		if (poll(ends, ARRAY_SIZE(ends), 1000) > 0 || clock_gettime(clock, &now))
			return true;
		still = now.tv_sec == before.tv_sec && now.tv_nsec == before.tv_nsec ? still + 1
										     : 0;
	}
	return false;
}

static void guard(struct guardian *guardian, pid_t worker, int hold, int ready)
{
	sigset_t all;

	/* Out of reach of what is aimed at mdramctl: by terminal, group, name or lack of memory. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "mdram-thaw");
	file_write("-1000", "/proc/self/oom_score_adj");

	freeze_filesystem(guardian);
	close(ready);
	if (guardian->frozen)
		guardian->gave_up = !await_release(worker, hold);
	thaw_filesystem(guardian);
}

/* Nothing is written to either pipe: only the closing of its last write end has a meaning. */
static int start(struct guardians *guardians, size_t index, const int hold[2], const int ready[2])
{
	pid_t worker = getpid(), pid;

	/* This stays if the guardian is killed at once. */
	guardians->each[index].failure = EINTR;
	pid = fork();
	if (pid) {
		guardians->each[index].pid = pid;
		return pid < 0 ? -1 : 0;
	}
	close(hold[1]);
	/* One that is stuck must not keep the other filesystems busy. */
	for (size_t i = 0; i < guardians->count; i++) {
		if (i != index && guardians->each[i].fd >= 0)
			close(guardians->each[i].fd);
	}
	guard(&guardians->each[index], worker, hold[0], ready[1]);
	_exit(0);
}

/* A mapping cannot be empty. */
static size_t shared_size(size_t count)
{
	return (count + 1) * sizeof(struct guardian);
}

void guardians_init(struct guardians *guardians, size_t count)
{
	*guardians = (struct guardians){ alloc_shared(shared_size(count)), count, .hold = -1 };
}

int guardians_start(struct guardians *guardians)
{
	int holding[2], ready[2], result = 0;
	char byte;

	if (pipe2(holding, O_CLOEXEC))
		return -1;
	guardians->hold = holding[1];
	if (pipe2(ready, O_CLOEXEC)) {
		close(holding[0]);
		return -1;
	}
	for (size_t i = 0; !result && i < guardians->count; i++) {
		if (guardians->each[i].fd >= 0)
			result = start(guardians, i, holding, ready);
	}
	close(holding[0]);
	close(ready[1]);
	if (!result && TEMP_FAILURE_RETRY(read(ready[0], &byte, 1)))
		result = -1;
	close(ready[0]);
	return result;
}

void guardians_end(struct guardians *guardians)
{
	if (guardians->hold >= 0)
		close(guardians->hold);
	for (size_t i = 0; i < guardians->count; i++) {
		if (guardians->each[i].pid > 0)
			TEMP_FAILURE_RETRY(waitpid(guardians->each[i].pid, NULL, 0));
		thaw_filesystem(&guardians->each[i]);
	}
}

void guardians_release(struct guardians *guardians)
{
	for (size_t i = 0; i < guardians->count; i++) {
		if (guardians->each[i].fd >= 0)
			close(guardians->each[i].fd);
	}
	munmap(guardians->each, shared_size(guardians->count));
}
