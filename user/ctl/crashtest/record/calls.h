/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what programs are about to do into the history's calls. */
#ifndef CTL_CRASHTEST_RECORD_CALLS_H
#define CTL_CRASHTEST_RECORD_CALLS_H

#include "ctl/crashtest/record/action.h"
#include "ctl/crashtest/record/files.h"
#include "ctl/crashtest/record/listener.h"
#include "ctl/crashtest/record/tracee.h"

/* Who makes a call, and when. */
struct caller {
	pid_t tid;
	const char *source;
	size_t position, mark;
};

struct pending;

struct calls {
	struct files files;
	struct listener *listener;
	struct pending *pending; /* the calls that may not have ended, oldest first */
	size_t pending_count;
	bool is_full;
};

/* What an action acts on. */
struct subject {
	enum place place;
	struct tracee_path path; /* with @name, that of its directory */
	size_t name; /* where in @path the name of an entry starts, or 0 */
	struct stat st;
};

/*
 * Returns whether the action concerns the disk or the output. It may complete the action, or change
 * it to the one that it comes down to.
 */
bool calls_inspect(struct calls *calls, pid_t tid, struct action *action, struct subject *subject);

/* For an action that calls_inspect() has accepted, just before it goes ahead. */
void calls_begin(struct calls *calls, const struct caller *caller, const struct action *action,
		 const struct subject *subject);

/* Notes the outcome of the calls that have ended by @position. @tid has none, and nor has any with 0. */
void calls_settle(struct calls *calls, pid_t tid, size_t position);

/* Adds a call that has taken effect, and takes over its memory. It gets its file's path if it has none. */
void calls_add(struct calls *calls, struct call *call);

void calls_release(struct calls *calls);

#endif
