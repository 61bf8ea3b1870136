/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that mdramctl needs to know of a filesystem. Other code asks the kind, and never which type it
 * has. Any member may be left zero, and fs_kind_of() gives such a kind for a type that it lacks.
 */
#ifndef CTL_FS_KIND_H
#define CTL_FS_KIND_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"
#include "lib/base/optional.h"
#include "lib/base/strings.h"
#include "lib/block/mountpoint.h"

#define FS_MAX_JOURNAL_RANGES 64

struct fs_mounted;
struct fs_space;

/* A filesystem that is about to be made. */
struct fs_new {
	const char *type;
	uint64_t size;
	uint64_t memory; /* the most that its disk may take, or 0 if that does not matter */
	struct optional files; /* to make room for */
	const char *tuning; /* arguments for mkfs that make it faster, or NULL */
	bool is_urgent; /* it needs nothing but the defaults, and may do without mkfs */
	const char *mkfs_options, *mount_options; /* the user's, or NULL */
};

/* Where a journal lies on its device, in bytes. */
struct fs_journal {
	struct {
		uint64_t start, end;
	} ranges[FS_MAX_JOURNAL_RANGES];
	size_t count;
	uint64_t bytes;
};

/* A copy that is about to be mounted. */
struct fs_copy {
	const char *path; /* of its device */
	const char *origin; /* for messages */
	const char *uuid;
	bool origin_may_be_mounted; /* later, even if it is not now */
};

enum fs_inodes {
	FS_INODES_UNKNOWN,
	FS_INODES_BY_SIZE, /* mkfs sets their number, which then grows with the filesystem */
	FS_INODES_AS_NEEDED,
};

struct fs_kind {
	const char *types[4]; /* the names that it can be mounted by; ends with NULL */

	/* Making it. */
	enum fs_inodes inodes;
	/* Sets *@arguments to those for mkfs that fit it to its disk. The user's own follow them. */
	int (*fit)(const struct fs_new *fs, char **arguments, struct strings *warnings,
		   struct error *err);
	const char *own_directory; /* one that mkfs makes at the top, and that is not needed */
	/* Makes its first type without mkfs, tuned and empty, on zeros. Returns whether it did. */
	bool (*make_quickly)(const char *path, const struct fs_new *fs);
	/* Makes even a plain mount(8) of the device @path discard. */
	int (*discard_by_default)(const char *path, struct error *err);
	/* Finds nothing if the unmounted device @path holds another kind. */
	void (*find_journal)(const char *path, struct fs_journal *journal);

	/* Mounting it. */
	bool takes_discard, lacks_nodiscard, takes_inode64;
	bool takes_owner; /* it keeps no owners, and has uid= and gid= as options of its own */
	const char *copy_option; /* lets a copy be mounted beside its original */
	/* The option that would end its tuning for RAM, or NULL if it is not mounted with any. */
	const char *(*untuning_option)(const struct fs_mounted *fs);
	int (*prepare_copy)(const struct fs_copy *copy, struct error *err);

	/* Growing it while it is mounted, to the size of its device. */
	const char *grower; /* the program that grow() runs, if any */
	int (*check_growth)(const struct mountpoint *mount, struct error *err); /* may be NULL */
	int (*grow)(const char *path, const struct mountpoint *mount, struct error *err);

	/* Testing it for crashes. */
	bool copies_on_write; /* so even an overwrite shows only after a commit */
	bool mounts_one_copy; /* two copies cannot safely be mounted at once */
	/*
	 * Makes its names and sizes durable as its own timer would, and writes no file's data that it
	 * need not. @dir is its top directory. NULL if a sync of that does so.
	 */
	int (*commit)(int dir);

	/* The rest is for a steward. Without @dirs, it gets none. */
	const char *dirs; /* a pattern for glob(), to which the device's name is added */
	bool spans_devices; /* that name is then a link, among those of its other devices */

	/* A mount option that a mounted filesystem ignores, and that keeps a new one from writing. */
	const char *inert_option, *inert_value;

	/* A mount option that a remount drops unless it is given again, or NULL. */
	const char *fleeting_option;

	/* A remount first syncs it, and does not only wait for the flusher. */
	bool flushes_to_remount;

	int (*inspect)(struct fs_mounted *fs);
	int (*measure)(struct fs_mounted *fs, struct fs_space *space);

	/*
	 * Lets programs allocate so many @bytes at most, counted from when @space was measured. NULL
	 * if it has no such control.
	 */
	int (*offer)(struct fs_mounted *fs, const struct fs_space *space, int64_t bytes);

	/* Frees the space that it keeps beyond the ends of clean files, in case they grow. Or NULL. */
	int (*drop_guesses)(const struct fs_mounted *fs);

	/*
	 * Whether a write to the file @inode that fails now can do no other harm. NULL if that is
	 * always so. Any thread may call it.
	 */
	bool (*can_fail_safely)(const struct fs_mounted *fs, uint64_t inode);

	/* Whether can_fail_safely() overlooks the blocks that a write has begun on. NULL if never. */
	bool (*hides_first_writes)(const struct fs_mounted *fs);
};

extern const struct fs_kind fs_ext4, fs_xfs, fs_btrfs;

/* For the kinds' own use. */

/* Whether the user's arguments for mkfs hold one of the options that are named by @letters. */
bool fs_user_sets(const struct fs_new *fs, const char *letters);

/* Returns false if the journal is in more pieces than any mkfs makes. */
bool fs_journal_add(struct fs_journal *journal, uint64_t start, uint64_t length);

#endif
