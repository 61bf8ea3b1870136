/* SPDX-License-Identifier: GPL-2.0 */
/* What a program asks of the kernel, whichever system call or ring it uses. */
#ifndef CTL_CRASHTEST_RECORD_ACTION_H
#define CTL_CRASHTEST_RECORD_ACTION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum action_type {
	ACTION_NONE,
	ACTION_OPEN,
	ACTION_MAKE, /* a directory, a symbolic link or a special file */
	ACTION_LINK,
	ACTION_RENAME,
	ACTION_REMOVE,
	ACTION_WRITE,
	ACTION_COPY, /* a write whose data is not in the program's memory */
	ACTION_CLONE,
	ACTION_TRUNCATE,
	ACTION_FALLOCATE,
	ACTION_CHMOD,
	ACTION_SYNC,
	ACTION_SYNC_MAPPING,
	ACTION_SYNC_DISK,
	ACTION_FREEZE,
	ACTION_THAW,
	ACTION_MAP,
	ACTION_MOUNT, /* its buffer is the name of the type */
	ACTION_RING_SETUP,
	ACTION_RING_REGISTER,
	ACTION_RING_ENTER,
	ACTION_AIO_SUBMIT,
	ACTION_UNKNOWN,
};

/* Those that end in _AT, and the paths, buffer and vectors, are addresses in the program. */
enum action_argument {
	ARG_IGNORED,
	ARG_FD,
	ARG_PATH,
	ARG_OLD_FD,
	ARG_OLD_PATH,
	ARG_BUFFER,
	ARG_VECTORS, /* the length then counts these */
	ARG_LENGTH,
	ARG_OFFSET,
	ARG_OFFSET_AT,
	ARG_FLAGS,
	ARG_FLAGS_AT,
	ARG_MODE,
	ARG_COUNT,
};

#define OFFSET_OF_FILE UINT64_MAX

/* The flag of a sync that is like fdatasync(). */
#define SYNC_FOR_DATA 1

/* A file that a ring holds, and that the program may have closed. */
struct registered_file {
	int fd; /* this process's own, or -1 if the file keeps no data */
	uint64_t flags; /* with which the program opened it */
	bool is_known;
};

struct action {
	enum action_type type;
	uint64_t arg[ARG_COUNT];
	struct registered_file registered; /* if it is known, it stands for the descriptor */
	bool is_background; /* it may go on after the system call has returned */
};

struct actions {
	struct action *items;
	size_t count;
};

/* Adds one with the default arguments: the working directory, and the file's own offset. */
struct action *actions_add(struct actions *actions, enum action_type type);

#endif
