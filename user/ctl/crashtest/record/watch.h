/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the changes that no system call shows, as to a mapped file, by comparing the file with a copy. */
#ifndef CTL_CRASHTEST_RECORD_WATCH_H
#define CTL_CRASHTEST_RECORD_WATCH_H

#include "ctl/crashtest/record/calls.h"

struct watched;

struct watch {
	struct calls *calls;
	struct watched *files;
	size_t count;
	size_t applied; /* the calls that the copies have had */
	uint64_t read_bytes;
};

/* From now on, a change to the file at @path becomes a call of this @kind and @source. */
void watch_add(struct watch *watch, const char *path, enum call_kind kind, const char *source);

/* Adds each file of the disk that a process has mapped for writing. */
void watch_add_mappings(struct watch *watch);

/* Adds each file of the disk that @tid has open. */
void watch_add_open_files(struct watch *watch, pid_t tid);

/* Adds calls for what has changed since the moment of @since. Unless @is_needed, it may put that off. */
void watch_scan(struct watch *watch, const struct caller *since, bool is_needed);

void watch_release(struct watch *watch);

#endif
