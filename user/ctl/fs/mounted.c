// SPDX-License-Identifier: GPL-2.0
#include "ctl/fs/mounted.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/file.h"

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

/* Calls @use with a private mount of the writable filesystem, and returns its result. */
static int with_mount(const struct fs_mounted *fs, int (*use)(int mount, const void *argument),
		      const void *argument)
{
	int mount = -1, result = -1;
	struct statvfs st;

	errno = ENODEV;
	for (const char *const *type = fs->kind->types; mount < 0 && *type && fs_is_mounted(fs);
	     type++)
		mount = mount_again(fs, *type);
	if (mount < 0)
		return -1;
	if (!fs_is_mounted(fs) || fstatvfs(mount, &st) || (st.f_flag & ST_RDONLY))
		errno = EROFS;
	else
		result = use(mount, argument);
	file_close_after(mount, result < 0);
	return result;
}

static int open_root(int mount, const void *unused)
{
	(void)unused;
	return openat(mount, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int fs_open_root(const struct fs_mounted *fs)
{
	return with_mount(fs, open_root, NULL);
}

static int stat_root(const struct fs_mounted *fs, struct statvfs *st)
{
	int root = fs_open_root(fs);

	return root < 0 ? -1 : file_close_after(root, fstatvfs(root, st));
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

static int set_synchronous(int mount, const void *argument)
{
	const bool *on = argument;
	struct statvfs st;
	int context;

	if (!fstatvfs(mount, &st) && !!(st.f_flag & ST_SYNCHRONOUS) == *on)
		return 1;
	context = (int)syscall(SYS_fspick, mount, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);
	if (context < 0)
		return -1;
	return file_close_after(
		context, configure(context, FSCONFIG_SET_FLAG, *on ? "sync" : "async", NULL) ||
				 configure(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL));
}

int fs_set_synchronous(const struct fs_mounted *fs, bool on)
{
	return with_mount(fs, set_synchronous, &on);
}
