/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A crash test runs with processes and mounts of its own, and on scratch devices. So however it
 * ends, the kernel kills what it started, unmounts what it mounted, and destroys its disks.
 */
#ifndef CTL_CRASHTEST_SANDBOX_H
#define CTL_CRASHTEST_SANDBOX_H

#include <stdbool.h>

#include "ctl/process/namespace.h"

/*
 * Returns in a new process, inside. The caller's own waits for that, and ends as it does. A first
 * Ctrl-C, SIGTERM or SIGHUP makes sandbox_check() fail, and a later one ends everything at once.
 * NAMESPACE_DIR is a new tmpfs there. A child of that process can enter a sandbox of its own.
 *
 * If either process is killed, a third calls namespace_clear() with @unblock and @context.
 */
int sandbox_enter(void (*unblock)(const void *context), const void *context, struct error *err);

/* Fails with EINTR once the user has asked to stop. */
int sandbox_check(struct error *err);

/* Kills every other program in the sandbox, and waits until they are gone. */
void sandbox_sweep(void);

#endif
