// SPDX-License-Identifier: GPL-2.0
#include "lib/block/mountpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* Other paths are left alone: a dead server would block. */
dev_t mountpoint_node_device(const char *path)
{
	struct stat st;

	return path && *path == '/' && path[1] != '/' && !stat(path, &st) && S_ISBLK(st.st_mode)
		       ? st.st_rdev
		       : 0;
}

dev_t mountpoint_device_of(struct libmnt_fs *entry)
{
	if (major(mnt_fs_get_devno(entry)))
		return mnt_fs_get_devno(entry);
	/* Swap, btrfs and FUSE entries have no number of a real device. */
	if (mnt_fs_is_pseudofs(entry) || mnt_fs_is_netfs(entry))
		return 0;
	return mountpoint_node_device(mnt_fs_get_srcpath(entry));
}

static int has_id(struct libmnt_fs *entry, void *id)
{
	return (uint64_t)mnt_fs_get_id(entry) == *(uint64_t *)id;
}

struct libmnt_fs *mountpoint_entry(uint64_t mount_id)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/thread-self/mountinfo");
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *entry;

	if (table && iter && !mnt_table_find_next_fs(table, iter, has_id, &mount_id, &entry))
		mnt_ref_fs(entry);
	else
		entry = NULL;
	mnt_free_iter(iter);
	mnt_unref_table(table);
	return entry;
}

/* The mount's id tells it from those that it covers, which a path cannot. */
static int find(const char *path, struct mountpoint *found, char upper[PATH_MAX])
{
	struct libmnt_fs *entry;
	size_t length = 0;
	struct statx st;
	char *value;

	if (statx(AT_FDCWD, path, 0, STATX_MNT_ID, &st))
		return -1;
	entry = st.stx_mask & STATX_MNT_ID ? mountpoint_entry(st.stx_mnt_id) : NULL;
	if (!entry) {
		errno = ENOENT;
		return -1;
	}
	snprintf(found->dir, sizeof(found->dir), "%s", mnt_fs_get_target(entry));
	snprintf(found->fstype, sizeof(found->fstype), "%s", mnt_fs_get_fstype(entry));
	found->devno = mountpoint_device_of(entry);
	found->is_top = st.stx_attributes & STATX_ATTR_MOUNT_ROOT;
	found->readonly = mnt_fs_match_options(entry, "ro");
	found->ignores_sync = mnt_fs_match_options(entry, "volatile") ||
			      mnt_fs_match_options(entry, "fsync=volatile");
	if (mnt_fs_get_option(entry, "upperdir", &value, &length))
		value = NULL;
	snprintf(upper, PATH_MAX, "%.*s", (int)length, value ?: "");
	mnt_unref_fs(entry);
	return 0;
}

int mountpoint_find(const char *path, struct mountpoint *found)
{
	char upper[PATH_MAX];

	return find(path, found, upper);
}

int mountpoint_find_writer(const char *path, struct mountpoint *found)
{
	char upper[PATH_MAX];

	if (find(path, found, upper))
		return -1;
	if (strcmp(found->fstype, "overlay") != 0)
		return 0;
	/* A relative name was relative to whoever mounted it. No overlay can be an upper layer. */
	if (*upper == '/' && !mountpoint_find(upper, found) &&
	    strcmp(found->fstype, "overlay") != 0)
		return 0;
	errno = ENOENT;
	return -1;
}
