/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a benchmark runs. Opening a target makes every safety check and writes nothing to what
 * the user named. Whatever is made for it goes away when it is closed, or when the process dies.
 */
#ifndef BENCH_TARGET_TARGET_H
#define BENCH_TARGET_TARGET_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "bench/result/result.h"
#include "bench/system/stop.h"
#include "bench/target/traits.h"
#include "lib/control.h"

#define TARGET_THROTTLES 2

enum target_kind {
	TARGET_MDRAM,
	TARGET_LOOP,
	TARGET_DEVICE,
	TARGET_DIRECTORY,
	TARGET_FILE,
};

/* Where the data ends up. */
enum backing {
	BACKING_STORAGE, /* or in memory that it has already */
	BACKING_MEMORY,
	BACKING_SWAP, /* in memory or in swap space */
};

struct target_request {
	/* At most one. With none, the target is a scratch one of @scratch_bytes. */
	const char *device, *dir, *file;
	uint64_t scratch_bytes;
	bool needs_filesystem;
	bool only_reads; /* leave a device or file that the user named as it is */
	bool changes_settings; /* of an mdram device */
	bool force, keep, dry_run;
};

struct fs_spec {
	const char *type, *mkfs_options, *mount_options;
};

struct target {
	enum target_kind kind;
	char path[PATH_MAX];
	enum backing backing;
	bool scratch, read_only;
	bool hides_free_space; /* its filesystem reports no size, as ramfs does */
	bool cannot_empty; /* it has no discard; known after the first target_reset() */
	dev_t devno;
	uint64_t size, sector_size; /* of a device or a file */
	char contents[256]; /* what writing will destroy */
	struct error fallback; /* why a scratch target is not of a better kind */

	bool is_mdram;
	struct control_device mdram;

	/* A mount point or directory of our own, for the workers' directories; or a new file's place. */
	char dir[PATH_MAX];

	int fd; /* the device or file */
	int claim_fd; /* keeps others from mounting the device while we do not */
	int undo;
	bool mounted;
	struct fs_spec fs;

	/* Between hurry_begin() and hurry_end(), only the helper's thread touches this. */
	struct {
		struct stop_helper helper;
		unsigned int calls;
		int undo[TARGET_THROTTLES];
		bool may_lift[TARGET_THROTTLES], lifted[TARGET_THROTTLES];
		bool may_abandon;
	} hurry;
};

extern const char *const target_kind_names[];

static inline bool target_is_device(const struct target *target)
{
	return target->kind != TARGET_DIRECTORY && target->kind != TARGET_FILE;
}

static inline bool target_has_filesystem(const struct target *target)
{
	return target->mounted || target->kind == TARGET_DIRECTORY;
}

/* For messages. It is the path, unless that is of a scratch device that a dry run has not made. */
const char *target_name(const struct target *target);

/* Call in the main thread, before any worker exists. target_close() follows even a failure. */
int target_open(struct target *target, const struct target_request *request, struct error *err);
int target_close(struct target *target, struct error *err);

/* Empties it. A device then gets a fresh filesystem, mounted on @target->dir, unless @fs is NULL. */
int target_reset(struct target *target, const struct fs_spec *fs, struct error *err);

/* Unmounts and empties a device, and leaves it free for others until the next target_reset(). */
int target_let_go(struct target *target, struct error *err);

int target_flush(const struct target *target, struct error *err);

/* Flushes, then drops what is cached of it. On a filesystem of ours, that is an unmount. */
int target_drop_caches(struct target *target, struct error *err);

/* What it can take as it is now, memory allowing. @promised is memory that is about to be taken. */
int target_room(const struct target *target, uint64_t promised, struct room *room,
		struct error *err);

/* The bytes that devices in memory may be given. */
uint64_t target_memory_budget(uint64_t promised);

/* Follows target_reset(). Links, names and the like are tried only @for_tree. @traits starts zeroed. */
int target_find_traits(const struct target *target, bool for_tree, struct fs_traits *traits,
		       struct error *err);

/* Gives up what it holds now to the user. Returns the command that removes it, to be freed. */
char *target_keep(struct target *target);

/* The type of the filesystem that a directory or file is on; "" if that is unknown. */
void target_filesystem_type(const struct target *target, char *type, size_t size);

#endif
