// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/record/action.h"

#include <fcntl.h>

#include "lib/base/alloc.h"

struct action *actions_add(struct actions *actions, enum action_type type)
{
	struct action *action = ARRAY_APPEND(actions->items, actions->count);

	action->type = type;
	action->arg[ARG_FD] = action->arg[ARG_OLD_FD] = (uint64_t)AT_FDCWD;
	action->arg[ARG_OFFSET] = OFFSET_OF_FILE;
	return action;
}
