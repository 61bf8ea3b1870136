/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls that change or sync files. One table gives the filter, and reads their arguments. */
#ifndef CTL_CRASHTEST_RECORD_SYSCALLS_H
#define CTL_CRASHTEST_RECORD_SYSCALLS_H

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "ctl/crashtest/record/action.h"

/* Stops a thread at each of them. The caller frees its instructions. */
struct sock_fprog syscalls_filter(void);

/* Adds the action of a call that the filter has stopped. */
void syscalls_decode(const struct seccomp_data *call, struct actions *actions);

#endif
