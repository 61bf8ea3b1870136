/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the user's process stand for a command that runs in a PID namespace.
 *
 * The command stays in the user's process group, so the terminal and the shell's job control reach
 * it directly. The user's process reports each signal that it gets to the sender, in the namespace.
 * The sender is in that group too. So it knows which signals the command has had, and sends the rest.
 * The keeper, which is process 1, leaves the group, so that it can clean up after a SIGKILL for all.
 */
#ifndef CTL_JOB_RELAY_H
#define CTL_JOB_RELAY_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "lib/base/error.h"

struct relay {
	int reports[2]; /* a pipe, with a byte for each signal */
	struct {
		atomic_bool has_begun; /* until then, a signal acts on the user's process */
		atomic_int status; /* the command's, as from wait(), or -1 */
	} * shared;
	/* As the user's process found them. */
	sigset_t blocked, ignored;
	bool had_terminal;
};

/* In the user's process, before it forks. */
int relay_open(struct relay *relay, struct error *err);

/* In each process of mdramctl's, before it forks one that is to outlast the signals. */
void relay_block(void);

/*
 * In the user's process: reports signals until @child has ended, and returns its status. Before the
 * command and after it, they act on this process.
 */
int relay_report(const struct relay *relay, pid_t child);

/* In the keeper, before it starts the command. It then outlives its parent, to clean up. */
void relay_begin(const struct relay *relay);

/* In the command, before its exec. Safe after vfork(). */
void relay_restore(const struct relay *relay);

/* In the keeper: starts the sender and reaps orphans, until @command or the user's process ends. */
int relay_deliver(const struct relay *relay, pid_t command, struct error *err);

#endif
