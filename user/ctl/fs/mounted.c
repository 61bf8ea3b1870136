// SPDX-License-Identifier: GPL-2.0
#include "ctl/fs/mounted.h"

#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/file.h"

bool fs_is_mounted(const struct fs_mounted *fs)
{
	return file_is_still(fs->dir_fd, fs->dir);
}

/* @name and @value may be NULL. */
static int configure(int context, unsigned int command, const char *name, const char *value)
{
	return (int)syscall(SYS_fsconfig, context, command, name, value, 0);
}

/* Mounting a device that is mounted already finds its filesystem. Returns the new mount. */
static int mount_again(const struct fs_mounted *fs, const char *type)
{
	const struct fs_kind *kind = fs->kind;
	int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC), mount = -1;

	if (context < 0)
		return -1;
	if (!configure(context, FSCONFIG_SET_STRING, "source", fs->device.path) &&
	    !configure(context, kind->inert_value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
		       kind->inert_option, kind->inert_value) &&
	    !configure(context, FSCONFIG_CMD_CREATE, NULL, NULL))
		mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
	file_close_after(context, mount < 0);
	return mount;
}

/* Returns a private mount of the writable filesystem, and its figures in @st. */
static int open_mount(const struct fs_mounted *fs, struct statvfs *st)
{
	int mount = -1;

	errno = ENODEV;
	for (const char *const *type = fs->kind->types; mount < 0 && *type && fs_is_mounted(fs);
	     type++)
		mount = mount_again(fs, *type);
	if (mount < 0 || (fs_is_mounted(fs) && !fstatvfs(mount, st) && !(st->f_flag & ST_RDONLY)))
		return mount;
	close(mount);
	errno = EROFS;
	return -1;
}

int fs_open_root(const struct fs_mounted *fs)
{
	struct statvfs st;
	int mount = open_mount(fs, &st), root;

	if (mount < 0)
		return -1;
	root = openat(mount, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	file_close_after(mount, root < 0);
	return root;
}

static int stat_root(const struct fs_mounted *fs, struct statvfs *st)
{
	int mount = open_mount(fs, st);

	return mount < 0 ? -1 : close(mount);
}

/* ustat() needs no mount, but the newer architectures lack it. */
int fs_free_bytes(const struct fs_mounted *fs, int64_t *bytes)
{
#ifdef SYS_ustat
	struct {
		unsigned int free_blocks;
		unsigned long rest[3];
	} st;

	if (syscall(SYS_ustat, fs->devno, &st))
		return -1;
	*bytes = st.free_blocks * fs->block_size;
#else
	struct statvfs st;

	if (stat_root(fs, &st))
		return -1;
	*bytes = (int64_t)st.f_bfree * fs->block_size;
#endif
	return 0;
}

int fs_update_total(struct fs_mounted *fs)
{
	struct statvfs st;

	if (stat_root(fs, &st))
		return -1;
	fs->total = (int64_t)(st.f_blocks * st.f_frsize);
	return 0;
}

bool fs_can_fail_safely(const struct fs_mounted *fs, uint64_t inode)
{
	return !fs->kind->can_fail_safely || fs->kind->can_fail_safely(fs, inode);
}

bool fs_hides_first_writes(const struct fs_mounted *fs)
{
	return fs->kind->hides_first_writes && fs->kind->hides_first_writes(fs);
}

/* The block layer passes this on to the filesystem, but not to one that may span several devices. */
int fs_sync(const struct fs_mounted *fs)
{
	int fd;

	if (fs->kind->spans_devices) {
		fd = fs_open_root(fs);
		return fd < 0 ? -1 : file_close_after(fd, syncfs(fd) && errno != ENOSPC);
	}
	fd = open(fs->device.path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -1 : file_close_after(fd, ioctl(fd, BLKFLSBUF, 0));
}

int fs_trim(const struct fs_mounted *fs)
{
	struct fstrim_range all = { .len = UINT64_MAX };
	int root = fs_open_root(fs);

	return root < 0 ? -1 : file_close_after(root, ioctl(root, FITRIM, &all));
}

bool fs_shows_option(const struct fs_mounted *fs, const char *name, bool otherwise)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	struct libmnt_fs *entry = mnt_table_find_devno(table, fs->devno, MNT_ITER_FORWARD);
	bool found = entry ? !mnt_fs_get_option(entry, name, NULL, NULL) : otherwise;

	mnt_unref_table(table);
	return found;
}

static int remount(int mount, const char *flag, const char *other_flag)
{
	int context = (int)syscall(SYS_fspick, mount, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);
	bool failed;

	if (context < 0)
		return -1;
	failed = configure(context, FSCONFIG_SET_FLAG, flag, NULL) ||
		 (other_flag && configure(context, FSCONFIG_SET_FLAG, other_flag, NULL)) ||
		 configure(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL);
	return file_close_after(context, failed);
}

int fs_remount(const struct fs_mounted *fs, const char *flag)
{
	struct statvfs st;
	int mount = open_mount(fs, &st);

	return mount < 0 ? -1 : file_close_after(mount, remount(mount, flag, NULL));
}

bool fs_is_synchronous(const struct fs_mounted *fs)
{
	struct statvfs st;

	return !stat_root(fs, &st) && (st.f_flag & ST_SYNCHRONOUS);
}

int fs_set_synchronous(const struct fs_mounted *fs, bool on)
{
	const char *kept = fs->kind->fleeting_option;
	struct statvfs st;
	int mount;

	if (kept && !fs_shows_option(fs, kept, false))
		kept = NULL;
	mount = open_mount(fs, &st);
	if (mount < 0)
		return -1;
	if (!!(st.f_flag & ST_SYNCHRONOUS) != on)
		return file_close_after(mount, remount(mount, on ? "sync" : "async", kept));
	close(mount);
	return 1;
}
