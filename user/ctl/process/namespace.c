// SPDX-License-Identifier: GPL-2.0
#include "ctl/process/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"
#include "lib/mdram/control.h"

/* How long killed processes may take before they count as waiting for the disk. */
#define PATIENCE_NS (20 * NS_PER_MS)

static void enter(const char *path, int type)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		setns(fd, type);
		close(fd);
	}
}

void namespace_fork_outside(void)
{
	enter("/proc/self/ns/pid", CLONE_NEWPID);
}

void namespace_join_first_mounts(void)
{
	enter("/proc/1/ns/mnt", CLONE_NEWNS);
}

pid_t namespace_fork(int *lifeline, struct error *err)
{
	int ends[2];
	pid_t child;

	if (unshare(CLONE_NEWPID))
		return error_errno(err, "cannot make a PID namespace");
	child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	if (child < 0)
		return error_errno(err, "cannot start a process");
	if (!child) {
		struct pollfd parent = { .fd = ends[0] };

		/* The pipe hangs up if the parent died before the request was made. */
		if (close(ends[1]) || prctl(PR_SET_PDEATHSIG, SIGKILL) || poll(&parent, 1, 0))
			_exit(EXIT_FAILURE);
	}
	if (!child && lifeline)
		*lifeline = ends[0];
	else
		close(ends[0]);
	return child;
}

/* As a slave, it still sees the machine's unmounts, and so keeps no other disk busy. */
int namespace_own_mounts(struct error *err)
{
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL))
		return error_errno(err, "cannot make a mount namespace");
	return 0;
}

int namespace_mount_proc(struct error *err)
{
	if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		return error_errno(err, "cannot mount on /proc");
	return 0;
}

/* @covered is the directory that NAMESPACE_DIR was. @dir ends as the first path that it lacks. */
static int carry_jobs(int covered, char **dir)
{
	char *old = NULL;
	int result = 0;

	for (int depth = 1; !result; depth++) {
		string_set(dir, NAMESPACE_DIR "/job%d", depth);
		if (faccessat(covered, basename(*dir), F_OK, 0))
			break;
		string_set(&old, "/proc/self/fd/%d/%s", covered, basename(*dir));
		result = mkdir(*dir, 0) ?: mount(old, *dir, NULL, MS_BIND | MS_REC, NULL);
	}
	free(old);
	return result;
}

int namespace_mount_dir(char **job_dir, struct error *err)
{
	int covered = open(NAMESPACE_DIR, O_PATH | O_CLOEXEC), result = 0;
	char *next = NULL;

	if (covered < 0 && errno == ENOENT)
		return error_set(err, ENOENT, CONTROL_OLD_MODULE);
	if (covered < 0 || file_close_after(covered, mount("tmpfs", NAMESPACE_DIR, "tmpfs",
							   MS_NOSUID | MS_NODEV, "mode=755") ||
							     carry_jobs(covered, job_dir ?: &next)))
		result = error_errno(err, "cannot mount on " NAMESPACE_DIR);
	free(next);
	return result;
}

static bool has_children(void)
{
	pid_t ended;

	while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return !ended;
}

/* A process that is killed still completes its call, which may be the one that blocks the disk. */
void namespace_clear(void (*unblock)(const void *context), const void *context)
{
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	kill(-1, SIGKILL);
	while (has_children()) {
		if (sigtimedwait(&child, NULL, &(struct timespec){ .tv_nsec = PATIENCE_NS }) < 0)
			unblock(context);
	}
	unblock(context);
}
