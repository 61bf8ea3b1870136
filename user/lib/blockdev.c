// SPDX-License-Identifier: GPL-2.0
#include "lib/blockdev.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libmount.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/file.h"

#define HIDDEN_CLAIM "claimed by a program, a driver or a mount in another namespace"

/* The helpers return 0, or -1 with errno set. */

/* Calls @visit for each match of @pattern, without its last @strip components. */
static int for_each_match(const char *pattern, int strip, struct blockdev *device, size_t part,
			  int (*visit)(struct blockdev *, size_t, const char *))
{
	glob_t matches;
	int result = 0;

	if (glob(pattern, 0, NULL, &matches) == GLOB_NOSPACE) {
		errno = ENOMEM;
		result = -1;
	}
	for (size_t i = 0; !result && i < matches.gl_pathc; i++) {
		for (int level = 0; level < strip; level++)
			*strrchr(matches.gl_pathv[i], '/') = '\0';
		result = visit(device, part, matches.gl_pathv[i]);
	}
	globfree(&matches);
	return result;
}

/* @dir is a device's directory in sysfs. */
static int add_part(struct blockdev *device, size_t unused, const char *dir)
{
	struct blockdev_part part, *parts;
	char resolved[PATH_MAX], number[32], *minor;
	unsigned int major;

	(void)unused;
	if (!realpath(dir, resolved) || file_read(number, sizeof(number), "%s/dev", dir))
		return -1;
	major = strtoul(number, &minor, 10);
	part.devno = makedev(major, strtoul(minor + (*minor == ':'), NULL, 10));
	snprintf(part.name, sizeof(part.name), "%s", basename(resolved));
	snprintf(part.path, sizeof(part.path), "/dev/%s", part.name);
	/* sysfs spells a slash in a name as '!'. */
	for (char *mark = part.path; (mark = strchr(mark, '!'));)
		*mark = '/';

	parts = reallocarray(device->parts, device->part_count + 1, sizeof(*parts));
	if (!parts)
		return -1;
	device->parts = parts;
	parts[device->part_count++] = part;
	return 0;
}

static struct blockdev_use *add_use(struct blockdev *device, size_t part,
				    enum blockdev_use_kind kind, const char *where)
{
	struct blockdev_use *use = reallocarray(device->uses, device->use_count + 1, sizeof(*use));

	if (!use)
		return NULL;
	device->uses = use;
	use += device->use_count++;
	*use = (struct blockdev_use){ .kind = kind, .part = part };
	snprintf(use->where, sizeof(use->where), "%s", where);
	return use;
}

static int add_holder(struct blockdev *device, size_t part, const char *dir)
{
	return add_use(device, part, BLOCKDEV_HELD, basename(dir)) ? 0 : -1;
}

/* The device that @path is a node of, or 0. Other paths are left alone: a dead server would block. */
static dev_t node_devno(const char *path)
{
	struct stat st;

	return path && *path == '/' && path[1] != '/' && !stat(path, &st) && S_ISBLK(st.st_mode)
		       ? st.st_rdev
		       : 0;
}

/* A loop device does not claim what is under it, and so is not among its holders. */
static int add_loop(struct blockdev *device, size_t unused, const char *dir)
{
	char backing[PATH_MAX];
	dev_t devno;

	(void)unused;
	if (file_read(backing, sizeof(backing), "%s/loop/backing_file", dir))
		return 0;
	devno = node_devno(backing);
	for (size_t part = 0; part < device->part_count; part++) {
		if (device->parts[part].devno == devno)
			return add_holder(device, part, dir);
	}
	return 0;
}

/* The mount table names only one of the devices that a btrfs filesystem spans. */
static bool in_same_btrfs(const struct blockdev_part *part, dev_t named)
{
	char pattern[PATH_MAX], wanted[32], number[32];
	bool found = false;
	glob_t members;

	snprintf(pattern, sizeof(pattern), "/sys/fs/btrfs/*/devices/%s", part->name);
	snprintf(wanted, sizeof(wanted), "%u:%u", major(named), minor(named));
	if (!glob(pattern, 0, NULL, &members)) {
		*strrchr(members.gl_pathv[0], '/') = '\0';
		snprintf(pattern, sizeof(pattern), "%s/*/dev", members.gl_pathv[0]);
		globfree(&members);
		glob(pattern, 0, NULL, &members);
	}
	for (size_t i = 0; !found && i < members.gl_pathc; i++)
		found = !file_read(number, sizeof(number), "%s", members.gl_pathv[i]) &&
			!strcmp(number, wanted);
	globfree(&members);
	return found;
}

static bool is_on_part(struct libmnt_fs *entry, const struct blockdev_part *part)
{
	dev_t source;

	if (major(mnt_fs_get_devno(entry)))
		return mnt_fs_get_devno(entry) == part->devno;
	/* Swap, btrfs and FUSE entries have no number of a real device. */
	if (mnt_fs_is_pseudofs(entry) || mnt_fs_is_netfs(entry))
		return false;
	source = node_devno(mnt_fs_get_srcpath(entry));
	return source == part->devno ||
	       (source && mnt_fs_match_fstype(entry, "btrfs") && in_same_btrfs(part, source));
}

