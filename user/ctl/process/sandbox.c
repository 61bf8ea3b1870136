// SPDX-License-Identifier: GPL-2.0
/*
 * There are three processes. The user's own stays outside. The keeper is process 1 of the new
 * namespace: it reaps orphans, and its death kills the rest. The worker does the test.
 */
#include "ctl/process/sandbox.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/process/worker.h"
#include "lib/base/clock.h"
#include "lib/base/command.h"

#define SWEEP_PAUSE_US 1000

static atomic_bool interrupted;
static bool is_inside;

/* Those that ask to stop, and SIGCHLD. nohup's choice stands. */
static sigset_t awaited_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

static int exit_status_of(int status)
{
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED_STATUS + WTERMSIG(status);
}

__attribute__((noreturn)) static void wait_outside(pid_t keeper, const sigset_t *signals)
{
	int status, stopped_by = 0;
	uint64_t stopped_at = 0;

	while (waitpid(keeper, &status, WNOHANG) != keeper) {
		int number = sigwaitinfo(signals, NULL);

		if (number < 0 || number == SIGCHLD)
			continue;
		if (stopped_by && clock_ns() - stopped_at > WORKER_ECHO_NS)
			worker_die_of(number);
		if (stopped_by)
			continue;
		stopped_by = number;
		stopped_at = clock_ns();
		kill(keeper, SIGTERM);
	}
	if (stopped_by)
		worker_die_of(stopped_by);
	_exit(exit_status_of(status));
}

__attribute__((noreturn)) static void keep(pid_t worker, const sigset_t *signals)
{
	for (;;) {
		int status;

		if (sigwaitinfo(signals, NULL) == SIGTERM)
			kill(worker, SIGTERM);
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
			if (ended == worker)
				_exit(exit_status_of(status));
		}
	}
}

static void on_signal(int number)
{
	(void)number;
	atomic_store(&interrupted, true);
}

static void start_working(const sigset_t *signals)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	for (int number = 1; number < NSIG; number++) {
		if (number != SIGCHLD && sigismember(signals, number) > 0)
			sigaction(number, &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, signals, NULL);
	command_kill_when(&interrupted);
	is_inside = true;
}

static int start_keeping(const sigset_t *signals, struct error *err)
{
	pid_t worker;

	if (namespace_own_mounts(err) || namespace_mount_proc(err) ||
	    namespace_mount_dir(NULL, err))
		return -1;
	worker = fork();
	if (worker < 0)
		return error_errno(err, "cannot start a process");
	if (worker)
		keep(worker, signals);
	start_working(signals);
	return 0;
}

int sandbox_enter(struct error *err)
{
	sigset_t signals = awaited_signals();
	pid_t keeper;

	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	keeper = namespace_fork(err);
	if (keeper > 0)
		wait_outside(keeper, &signals);
	return keeper ?: start_keeping(&signals, err);
}

int sandbox_check(struct error *err)
{
	return atomic_load(&interrupted) ? error_set(err, EINTR, "interrupted") : 0;
}

/* In a PID namespace, -1 stands for the processes in it alone, but for its first and the caller. */
void sandbox_sweep(void)
{
	assert(is_inside);
	while (is_inside && !kill(-1, SIGKILL)) {
		waitpid(-1, NULL, WNOHANG);
		usleep(SWEEP_PAUSE_US);
	}
}
