// SPDX-License-Identifier: GPL-2.0
/* No kernel marks an open as that of swapon(), and each has its own flags for it. */

#include <linux/compat.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <asm/syscall.h>

#include "compat/compat.h"

bool mdram_compat_in_swapon(void)
{
	/* The others have no system call of their own, or number them in another way. */
	if ((current->flags & (PF_KTHREAD | PF_IO_WORKER)) || in_compat_syscall())
		return false;
	return syscall_get_nr(current, task_pt_regs(current)) == __NR_swapon;
}
