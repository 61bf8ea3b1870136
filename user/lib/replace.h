/* SPDX-License-Identifier: GPL-2.0 */
/* A new file that takes the place of an old one only when it is complete and on disk. */
#ifndef LIB_REPLACE_H
#define LIB_REPLACE_H

#include <limits.h>

#include "lib/error.h"

struct replacement {
	int fd;
	int dir_fd;
	const char *path; /* as given */
	char resolved[PATH_MAX]; /* with symbolic links followed */
	char name[NAME_MAX + 1]; /* the last part of that */
};

/* Finds the file that @path names, and checks that it can be replaced. Writes nothing. */
int replace_init(struct replacement *replacement, const char *path, struct error *err);

/*
 * The replacement gets the old file's owner and mode, or mode 0600. It has no name where the filesystem
 * allows that, so nothing remains if the process is killed. One replacement at a time.
 */
int replace_open(struct replacement *replacement, struct error *err);
int replace_commit(struct replacement *replacement, struct error *err);

/* Needed after every replace_open() that succeeded. Drops a replacement that was not committed. */
void replace_close(struct replacement *replacement);

#endif
