// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/btrfs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "ctl/fs/mounted.h"
#include "lib/base/command.h"
#include "lib/base/file.h"

#define SUPER_OFFSET 0x10000

/* The fields of a superblock that matter here. All are little-endian. */
struct btrfs_super {
	char skipped1[0x60];
	uint64_t log_root;
	char skipped2[0x20];
	uint64_t device_count;
};

static int read_super(const char *path, struct btrfs_super *super, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 ||
	    file_close_after(fd, pread(fd, super, sizeof(*super), SUPER_OFFSET) != sizeof(*super)))
		return error_errno(err, "cannot read %s", path);
	return 0;
}

static bool is_mounted(const char *uuid)
{
	char dir[PATH_MAX];

	snprintf(dir, sizeof(dir), "/sys/fs/btrfs/%s", uuid);
	return !access(dir, F_OK);
}

/* This changes only the superblock's UUID, and so leaves the metadata shared with the original. */
static int renew_uuid(const char *path, struct error *err)
{
	if (command_run(COMMAND("btrfstune", "-m", path), err))
		return error_prefix(err, "cannot give the btrfs on %s a UUID of its own", path);
	return 0;
}

/* btrfs finds its devices by UUID, and would take a copy for its original. */
static int prepare_copy(const struct fs_copy *copy, struct error *err)
{
	bool clashes = is_mounted(copy->uuid);
	struct btrfs_super super = { 0 };

	if (!clashes && !copy->origin_may_be_mounted)
		return 0;
	if (read_super(copy->path, &super, err))
		return -1;
	/* btrfstune and the kernel would both write to the original's other devices. */
	if (le64toh(super.device_count) != 1)
		return error_set(err, EINVAL,
				 "%s is only one of %" PRIu64
				 " devices of a btrfs, so its copy cannot be mounted",
				 copy->origin, (uint64_t)le64toh(super.device_count));
	if (!super.log_root)
		return renew_uuid(copy->path, err);
	/* btrfstune would start a new transaction, to which the log does not belong. */
	if (clashes)
		return error_set(
			err, EBUSY,
			"%s holds a btrfs with a log to replay, and another with its UUID is mounted; unmount that first",
			copy->origin);
	return 0;
}

static int ask(const char *dir, unsigned long command, void *argument)
{
	int fd = open(dir, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : file_close_after(fd, ioctl(fd, command, argument));
}

/* The number that btrfs has for its only device. Among several, another disk might be grown. */
static int find_device(const char *dir, __u64 *number, struct error *err)
{
	struct btrfs_ioctl_fs_info_args info = { 0 };

	if (ask(dir, BTRFS_IOC_FS_INFO, &info))
		return error_errno(err, "%s", dir);
	if (info.num_devices != 1)
		return error_set(err, EOPNOTSUPP, "the btrfs on %s spans several devices", dir);
	*number = info.max_id;
	return 0;
}

static int check_growth(const struct mountpoint *mount, struct error *err)
{
	__u64 number;

	return find_device(mount->dir, &number, err);
}

static int grow(const char *path, const struct mountpoint *mount, struct error *err)
{
	struct btrfs_ioctl_vol_args request = { 0 };
	const char *dir = mount->dir;
	__u64 number;

	(void)path;
	if (find_device(dir, &number, err))
		return -1;
	snprintf(request.name, sizeof(request.name), "%llu:max", (unsigned long long)number);
	return ask(dir, BTRFS_IOC_RESIZE, &request) ? error_errno(err, "%s", dir) : 0;
}

/* What it has set aside for changes that are not yet written. A small btrfs mixes the two kinds. */
static int read_reserved(const struct fs_mounted *fs, const char *kind, uint64_t *bytes)
{
	if (!file_read_u64(bytes, "%s/../allocation/%s/bytes_may_use", fs->dir, kind))
		return 0;
	return file_read_u64(bytes, "%s/../allocation/mixed/bytes_may_use", fs->dir);
}

/* It counts its dirty pages apart from those of any device. */
static int measure(struct fs_mounted *fs, struct fs_space *space)
{
	uint64_t bytes = 0;

	if (read_reserved(fs, "data", &bytes) || read_reserved(fs, "metadata", &space->activity))
		return -1;
	space->dirty = (int64_t)bytes;
	return 0;
}

/*
 * btrfs has no reserve that can be set, and it writes even an overwrite to a new place. So only
 * synchronous writes can tell a program that memory is out, and a failed one changes nothing.
 */
static int commit(int dir)
{
	uint64_t transaction;

	return ioctl(dir, BTRFS_IOC_START_SYNC, &transaction)
		       ?: ioctl(dir, BTRFS_IOC_WAIT_SYNC, &transaction);
}

const struct fs_kind fs_btrfs = {
	.types = { "btrfs" },
	.inodes = FS_INODES_AS_NEEDED,
	.takes_discard = true,
	.prepare_copy = prepare_copy,
	.check_growth = check_growth,
	.grow = grow,
	.copies_on_write = true,
	.mounts_one_copy = true,
	.commit = commit,
	.dirs = "/sys/fs/btrfs/*/devices",
	.spans_devices = true,
	/* Without it, a mount would make a read-only filesystem writable. */
	.inert_option = "ro",
	.flushes_to_remount = true,
	.measure = measure,
};
