/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A filesystem that is mounted from a whole mdram device, in any namespace. It is reached through
 * sysfs and through its device, and never through a mount point, which would then be busy.
 *
 * All sizes are in bytes. The functions return 0, or -1 with errno set.
 */
#ifndef CTL_FS_MOUNTED_H
#define CTL_FS_MOUNTED_H

#include <limits.h>

#include "ctl/fs/kind.h"
#include "lib/mdram/control.h"

/* For offer(): all of the free space; and none, even after files are deleted. */
#define FS_OFFER_ALL INT64_MAX
#define FS_OFFER_NEVER (-1)

/* For can_fail_safely(). */
#define FS_ANY_INODE 0

struct fs_mounted {
	const struct fs_kind *kind;
	struct control_device device;
	dev_t devno;
	char dir[PATH_MAX]; /* in sysfs; each mount makes a new one */
	int dir_fd;

	/* From inspect(). */
	int64_t block_size;
	int64_t total; /* as df shows it */
	int64_t journal_start, journal; /* where it begins on the device, and its size */

	/* The kind's own. */
	int64_t unit; /* of the reserve */
	int64_t own_reserve; /* what the filesystem keeps back by itself */
	int64_t held; /* what offer() has added to that */
};

struct fs_space {
	int64_t free; /* with what offer() holds back */
	int64_t offered; /* what root can still write */
	int64_t dirty; /* accepted data that the driver cannot count */
	uint64_t
		activity; /* for a kind that cannot tell what is free: it changes with a deletion */
};

/* False once it is unmounted, even if the device has been mounted again. */
bool fs_is_mounted(const struct fs_mounted *fs);

/* As f_bfree of statfs(). */
int fs_free_bytes(const struct fs_mounted *fs, int64_t *bytes);

/*
 * Returns a descriptor of its top directory, through a mount that nobody else can see. An unmount
 * meanwhile succeeds, but the filesystem stays until this is closed. Fails if it is read-only.
 */
int fs_open_root(const struct fs_mounted *fs);

/* Reads @fs->total anew. */
int fs_update_total(struct fs_mounted *fs);

/* As the kind's, if it has them. */
bool fs_can_fail_safely(const struct fs_mounted *fs, uint64_t inode);
bool fs_hides_first_writes(const struct fs_mounted *fs);

int fs_sync(const struct fs_mounted *fs);
int fs_trim(const struct fs_mounted *fs);

/* In the mount table, which leaves defaults out. @otherwise is for a mount in another namespace. */
bool fs_shows_option(const struct fs_mounted *fs, const char *name, bool otherwise);

/* As a remount with the option @flag. */
int fs_remount(const struct fs_mounted *fs, const char *flag);

/* As a remount with sync or async. Returns 1 if it was so already. */
int fs_set_synchronous(const struct fs_mounted *fs, bool on);
bool fs_is_synchronous(const struct fs_mounted *fs);

#endif
