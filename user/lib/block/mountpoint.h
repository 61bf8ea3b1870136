/* SPDX-License-Identifier: GPL-2.0 */
/* The mount that a directory is on. */
#ifndef LIB_BLOCK_MOUNTPOINT_H
#define LIB_BLOCK_MOUNTPOINT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mountpoint {
	char dir[PATH_MAX];
	char fstype[32];
	dev_t devno; /* of its block device, or 0 if it has none */
	bool is_top; /* the directory that was asked about is the mount point itself */
	bool readonly; /* the filesystem, or this mount of it */
	bool ignores_sync; /* an overlay that was mounted "volatile" */
};

/* Returns 0, or -1 with errno set. */
int mountpoint_find(const char *path, struct mountpoint *found);

/* The same, but for an overlay that of its upper layer, which fails where that is out of sight. */
int mountpoint_find_writer(const char *path, struct mountpoint *found);

/* The mount table's entry for the id that statx() gives, or NULL. Release it with mnt_unref_fs(). */
struct libmnt_fs;
struct libmnt_fs *mountpoint_entry(uint64_t mount_id);

/* The block device of an entry in a table of mounts or swap areas, or 0. */
dev_t mountpoint_device_of(struct libmnt_fs *entry);

/* The block device that @path is a node of, or 0. @path may be NULL. */
dev_t mountpoint_node_device(const char *path);

#endif
