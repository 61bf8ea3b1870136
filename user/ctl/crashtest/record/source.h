/* SPDX-License-Identifier: GPL-2.0 */
/* Where in its source a thread makes a system call. */
#ifndef CTL_CRASHTEST_RECORD_SOURCE_H
#define CTL_CRASHTEST_RECORD_SOURCE_H

#include <stddef.h>

#include "ctl/crashtest/record/listener.h"
#include "lib/base/map.h"

struct process;
struct located;

/* A zeroed one is ready. */
struct sources {
	struct process *processes;
	size_t process_count, next_victim;
	struct located *located;
	size_t located_count;
	struct map pids; /* from a thread to its process */
};

/*
 * Returns "FILE:LINE" or the program's name, for the caller to free. Or it returns NULL, and has then
 * answered the stop in such a way that the call stops a second time.
 */
char *source_find(struct sources *sources, const struct listener *listener,
		  const struct seccomp_notif *stop);

void sources_release(struct sources *sources);

#endif
