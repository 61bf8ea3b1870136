/* SPDX-License-Identifier: GPL-2.0 */
/* A new file that takes the place of an old one only when it is complete and on disk. */
#ifndef CTL_DRAFT_H
#define CTL_DRAFT_H

#include <limits.h>

#include "lib/error.h"

struct draft {
	int fd;
	int dir_fd;
	const char *path; /* as given */
	char resolved[PATH_MAX]; /* with symbolic links followed */
	char name[NAME_MAX + 1]; /* the last part of that */
};

/* Finds the file that @path names, and checks that it can be replaced. Writes nothing. */
int draft_init(struct draft *draft, const char *path, struct error *err);

/*
 * The draft gets the old file's owner and mode, or mode 0600. It has no name where the filesystem
 * allows that, so nothing remains if the process is killed. One draft at a time.
 */
int draft_open(struct draft *draft, struct error *err);
int draft_commit(struct draft *draft, struct error *err);

/* Needed after every draft_open() that succeeded. Drops a draft that was not committed. */
void draft_close(struct draft *draft);

#endif
