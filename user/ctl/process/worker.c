// SPDX-License-Identifier: GPL-2.0
#include "ctl/process/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int lifeline[2] = { -1, -1 };

static void allow_signal(int number)
{
	sigset_t set;

	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static void pass_on(int fd, FILE *stream)
{
	char buffer[4096];
	ssize_t got;

	for (off_t at = 0; (got = pread(fd, buffer, sizeof(buffer), at)) > 0; at += got)
		fwrite(buffer, 1, got, stream);
}

void worker_die_of(int number)
{
	/* A core of this process would replace that of the one that crashed. */
	prctl(PR_SET_DUMPABLE, 0);
	allow_signal(number);
	raise(number);
	_exit(SIGNALLED_STATUS + number);
}

__attribute__((noreturn)) static void end_as(pid_t worker, int output, int messages)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(worker, &status, 0)) < 0)
		exit(EXIT_FAILURE);
	pass_on(messages, stderr);
	pass_on(output, stdout);
	if (WIFSIGNALED(status))
		worker_die_of(WTERMSIG(status));
	exit(WEXITSTATUS(status));
}

pid_t worker_fork(struct error *err)
{
	pid_t parent = getpid(), worker;

	allow_signal(SIGCHLD);
	worker = pipe2(lifeline, O_CLOEXEC) ? -1 : fork();
	if (worker)
		return worker < 0 ? error_errno(err, "cannot start a process") : worker;

	close(lifeline[1]);
	allow_signal(WORKER_SIGNAL);
	/* The parent may have died before the request was made. */
	if (prctl(PR_SET_PDEATHSIG, WORKER_SIGNAL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	return 0;
}

int worker_enter(struct error *err)
{
	int output = memfd_create("stdout", MFD_CLOEXEC);
	int messages = memfd_create("stderr", MFD_CLOEXEC);
	pid_t worker;

	if (output < 0 || messages < 0)
		return error_errno(err, "cannot start a process");
	worker = worker_fork(err);
	if (worker < 0)
		return -1;
	if (worker)
		end_as(worker, output, messages);
	if (dup2(output, STDOUT_FILENO) < 0 || dup2(messages, STDERR_FILENO) < 0)
		_exit(EXIT_FAILURE);
	close(output);
	close(messages);
	return 0;
}

const char *worker_outer_path(const char *path, char buffer[PATH_MAX])
{
	struct stat named, stream;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && !stat(path, &named); fd++) {
		if (!fstat(fd, &stream) && stream.st_dev == named.st_dev &&
		    stream.st_ino == named.st_ino) {
			snprintf(buffer, PATH_MAX, "/proc/%d/fd/%d", getppid(), fd);
			return buffer;
		}
	}
	return path;
}

int worker_lifeline(void)
{
	return lifeline[0];
}
