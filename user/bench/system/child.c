// SPDX-License-Identifier: GPL-2.0
#include "bench/system/child.h"

#include <signal.h>

#include "bench/system/stop.h"
#include "bench/system/undo.h"

int child_run(struct command *command, unsigned int slot, struct error *err)
{
	command->own_group = true;
	if (stop_check(err) || command_start(command, err))
		return -1;
	undo_set_group(slot, command->pid);
	while (!command_has_ended(command) && !stop_check(NULL))
		;
	kill(-command->pid, SIGKILL);
	undo_set_group(slot, 0);
	return command_wait(command, err);
}