static int add_entry(struct blockdev *device, size_t part, struct libmnt_fs *entry)
{
	const char *options = mnt_fs_get_fs_options(entry);
	struct blockdev_use *use;

	if (mnt_fs_is_swaparea(entry))
		return add_use(device, part, BLOCKDEV_SWAP, "") ? 0 : -1;
	use = add_use(device, part, BLOCKDEV_MOUNTED, mnt_fs_get_target(entry));
	if (!use)
		return -1;
	snprintf(use->fstype, sizeof(use->fstype), "%s", mnt_fs_get_fstype(entry));
	use->filesystem = mnt_fs_get_devno(entry);
	use->mount_id = mnt_fs_get_id(entry);
	use->readonly = options && !mnt_optstr_get_option(options, "ro", NULL, NULL);
	return 0;
}

static int add_table(struct blockdev *device, const char *path,
		     int (*parse)(struct libmnt_table *, const char *))
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_table *table = mnt_new_table();
	int result = iter && table ? parse(table, path) : -1;
	struct libmnt_fs *entry;

	while (!result && !mnt_table_next_fs(table, iter, &entry)) {
		for (size_t part = 0; !result && part < device->part_count; part++) {
			if (is_on_part(entry, &device->parts[part]))
				result = add_entry(device, part, entry);
		}
	}
	mnt_unref_table(table);
	mnt_free_iter(iter);
	return result ? -1 : 0;
}

static int gather(struct blockdev *device, dev_t devno)
{
	char dir[64], pattern[PATH_MAX];

	snprintf(dir, sizeof(dir), "/sys/dev/block/%u:%u", major(devno), minor(devno));
	snprintf(pattern, sizeof(pattern), "%s/*/partition", dir);
	if (add_part(device, 0, dir) || for_each_match(pattern, 1, device, 0, add_part))
		return -1;
	/* A thread may have a mount namespace of its own. */
	if (add_table(device, "/proc/thread-self/mountinfo", mnt_table_parse_file))
		return -1;
	if (!access("/proc/swaps", F_OK) && add_table(device, "/proc/swaps", mnt_table_parse_swaps))
		return -1;
	for (size_t part = 0; part < device->part_count; part++) {
		snprintf(pattern, sizeof(pattern), "/sys/class/block/%s/holders/*",
			 device->parts[part].name);
		if (for_each_match(pattern, 0, device, part, add_holder))
			return -1;
	}
	return for_each_match("/sys/block/loop*/loop/backing_file", 2, device, 0, add_loop);
}

int blockdev_inspect(const char *path, struct blockdev *device, struct error *err)
{
	struct stat st;

	*device = (struct blockdev){ 0 };
	if (stat(path, &st))
		return error_errno(err, "%s", path);
	if (!S_ISBLK(st.st_mode))
		return error_set(err, ENOTBLK, "%s: not a block device", path);
	if (!gather(device, st.st_rdev))
		return 0;
	error_format_errno(err, "%s: cannot tell from /sys and /proc who uses it", path);
	blockdev_release(device);
	return -1;
}

void blockdev_release(struct blockdev *device)
{
	free(device->parts);
	free(device->uses);
	*device = (struct blockdev){ 0 };
}

int blockdev_describe(const struct blockdev *device, const struct blockdev_use *use,
		      struct error *err)
{
	static const char *const phrases[] = {
		[BLOCKDEV_MOUNTED] = "is mounted on ",
		[BLOCKDEV_SWAP] = "is active swap",
		[BLOCKDEV_HELD] = "is held by ",
	};

	return error_set(err, EBUSY, "%s %s%s", device->parts[use->part].path, phrases[use->kind],
			 use->where);
}

bool blockdev_is_claimed(const char *path)
{
	int fd = open(path, O_RDONLY | O_EXCL | O_CLOEXEC);

	if (fd < 0)
		return errno == EBUSY;
	close(fd);
	return false;
}

static bool is_used(const struct blockdev *device, size_t part)
{
	for (size_t i = 0; i < device->use_count; i++) {
		if (device->uses[i].part == part)
			return true;
	}
	return false;
}

/* A claim on the whole disk shows on each partition, and a claim on a partition on the disk. */
int blockdev_check_hidden_claims(const struct blockdev *device, struct error *err)
{
	size_t first = device->use_count ? 1 : 0, end = device->use_count ? device->part_count : 1;

	if (is_used(device, 0))
		return 0;
	for (size_t part = first; part < end; part++) {
		if (!is_used(device, part) && blockdev_is_claimed(device->parts[part].path))
			return error_set(err, EBUSY, "%s is " HIDDEN_CLAIM,
					 device->parts[part].path);
	}
	return 0;
}

int blockdev_flush(const struct blockdev *device, struct error *err)
{
	int result = 0;

	for (size_t part = 0; !result && part < device->part_count; part++) {
		const char *path = device->parts[part].path;
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		/* udev's rescans take idle partitions away for a moment. */
		if (fd < 0 && part && (errno == ENOENT || errno == ENXIO))
			continue;
		if (fd < 0 || fsync(fd))
			result = error_errno(err, "cannot flush %s", path);
		if (fd >= 0)
			close(fd);
	}
	return result;
}

int blockdev_check_unused(const char *path, struct error *err)
{
	struct blockdev device;
	int result = 0;

	if (blockdev_inspect(path, &device, err))
		return -1;
	if (device.use_count)
		result = blockdev_describe(&device, &device.uses[0], err);
	else if (blockdev_is_claimed(path))
		result = error_set(err, EBUSY, "it is " HIDDEN_CLAIM);
	blockdev_release(&device);
	return result ? error_prefix(err, "%s: in use", path) : 0;
}
