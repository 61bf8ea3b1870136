// SPDX-License-Identifier: GPL-2.0
#include "ctl/process/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctl/process/namespace.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

#define STACK_SIZE (512 * KIB)

struct birth {
	const struct daemon *daemon;
	int answer; /* takes a struct error, whose code is 0 for success */
};

static void close_all_but(unsigned int one, unsigned int other)
{
	syscall(SYS_close_range, 0, MIN(one, other) - 1, 0);
	syscall(SYS_close_range, MIN(one, other) + 1, MAX(one, other) - 1, 0);
	syscall(SYS_close_range, MAX(one, other) + 1, ~0U, 0);
}

static int detach(const struct birth *birth)
{
	sigset_t none;

	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGCHLD, SIG_IGN);
	prctl(PR_SET_NAME, birth->daemon->name);
	close_all_but(birth->daemon->lock, birth->answer);
	/* A mount ends with the last process of its namespace. init's outlasts this one anyway. */
	namespace_join_first_mounts();
	/* It is needed most when memory is short and the CPUs are busy with writers. */
	file_write("-1000", "/proc/self/oom_score_adj");
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
	return chdir("/") || open("/dev/null", O_RDWR) < 0 || dup(0) < 0 || dup(0) < 0;
}

static int live(void *argument)
{
	const struct birth *birth = argument;
	const struct daemon *daemon = birth->daemon;
	struct error err = { 0 };

	if (detach(birth))
		error_format_errno(&err, "cannot detach %s", daemon->name);
	else if (!daemon->begin || !daemon->begin(daemon->context, &err))
		err.code = 0;
	if (write(birth->answer, &err, sizeof(err)) < 0 || err.code)
		_exit(EXIT_FAILURE);
	close(birth->answer);
	/* Whoever ends or freezes the caller's service does not mean this process. */
	file_write("0", "/sys/fs/cgroup/cgroup.procs");
	daemon->run(daemon->context);
	_exit(EXIT_SUCCESS);
}

/* With a plain fork(), a tracer of the caller would go on until the disk was gone. */
static int spawn(struct birth *birth)
{
	char *stack = malloc(STACK_SIZE);
	int pid = stack ? clone(live, stack + STACK_SIZE, CLONE_UNTRACED | SIGCHLD, birth) : -1;

	free(stack);
	return pid;
}

int daemon_start(const struct daemon *daemon, struct error *err)
{
	struct birth birth = { .daemon = daemon };
	struct error answer;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return error_errno(err, "cannot start %s", daemon->name);
	birth.answer = ends[1];
	if (file_close_after(ends[1], spawn(&birth) < 0))
		error_format_errno(&answer, "cannot start %s", daemon->name);
	else if (file_read_all(ends[0], (char *)&answer, sizeof(answer)) != sizeof(answer))
		error_format(&answer, EINTR, "%s was killed", daemon->name);
	close(ends[0]);
	return answer.code ? error_set(err, answer.code, "%s", answer.message) : 0;
}
