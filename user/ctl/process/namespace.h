/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes and mounts that end together. When process 1 of a PID namespace ends, the kernel kills
 * the rest, and the last of them takes the mounts along. Only then can process 1 be reaped.
 */
#ifndef CTL_PROCESS_NAMESPACE_H
#define CTL_PROCESS_NAMESPACE_H

#include <sys/types.h>

#include "lib/base/error.h"
#include "uapi/mdram.h"

#define NAMESPACE_DIR "/sys/fs/" MDRAM_MOUNT_POINT_NAME

/* Takes the mounts of /proc/1, if it may. */
void namespace_join_first_mounts(void);

/*
 * As fork(), but the child is such a process 1, and dies with the caller. In the child, @lifeline takes
 * a descriptor that hangs up then, unless it is NULL.
 */
pid_t namespace_fork(int *lifeline, struct error *err);

/* Without this, that caller can fork no more. */
void namespace_fork_outside(void);

/* The rest is for that child. After this call, no mount that it makes shows outside. */
int namespace_own_mounts(struct error *err);

/* Makes /proc show its own processes. */
int namespace_mount_proc(struct error *err);

/*
 * Mounts a new tmpfs on NAMESPACE_DIR. That holds only the disks of the jobs that the caller runs
 * in, at their old paths. @job_dir takes the path for one more, for the caller to free, or is NULL.
 */
int namespace_mount_dir(char **job_dir, struct error *err);

/*
 * Kills the other processes, and waits for them. Calls @unblock whenever they seem stuck, and at
 * the end. SIGCHLD must be blocked.
 */
void namespace_clear(void (*unblock)(const void *context), const void *context);

#endif
