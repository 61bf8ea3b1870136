/* SPDX-License-Identifier: GPL-2.0 */
/* A new file that takes the place of an old one only when it is complete and on disk. */
#ifndef LIB_BASE_REPLACE_H
#define LIB_BASE_REPLACE_H

#include <limits.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct replacement {
	int fd;
	int dir_fd;
	const char *path; /* as given */
	char resolved[PATH_MAX]; /* with symbolic links followed */
	char name[NAME_MAX + 1]; /* the last part of that */
};

/* What to do with a symbolic link that leads nowhere. Any other link stays, and is followed. */
enum broken_link {
	BROKEN_LINK_REFUSE,
	BROKEN_LINK_REPLACE,
};

/* Finds the file that @path names, and checks that it can be replaced. Writes nothing. */
int replace_init(struct replacement *file, const char *path, enum broken_link broken_link,
		 struct error *err);

/*
 * The new file gets the old one's owner and mode. It gets @mode if there is no old one, or if the
 * owner cannot be kept. It has no name where the filesystem allows that, so nothing remains if the
 * process is killed. A process has one open at a time, and ignores SIGXFSZ from then on.
 */
int replace_open(struct replacement *file, mode_t mode, struct error *err);
int replace_commit(struct replacement *file, struct error *err);

/* Needed after every replace_open() that succeeded. Drops a file that was not committed. */
void replace_close(struct replacement *file);

/* All of those, for a file that is to hold these @bytes. A broken link is refused. */
int replace_with(const char *path, const char *bytes, size_t length, mode_t mode,
		 struct error *err);

#endif
