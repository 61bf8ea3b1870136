/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A version 2 cgroup for each worker. The kernel gives each group that has the memory controller a
 * flusher of its own. A thread cannot join such a group alone, so only a worker's programs do.
 */
#ifndef BENCH_SYSTEM_OWN_CGROUPS_H
#define BENCH_SYSTEM_OWN_CGROUPS_H

#include <limits.h>

#include "lib/base/error.h"

/* A new name for the group that holds them. Writes nothing, and fails if they cannot be made. */
int own_cgroups_choose(char top[PATH_MAX], struct error *err);

/* Makes @top, and in it groups that are named from 0. Removing follows even a failure. */
int own_cgroups_make(const char *top, unsigned int count, struct error *err);

/* Ends what still runs in them. It is no error if @top does not exist. */
int own_cgroups_remove(const char *top, struct error *err);

#endif
