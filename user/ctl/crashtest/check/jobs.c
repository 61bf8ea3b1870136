// SPDX-License-Identifier: GPL-2.0
/*
 * Each job has a sandbox of its own, and takes the next state that is left. There is one job more than
 * checks may run at once, so that a disk is made or unmounted while a check runs.
 */
#include "ctl/crashtest/check/jobs.h"

#include <errno.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"

#define POLL_MS 100

struct shared {
	atomic_size_t next;
	atomic_bool is_cancelled;
	sem_t turns;
};

struct message {
	size_t index; /* of a state, or SIZE_MAX with an error */
	union {
		struct finding finding;
		struct error error;
	};
};

struct jobs {
	const struct checker *checker;
	const struct crash_plan *plan;
	struct shared *shared;
	int sockets[2]; /* this process's end, and the jobs' */
	size_t running;
};

/* Two checks could otherwise fight for a port, or each talk to the other's server. */
static int isolate(struct error *err)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK };
	int fd = unshare(CLONE_NEWNET | CLONE_NEWIPC)
			 ? -1
			 : socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || file_close_after(fd, ioctl(fd, SIOCSIFFLAGS, &loopback)))
		return error_errno(err, "--jobs: cannot give each check a network of its own");
	return 0;
}

static int try_state(struct checker *checker, const struct crash_plan *plan, size_t index,
		     struct finding *finding, struct error *err)
{
	struct crash_state state = crash_plan_state(plan, index), whole = state;
	struct finding control;
	int result;

	checker->failure_keeps_turn = checker->context->request->fail_fast && !state.is_of_files;
	result = checker_try(checker, &state, finding, err);
	if (!result && state.is_of_files && finding->outcome != OUTCOME_PASSED) {
		whole.loss_count = 0;
		result = checker_try(checker, &whole, &control, err);
		if (!result && control.outcome != OUTCOME_PASSED)
			finding->outcome = OUTCOME_UNCLEAR;
	}
	state_release(&state);
	return result;
}

__attribute__((noreturn)) static void work(const struct jobs *jobs)
{
	struct context context = *jobs->checker->context;
	struct checker checker = CHECKER(&context, jobs->checker->line, jobs->checker->counts_reads,
					 &jobs->shared->turns);
	struct message message = { 0 };
	struct error err;
	int result;

	/* The parent keeps the time, as it may move the deadline. */
	context.deadline_ns = 0;
	context.is_cancelled = &jobs->shared->is_cancelled;
	result = disk_enter_sandbox(&err) || (context.request->jobs.value > 1 && isolate(&err));
	while (!result &&
	       (message.index = atomic_fetch_add(&jobs->shared->next, 1)) < jobs->plan->count) {
		result = try_state(&checker, jobs->plan, message.index, &message.finding, &err);
		if (!result)
			send(jobs->sockets[1], &message, sizeof(message), 0);
	}
	if (result) {
		message = (struct message){ SIZE_MAX, .error = err };
		send(jobs->sockets[1], &message, sizeof(message), 0);
	}
	checker_end(&checker);
	_exit(EXIT_SUCCESS);
}

static int start_jobs(struct jobs *jobs, struct error *err)
{
	const struct context *context = jobs->checker->context;
	size_t count = MIN(context->request->jobs.value + 1, jobs->plan->count);

	if (fs_kind_of(context->mounting.type)->mounts_one_copy)
		count = 1;
	sem_init(&jobs->shared->turns, true, context->request->jobs.value);
	fflush(NULL);
	for (; jobs->running < count; jobs->running++) {
		pid_t pid = fork();

		if (pid < 0)
			return error_errno(err, "cannot start a process");
		if (!pid)
			work(jobs);
	}
	return 0;
}

/* The jobs are this process's only children. */
static int reap(struct jobs *jobs, int options, struct error *err)
{
	int status, result = 0;

	for (; jobs->running && waitpid(-1, &status, options) > 0; jobs->running--) {
		if (status)
			result = error_set(err, ECHILD, "a process of the test was killed");
	}
	return result;
}

/* Returns 1 when the jobs are done, or are to stop. */
static int take_message(struct jobs *jobs, jobs_handler *handler, void *argument, struct error *err)
{
	struct pollfd event = { .fd = jobs->sockets[0], .events = POLLIN };
	struct message message;

	if (poll(&event, 1, POLL_MS) <= 0)
		return context_check(jobs->checker->context, err) ?: reap(jobs, WNOHANG, err);
	if (recv(event.fd, &message, sizeof(message), 0) != sizeof(message))
		return reap(jobs, 0, err) ?: 1;
	if (message.index == SIZE_MAX) {
		*err = message.error;
		return -1;
	}
	if (!handler(argument, message.index, &message.finding))
		return 1;
	return context_check(jobs->checker->context, err);
}

int jobs_run(const struct checker *checker, const struct crash_plan *plan, jobs_handler *handler,
	     void *argument, struct error *err)
{
	struct jobs jobs = { checker, plan, .running = 0 };
	struct message unwanted;
	int result;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, jobs.sockets))
		return error_errno(err, "cannot make a socket");
	jobs.shared = alloc_shared(sizeof(*jobs.shared));
	result = start_jobs(&jobs, err);
	close(jobs.sockets[1]);
	while (!result)
		result = take_message(&jobs, handler, argument, err);
	atomic_store(&jobs.shared->is_cancelled, true);
	sem_post(&jobs.shared->turns);
	while (recv(jobs.sockets[0], &unwanted, sizeof(unwanted), 0) > 0)
		;
	reap(&jobs, 0, NULL);
	close(jobs.sockets[0]);
	munmap(jobs.shared, sizeof(*jobs.shared));
	return result < 0 ? -1 : 0;
}
