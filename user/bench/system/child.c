// SPDX-License-Identifier: GPL-2.0
#include "bench/system/child.h"

#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/system/stop.h"
#include "bench/system/undo.h"

#define STOP_CHECK_MS 100

/* Leaves it unreaped, so that its number still names its process group. */
static bool has_ended(pid_t pid)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

int child_run(struct command *command, unsigned int slot, struct error *err)
{
	struct pollfd end = { .events = POLLIN };

	command->own_group = true;
	if (stop_check(err) || command_start(command, err))
		return -1;
	undo_set_group(slot, command->pid);
	end.fd = (int)syscall(SYS_pidfd_open, command->pid, 0);
	while (!has_ended(command->pid) && !stop_check(NULL))
		poll(&end, 1, end.fd < 0 ? 1 : STOP_CHECK_MS);
	if (end.fd >= 0)
		close(end.fd);
	kill(-command->pid, SIGKILL);
	undo_set_group(slot, 0);
	return command_wait(command, err);
}
