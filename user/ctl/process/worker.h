/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel lets no signal end a wait for a disk: an open, a flush, a direct read, a write to a
 * frozen filesystem. So a subcommand that can meet one does its work in a child, the worker. The
 * process that the user started only waits for that, and can always be killed.
 */
#ifndef CTL_KILLABLE_H
#define CTL_KILLABLE_H

#include <limits.h>
#include <signal.h>

#include "lib/base/clock.h"
#include "lib/base/error.h"

/*
 * What the worker gets when its parent has died. It ends the worker as soon as the kernel allows,
 * and is among the signals on which lib/base/replace.c removes its temporary file.
 */
#define WORKER_SIGNAL SIGUSR1

/* timeout(1) signals its child and then its whole group, which is one request and not two. */
#define WORKER_ECHO_NS (NS_PER_S / 2)

#define SIGNALLED_STATUS 128

/*
 * For main.c alone, since it returns in the worker. The parent prints what the worker has printed, and ends as that did. So
 * the worker holds no pipe of the user's, and never writes its messages to a frozen filesystem.
 */
int worker_enter(struct error *err);

/* As fork(), for a worker that needs the user's own streams. */
pid_t worker_fork(struct error *err);

/* For a process that ends as its child did, or as it was asked to. */
__attribute__((noreturn)) void worker_die_of(int number);

/* In the worker: @path, or in @buffer the parent's own stream if @path is one like /dev/stdout. */
const char *worker_outer_path(const char *path, char buffer[PATH_MAX]);

/* In the worker and its children: a descriptor that hangs up once the parent is gone. Else -1. */
int worker_lifeline(void);

#endif
