// SPDX-License-Identifier: GPL-2.0
#include "ctl/job/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/process/worker.h"
#include "lib/base/array.h"
#include "lib/base/clock.h"

/* How long a signal waits for its echo, which makes sending it needless. */
#define GRACE_NS (50 * NS_PER_MS)

/* Those that mdramctl sets for itself. To ask for all of them would cost a system call each. */
static const int own_signals[] = { SIGCHLD, WORKER_SIGNAL };

/* The user's process stops and goes on with its group, so that the shell sees the job do so. */
static sigset_t relayed_signals(void)
{
	sigset_t set;

	sigfillset(&set);
	sigdelset(&set, SIGTSTP);
	sigdelset(&set, SIGTTIN);
	sigdelset(&set, SIGTTOU);
	sigdelset(&set, SIGCONT);
	return set;
}

static sigset_t only(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	return set;
}

int relay_open(struct relay *relay, struct error *err)
{
	sigprocmask(SIG_BLOCK, NULL, &relay->blocked);
	sigemptyset(&relay->ignored);
	for (size_t i = 0; i < ARRAY_SIZE(own_signals); i++) {
		if (signal(own_signals[i], SIG_DFL) == SIG_IGN)
			sigaddset(&relay->ignored, own_signals[i]);
	}
	relay->had_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp();
	relay->shared = mmap(NULL, sizeof(*relay->shared), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (relay->shared == MAP_FAILED || pipe2(relay->reports, O_CLOEXEC | O_NONBLOCK))
		return error_errno(err, "cannot start a process");
	relay->shared->status = -1;
	return 0;
}

void relay_block(void)
{
	const sigset_t set = relayed_signals();

	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void act_on(int number)
{
	const sigset_t set = only(number);

	raise(number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

/* A shell in the namespace cannot name the group from which it took the terminal. */
static void take_terminal_back(void)
{
	const sigset_t set = only(SIGTTOU);
	pid_t group = tcgetpgrp(STDIN_FILENO);

	if (group > 0 && kill(-group, 0) && errno == ESRCH) {
		sigprocmask(SIG_BLOCK, &set, NULL);
		tcsetpgrp(STDIN_FILENO, getpgrp());
	}
}

/* A signal just after the command's end may be the one that ended it, so the child gets a moment. */
static bool lingers(void)
{
	const sigset_t set = only(SIGCHLD);

	return sigtimedwait(&set, NULL, &(struct timespec){ .tv_nsec = WORKER_ECHO_NS }) < 0;
}

int relay_report(const struct relay *relay, pid_t child)
{
	const sigset_t set = relayed_signals();
	int status;

	relay_block();
	while (waitpid(child, &status, WNOHANG) != child) {
		int number = sigwaitinfo(&set, NULL);

		if (number < 0 || number == SIGCHLD)
			continue;
		if (!atomic_load(&relay->shared->has_begun) ||
		    (atomic_load(&relay->shared->status) >= 0 && lingers()))
			act_on(number);
		else if (write(relay->reports[1], &(unsigned char){ number }, 1) < 0)
			continue; /* The sender has thousands to send already. */
	}
	if (relay->had_terminal)
		take_terminal_back();
	/* These were meant for the command. */
	while (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0)
		;
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	return status;
}

/* The pipe hangs up when the parent dies. The signal only wakes a keeper that was stopped. */
void relay_begin(const struct relay *relay)
{
	close(relay->reports[1]);
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	atomic_store(&relay->shared->has_begun, true);
}

void relay_restore(const struct relay *relay)
{
	for (size_t i = 0; i < ARRAY_SIZE(own_signals); i++) {
		if (sigismember(&relay->ignored, own_signals[i]))
			signal(own_signals[i], SIG_IGN);
	}
	sigprocmask(SIG_SETMASK, &relay->blocked, NULL);
}

/* What the keeper and the sender each know. */
struct service {
	pid_t command;
	pid_t sender; /* 0 if this process does the sending */
	int signals; /* a signalfd, from which each process reads its own */
	uint64_t heard_at[NSIG]; /* when this process last got each, or 0 */
};

static void deliver(pid_t command, int number, uint64_t *heard_at)
{
	const sigset_t set = only(number);

	if (sigtimedwait(&set, NULL, &(struct timespec){ .tv_nsec = GRACE_NS }) == number)
		*heard_at = clock_ns();
	if (!*heard_at || clock_ns() - *heard_at > WORKER_ECHO_NS || getpgid(command) != getpgrp())
		kill(command, number);
}

/* Waits until something happens. Returns false once the user's process is gone. */
static bool serve(const struct relay *relay, struct service *service)
{
	struct pollfd inputs[] = { { service->signals, POLLIN, 0 },
				   { relay->reports[0], service->sender ? 0 : POLLIN, 0 } };
	struct signalfd_siginfo heard;
	unsigned char number;

	poll(inputs, ARRAY_SIZE(inputs), -1);
	while (read(service->signals, &heard, sizeof(heard)) > 0)
		service->heard_at[heard.ssi_signo] = clock_ns();
	if (inputs[1].revents && read(inputs[1].fd, &number, 1) > 0)
		deliver(service->command, number, &service->heard_at[number]);
	return !(inputs[1].revents & POLLHUP);
}

static bool has_ended(const struct relay *relay, struct service *service)
{
	int status;

	for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
		/* The job can kill it. The keeper then sends every signal on. */
		if (ended == service->sender)
			service->sender = 0;
		if (ended == service->command) {
			relay->shared->status = status;
			return true;
		}
	}
	return false;
}

int relay_deliver(const struct relay *relay, pid_t command, struct error *err)
{
	const sigset_t set = relayed_signals();
	struct service service = { command,
				   .signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC) };

	service.sender = service.signals < 0 ? -1 : fork();
	if (service.sender < 0)
		return error_errno(err, "cannot wait for signals");
	if (!service.sender) {
		while (serve(relay, &service))
			;
		_exit(0);
	}
	setsid();
	while (!has_ended(relay, &service) && serve(relay, &service))
		;
	return 0;
}
