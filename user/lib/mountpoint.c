// SPDX-License-Identifier: GPL-2.0
#include "lib/mountpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <stdio.h>
#include <sys/stat.h>

#include "lib/blockdev.h"

static int has_id(struct libmnt_fs *entry, void *id)
{
	return (__u64)mnt_fs_get_id(entry) == *(__u64 *)id;
}

/* The mount's id tells it from those that it covers, which a path cannot. */
int mountpoint_find(const char *path, struct mountpoint *found)
{
	struct libmnt_fs *entry = NULL;
	struct libmnt_table *table;
	struct libmnt_iter *iter;
	struct statx st;

	if (statx(AT_FDCWD, path, 0, STATX_MNT_ID, &st))
		return -1;
	table = mnt_new_table_from_file("/proc/thread-self/mountinfo");
	iter = mnt_new_iter(MNT_ITER_FORWARD);
	if (table && iter && (st.stx_mask & STATX_MNT_ID) &&
	    !mnt_table_find_next_fs(table, iter, has_id, &st.stx_mnt_id, &entry)) {
		snprintf(found->dir, sizeof(found->dir), "%s", mnt_fs_get_target(entry));
		snprintf(found->fstype, sizeof(found->fstype), "%s", mnt_fs_get_fstype(entry));
		found->devno = blockdev_of_mount(entry);
		found->is_top = st.stx_attributes & STATX_ATTR_MOUNT_ROOT;
		found->readonly = mnt_fs_match_options(entry, "ro");
	} else {
		entry = NULL;
	}
	mnt_free_iter(iter);
	mnt_unref_table(table);
	errno = ENOENT;
	return entry ? 0 : -1;
}
