/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user's command and lines of shell. They run in the mounted disk. But a program that they name
 * by a relative path is taken from the directory where the test started, if it is there.
 */
#ifndef CTL_CRASHTEST_PROGRAM_H
#define CTL_CRASHTEST_PROGRAM_H

#include "ctl/crashtest/context.h"
#include "ctl/process/start_dir.h"
#include "lib/base/command.h"
#include "lib/base/strings.h"

/* Sets the variables that all of them get. Call it first. @user may be NULL. */
int program_set_environment(const struct account *user, struct error *err);

/* As start_dir_resolve(), for a @line of shell. */
char *program_line(const char *line);

/* A copy of @line with each path below the directory @from below @to instead. For the caller to free. */
char *program_move_line(const char *line, const char *from, const char *to);

/* Adds what may be the names of files in a @line of shell, without their quotes. */
void program_add_words(const char *line, struct strings *words);

/* After a failure: says so if one of the @arguments names a file that is only in the start directory. */
int program_hint(const char *const *arguments, struct error *err);

struct program {
	struct command command; /* with its arguments and streams */
	const struct control_device *disk; /* the one that is mounted */
	/* NULL, or called now and then and after the end. If it fails, the program is killed. */
	int (*watch)(void *argument, struct error *err);
	void *argument;
};

/* Returns 0, or 1 if it ran and failed, or -1 if it could not run or was stopped. */
int program_run(const struct context *context, struct program *program, struct error *err);

#endif
