/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One run of the command, seen at two levels: the events that reached the disk, and the calls with
 * which its programs changed files. A position is a moment, as the number of events before it.
 */
#ifndef CTL_CRASHTEST_HISTORY_H
#define CTL_CRASHTEST_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/base/map.h"
#include "lib/base/strings.h"
#include "uapi/mdram.h"

/* The ways to time write-back. record/steer.c says what each does. */
enum schedule {
	SCHEDULE_KERNEL,
	SCHEDULE_NAMES,
	SCHEDULE_ORDER,
	SCHEDULE_LATER,
	SCHEDULE_REVERSE,
	SCHEDULE_MIXED,
	SCHEDULE_PART,
	SCHEDULE_COUNT,
};

extern const char *const schedule_names[];

/* Files and entries are known by their indexes, in which 0 stands for none. */
#define TOP_DIR 1

/* A file of any type, under whichever names. */
struct node {
	size_t entry; /* the name that it got last, though it may have lost that */
	size_t first_entry; /* where it was before the command. 0 if the command made it */
	mode_t mode;
	uid_t uid;
	gid_t gid;
	char *link_target;
};

/* A name in a directory. */
struct entry {
	size_t dir;
	char *name;
	size_t first_file; /* what it led to before the command */
	size_t file; /* what it leads to after the calls so far */
};

/* By effect. The first group changes entries, and the second a file. */
enum call_kind {
	CALL_CREATE,
	CALL_MKDIR,
	CALL_SYMLINK,
	CALL_LINK,
	CALL_RENAME,
	CALL_UNLINK,
	CALL_RMDIR,

	CALL_WRITE,
	CALL_MMAP,
	CALL_TRUNCATE,
	CALL_FALLOCATE,
	CALL_CHMOD,

	CALL_SYNC,
	CALL_PRINT,
};

#define NO_CALL SIZE_MAX

struct call {
	enum call_kind kind;
	size_t file; /* 0 for a print, or a sync of everything */
	struct {
		size_t entry, file;
	} sets[2]; /* the entries that it changes. The second is a rename's old name */
	uint64_t offset, length; /* a truncation's length is the new size */
	uint64_t old_size;
	char *data; /* what it writes; NULL for zeros */
	unsigned int mode; /* of fallocate() or chmod() */
	bool is_synchronous; /* it syncs itself, as with O_DSYNC */
	bool is_for_data; /* a sync that leaves the mode out, as fdatasync() does */
	bool is_with_previous; /* found in one look at a file, so neither is known to be first */
	bool is_direct; /* it passes the page cache by */
	bool is_background; /* it may go on beside later calls */

	pid_t tid; /* or 0 if it is not known */
	size_t position, mark; /* when it began; a mark is a length of the output */
	size_t end_position; /* of a call that syncs: by when it had returned, or SIZE_MAX */
	size_t synced_by; /* the first call that makes it durable by POSIX's rules, or NO_CALL */

	char *path, *target; /* as the file was named then. Only a rename or a link has a target */
	char *source; /* a line of source, or the program's name */
	uint64_t signature; /* the same for calls that do the same job, as in the turns of a loop */
};

struct history {
	enum schedule schedule;

	struct mdram_event *events; /* each has a mark, as a call has */
	size_t count;
	size_t begin; /* the position at which the command began. All before it is durable */
	size_t end; /* where it ended. The rest is write-back of what it left in the page cache */
	size_t end_mark;
	char *output;
	size_t output_size;

	struct call *calls;
	size_t call_count;
	struct node *files;
	size_t file_count;
	struct entry *entries;
	size_t entry_count;
	struct map identities; /* from history_identify() to a file */
	uint64_t data_bytes; /* of all calls */
	const char *blind_spot; /* NULL, or why some calls are missing */
	bool has_written_errors; /* to a standard error */
	bool was_disturbed; /* following the calls may have made one fail with EINTR */

	struct strings written_outside, synced_outside; /* the paths of files on other disks */
	size_t chances, steered; /* how often write-back could have been steered, and was */
	unsigned int
		useful; /* the set of schedules that would treat these calls in their own way */
};

static inline bool call_changes_name(const struct call *call)
{
	return call->kind < CALL_WRITE;
}

static inline bool call_changes_file(const struct call *call)
{
	return call->kind >= CALL_WRITE && call->kind < CALL_SYNC;
}

static inline bool call_writes(const struct call *call)
{
	return call->kind == CALL_WRITE || call->kind == CALL_MMAP;
}

/* Whether it gives a name to a file that has contents already. */
static inline bool call_publishes(const struct call *call)
{
	return call->kind == CALL_RENAME || call->kind == CALL_LINK;
}

const char *call_name(const struct call *call);

/* The same for a file on every mount of its disk, and 0 if there is no such file. */
uint64_t history_identify(const char *path, bool follow);

/* Below the disk's top directory, which is ".". For the caller to free. */
char *history_entry_path(const struct history *history, size_t entry);
char *history_file_path(const struct history *history, size_t file);

/* The bytes of output that count as printed just before a call, or at a position. */
size_t history_printed_at_call(const struct history *history, size_t call);
size_t history_printed_at(const struct history *history, size_t position);

/* How many calls had begun by @position. */
size_t history_calls_at(const struct history *history, size_t position);

/* Works out each call's @synced_by and @signature, once there are no more. */
void history_finish(struct history *history);
void history_release(struct history *history);

#endif
