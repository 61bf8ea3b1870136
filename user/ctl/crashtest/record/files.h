/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out which file a path leads to, and keeps the history's lists of files and entries. */
#ifndef CTL_CRASHTEST_RECORD_FILES_H
#define CTL_CRASHTEST_RECORD_FILES_H

#include <sys/stat.h>

#include "ctl/crashtest/history.h"

enum place {
	PLACE_NONE, /* no file, or one that keeps nothing, such as a pipe */
	PLACE_DISK,
	PLACE_OUTPUT,
	PLACE_OUTSIDE,
};

struct files {
	struct history *history;
	struct stat top, output, errors;
	struct map outside; /* from an inode to what has been noted of it */
};

/* The disk is mounted. @output is the command's standard output. */
void files_init(struct files *files, struct history *history, int output);
void files_release(struct files *files);

enum place files_place(const struct files *files, const char *path, struct stat *st);

/* For a file on the disk. */
size_t files_find(struct files *files, const char *path);

/* Splits @path before its last name, and returns that. NULL unless the directory is on the disk. */
const char *files_split(const struct files *files, char *path);

/* The entry of @name in the directory @dir, which is on the disk. */
size_t files_entry(struct files *files, const char *dir, const char *name);

/* What @entry leads to on the disk now. A file that is not known yet counts as new. */
size_t files_look(struct files *files, size_t entry);

/* Opens a file for reading, by the name that it has now. -1 if it has none. */
int files_open(const struct history *history, size_t file);

/* Notes that a program has written to a file outside the disk, or has synced one. */
void files_note_outside(struct files *files, const char *path, const struct stat *st, bool syncs);

#endif
