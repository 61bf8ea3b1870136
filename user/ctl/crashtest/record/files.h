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
	PLACE_ERRORS, /* the test's standard error */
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

/* Splits @path before its last name, and returns that. NULL if it ends in no name. */
const char *files_split(char *path);

bool files_is_dir_on_disk(const struct files *files, const char *path);

/* The entry of @name in the directory @dir, which is on the disk. */
size_t files_entry(struct files *files, const char *dir, const char *name);

/* What @entry leads to on the disk now. A file that is not known yet counts as new. */
size_t files_look(struct files *files, size_t entry);

/* Opens a file for reading, by the name that it has now. -1 if it has none. */
int files_open(const struct history *history, size_t file);

/* False if it has no name. Unlike closing the file, this never makes a filesystem write it back. */
bool files_size(const struct history *history, size_t file, uint64_t *size);

/* Notes that a program has written to a file outside the disk, or has synced one. */
void files_note_outside(struct files *files, const char *path, const struct stat *st, bool syncs);

/* Notes that the file at @old is to get another name outside the disk, if it is such a file. */
void files_note_new_name(struct files *files, const char *old, const char *dir, const char *name);

#endif
