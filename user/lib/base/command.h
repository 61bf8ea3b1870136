/* SPDX-License-Identifier: GPL-2.0 */
/* Running other programs, by argument vector and never through a shell. */
#ifndef LIB_BASE_COMMAND_H
#define LIB_BASE_COMMAND_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "lib/base/account.h"
#include "lib/base/error.h"

#define COMMAND_QUOTE_SIZE 400
#define COMMAND_TAIL_SIZE 4096

/* All that is kept of a child's stdout and stderr, however much it writes. */
struct command_capture {
	int fd; /* a pipe, or -1 once every writer has closed it */
	bool is_flooded;
	char head[COMMAND_QUOTE_SIZE], tail[COMMAND_TAIL_SIZE];
	size_t head_length, tail_length;
};

/* Zero-initialise it, then set what is needed of the first group. */
struct command {
	const char *const *argv; /* ends with NULL; must live until command_wait() returns */
	const char *dir; /* working directory */
	const char *cgroup; /* the cgroup.procs of a group for it to join, or NULL */
	bool c_locale; /* LC_ALL=C, for output that is to be parsed */
	/* As c_locale, and it inherits no variable but those that find programs and libraries. */
	bool clean_environment;
	bool own_group; /* its own process group, so that kill(-pid) reaches its children */
	/* If not NULL: its stdin, stdout and stderr. With -1, that one is as it would be without. */
	const int *streams;
	const struct account *user; /* NULL for the caller's own */
	char *output; /* receives the end of its stdout and stderr, NUL-terminated */
	size_t output_size;

	pid_t pid; /* from command_start() until command_wait() returns */
	int status; /* as from wait() */
	struct rusage usage; /* its own and that of the children it waited for */

	int pid_fd; /* or -1 */
	struct command_capture capture;
};

/* Looks in PATH, then in the sbin directories. A @name with a slash is taken as it is. */
int command_find(const char *name, char path[PATH_MAX], struct error *err);

/*
 * The child reads /dev/null, has default signal handling, and is killed when the calling *thread*
 * ends. A start that succeeded needs one command_wait(). Safe in threaded programs.
 */
int command_start(struct command *command, struct error *err);

/*
 * Collects output for up to a tenth of a second, and says whether the child has ended. It stays
 * unreaped, so its number still names its process group.
 */
bool command_has_ended(struct command *command);

/*
 * Fails unless the exit status is 0; the message then quotes the child's last lines, and the code
 * is EINTR if a signal ended it. Waits on through signals that the caller handles.
 */
int command_wait(struct command *command, struct error *err);

/* Starts @argv with no more settings, and waits for it. */
int command_run(const char *const *argv, struct error *err);
#define COMMAND(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Once *@flag is true, command_wait() kills the child that it waits for. */
void command_kill_when(const atomic_bool *flag);

/*
 * Splits at blanks, honouring quotes and backslashes as a shell does, and expands nothing. The
 * vector ends with NULL and is released by one free(). NULL on failure.
 */
char **command_split(const char *text, struct error *err);

#endif
