// SPDX-License-Identifier: GPL-2.0
/*
 * There are three processes. The user's own stays outside. The keeper is process 1 of the new
 * namespace: it reaps orphans, and its death kills the rest. The worker does the test.
 *
 * The keeper has a session of its own, and outlives the user's process for long enough to clean up.
 */
#include "ctl/process/sandbox.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/process/worker.h"
#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/command.h"

#define SWEEP_PAUSE_US 1000
#define LOCK_PATH NAMESPACE_DIR "/.lock"

static atomic_bool interrupted;
static bool is_inside;
/* Inside: a pipe that hangs up when the keeper gives the sandbox up. */
static int keeper_line = -1;

struct keeper {
	int signals; /* a signalfd */
	int caller_line; /* hangs up when the process outside dies */
	int own_line; /* the other end of the worker's keeper_line */
	pid_t worker;
	void (*unblock)(const void *context);
	const void *context;
};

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

/* An inner sandbox holds the outer one's lock, shared. The file stays open. */
static int take_lock(int operation)
{
	int fd = open(LOCK_PATH, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);

	return fd < 0 ? -1 : flock(fd, operation);
}

/* Inner sandboxes go first, since their keepers would die with the rest. */
__attribute__((noreturn)) static void give_up(const struct keeper *keeper, int status)
{
	close(keeper->own_line);
	kill(-1, SIGCONT);
	take_lock(LOCK_EX);
	namespace_clear(keeper->unblock, keeper->context);
	_exit(status);
}

__attribute__((noreturn)) static void keep(const struct keeper *keeper)
{
	struct pollfd inputs[] = { { keeper->signals, POLLIN, 0 },
				   { keeper->caller_line, 0, 0 },
				   { keeper_line, 0, 0 } };
	struct signalfd_siginfo heard;
	int status;

	setsid();
	/* In the place of SIGKILL. It only wakes a keeper that was stopped. */
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	for (;;) {
		poll(inputs, ARRAY_SIZE(inputs), -1);
		if (inputs[1].revents || inputs[2].revents) {
			kill(keeper->worker, SIGKILL);
			give_up(keeper, EXIT_FAILURE);
		}
		if (read(keeper->signals, &heard, sizeof(heard)) > 0 && heard.ssi_signo == SIGTERM)
			kill(keeper->worker, SIGTERM);
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
			if (ended == keeper->worker && WIFSIGNALED(status))
				give_up(keeper, exit_status_of(status));
			if (ended == keeper->worker)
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

static int start_keeping(struct keeper *keeper, const sigset_t *signals, struct error *err)
{
	int line[2];

	if (is_inside && take_lock(LOCK_SH))
		return error_errno(err, "cannot lock " LOCK_PATH);
	if (namespace_own_mounts(err) || namespace_mount_proc(err) ||
	    namespace_mount_dir(NULL, err))
		return -1;
	keeper->signals = signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC);
	keeper->worker = keeper->signals < 0 || pipe2(line, O_CLOEXEC) ? -1 : fork();
	if (keeper->worker < 0)
		return error_errno(err, "cannot start a process");
	keeper->own_line = line[1];
	if (keeper->worker)
		keep(keeper);
	close(keeper->own_line);
	keeper_line = line[0];
	start_working(signals);
	return 0;
}

int sandbox_enter(void (*unblock)(const void *context), const void *context, struct error *err)
{
	struct keeper keeper = { .unblock = unblock, .context = context };
	sigset_t signals = awaited_signals();
	pid_t child;

	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	child = namespace_fork(&keeper.caller_line, err);
	if (child > 0)
		wait_outside(child, &signals);
	return child ?: start_keeping(&keeper, &signals, err);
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
