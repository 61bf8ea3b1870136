/* SPDX-License-Identifier: GPL-2.0 */
/* A target, and the table of operations that each kind of target fills in. */
#ifndef BENCH_TARGET_KIND_H
#define BENCH_TARGET_KIND_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "bench/result/result.h"
#include "bench/system/stop.h"
#include "bench/target/traits.h"
#include "lib/mdram/settings.h"

#define MAX_DISKS 256 /* of one sample */

/* Where the data ends up. */
enum backing {
	BACKING_STORAGE, /* or in memory that it has already */
	BACKING_MEMORY,
	BACKING_SWAP, /* in memory or in swap space */
};

struct target_request {
	/* What the user named. Without a kind, the target is a scratch one of @scratch_bytes. */
	const struct target_kind *kind;
	const char *path;
	uint64_t scratch_bytes;
	uint64_t scratch_files; /* that it may grow for, under a filesystem that needs it to */
	bool needs_filesystem;
	bool only_reads; /* leave a device or file that the user named as it is */
	bool changes_settings; /* of an mdram device */
	bool force, keep, dry_run;
};

struct fs_spec {
	const char *type, *mkfs_options, *mount_options;
};

struct target {
	const struct target_kind *kind;
	char path[PATH_MAX];
	enum backing backing;
	bool scratch, read_only;
	bool hides_free_space; /* its filesystem reports no size, as ramfs does */
	bool loses_flush, loses_fsync; /* its flush(), or any fsync, may not reach the storage */
	bool cannot_empty; /* it has no discard; known after the first target_reset() */
	dev_t devno;
	uint64_t size, sector_size; /* of a device or a file; the second is 0 if unknown */
	uint64_t least_size, files; /* of a scratch device, as they were asked for */
	char contents[256]; /* what writing will destroy */
	struct error fallback; /* why a scratch target is not of a better kind */

	bool is_mdram;
	struct control_device mdram;

	/* A mount point or directory of our own, for the workers' directories; or a new file's place. */
	char dir[PATH_MAX];

	int fd; /* the device or file */
	int claim_fd; /* keeps others from mounting the device while we do not */
	int memory_fd; /* behind a scratch loop device */
	int undo;
	bool mounted;
	struct fs_spec fs;

	/* A scratch target makes more like itself, for workers that get a disk each. */
	struct target_request request;
	struct target *others[MAX_DISKS - 1];
	size_t nr_others;
	unsigned int disks; /* in use since the last reset, with this one */

	/* Between hurry_begin() and hurry_end(), only the helper's thread touches this. */
	struct {
		struct stop_helper helper;
		unsigned int calls;
		/* Indexed as settings_table, and used for its throttles alone. */
		int undo[SETTINGS_MAX];
		bool may_lift[SETTINGS_MAX], lifted[SETTINGS_MAX];
		bool may_abandon;
	} hurry;
};

/* What a kind does not declare, it cannot do: only its own reset() ever erases anything. */
struct target_kind {
	const char *name; /* as in results */
	/* It is ours whole, so it gets filesystems and the raw test. */
	bool is_device;
	/* It is a filesystem of ours, of the type that reset() is given, with no device. */
	bool is_filesystem;
	/* Without a filesystem, the workers can divide the bytes of its path between them. */
	bool is_volume;
	const char *unmade_name; /* of a scratch one, in a dry run */
	const char *stand_in_name; /* of a scratch one that takes the place of an mdram device */
	const char *cold_note; /* what --cache=cold leaves undone */

	/* Makes the safety checks. For a scratch target, a failure leaves nothing to be closed. */
	int (*open)(struct target *target, const struct target_request *request, struct error *err);

	/* The next three are not called for a target that is only read. */
	int (*reset)(struct target *target, const struct fs_spec *fs, struct error *err);
	int (*flush)(const struct target *target, struct error *err);
	/* *@room starts as the target's size, with no limit on inodes. */
	int (*room)(const struct target *target, struct room *room, struct error *err);

	/* Of a scratch device, while it is empty and unmounted. */
	int (*resize)(struct target *target, uint64_t size, struct error *err);

	/* Optional. Follows a flush. */
	int (*drop_caches)(struct target *target, struct error *err);
};

extern const struct target_kind mdram_kind, loop_kind, device_kind, directory_kind, file_kind,
	memory_kind;

#endif
