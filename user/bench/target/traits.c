// SPDX-License-Identifier: GPL-2.0
/* Finds what a filesystem can do by trying it, as its type does not say: mount options matter too. */
#include "bench/target/traits.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/system/walk.h"
#include "lib/base/array.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"
#include "lib/block/mountpoint.h"

#define TRIAL_DIR "trial"
#define TRIAL_FILE "file"
#define TRIAL_MODE 0741
#define TRIAL_TIME 1700000000
#define HOLE_BYTES MIB

/* Any other failure, such as a lack of space, is left for the run to meet and report. */
static bool is_unsupported(int status)
{
	return status && (errno == EPERM || errno == EACCES || errno == EOPNOTSUPP ||
			  errno == ENOSYS || errno == EINVAL || errno == EMLINK || errno == EXDEV);
}

static int open_and_close(int dir_fd, const char *name, int flags)
{
	int fd = openat(dir_fd, name, flags | O_CLOEXEC, 0644);

	return fd < 0 ? -1 : close(fd);
}

static bool lacks_direct_io(int dir_fd, const char *name)
{
	return open_and_close(dir_fd, name, O_RDONLY | O_DIRECT) && errno == EINVAL;
}

static bool takes_any_name(int dir_fd)
{
	char longest[NAME_MAX + 1] = "";
	/* Each is refused somewhere, or is the same as one before it. */
	const char *const names[] = { "a",	  "A",	       "a.",   "a ",  "\"*:<>?\\|\n",
				      "\xc3\xa9", "e\xcc\x81", "\xff", "con", longest,
				      longest + 1 };

	memset(longest, 'n', NAME_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (open_and_close(dir_fd, names[i], O_WRONLY | O_CREAT | O_EXCL))
			return false;
	return true;
}

static void try_space(int fd, struct fs_traits *traits)
{
	struct stat st;

	if (write(fd, "x", 1) == 1 && !fstat(fd, &st))
		traits->block_size = MAX(traits->block_size, (uint64_t)st.st_blocks * S_BLKSIZE);
	if (!ftruncate(fd, HOLE_BYTES) && !fstat(fd, &st) &&
	    (uint64_t)st.st_blocks * S_BLKSIZE >= HOLE_BYTES)
		traits->lacks |= LACKS_HOLES;
}

static void try_tree(int dir_fd, int fd, struct fs_traits *traits)
{
	const struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = TRIAL_TIME } };
	struct stat st;

	if (is_unsupported(linkat(dir_fd, TRIAL_FILE, dir_fd, "hard", 0)))
		traits->lacks |= LACKS_HARD_LINKS;
	if (is_unsupported(symlinkat(TRIAL_FILE, dir_fd, "soft")))
		traits->lacks |= LACKS_SYMLINKS;
	if (is_unsupported(futimens(fd, times)))
		traits->lacks |= LACKS_TIMES;
	/* FAT reports success, and changes nothing. */
	if (fchmod(fd, TRIAL_MODE) || fstat(fd, &st) || (st.st_mode & ACCESSPERMS) != TRIAL_MODE)
		traits->lacks |= LACKS_MODES;
	if (!takes_any_name(dir_fd))
		traits->lacks |= LACKS_ANY_NAME;
}

static int try_in(const char *path, bool for_tree, struct fs_traits *traits)
{
	int dir_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd;

	if (dir_fd < 0)
		return -1;
	fd = openat(dir_fd, TRIAL_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return file_close_after(dir_fd, true);
	try_space(fd, traits);
	if (lacks_direct_io(dir_fd, TRIAL_FILE))
		traits->lacks |= LACKS_DIRECT_IO;
	if (for_tree)
		try_tree(dir_fd, fd, traits);
	close(fd);
	return close(dir_fd);
}

int traits_of_directory(const char *dir, bool for_tree, struct fs_traits *traits, const char *name,
			struct error *err)
{
	char path[PATH_MAX + sizeof(TRIAL_DIR)];

	snprintf(path, sizeof(path), "%s/" TRIAL_DIR, dir);
	if (mkdir(path, S_IRWXU) || try_in(path, for_tree, traits))
		return error_errno(err, "%s: cannot create a file on it", name);
	return walk_remove(AT_FDCWD, path, err);
}

void traits_of_file(const char *path, struct fs_traits *traits)
{
	if (lacks_direct_io(AT_FDCWD, path))
		traits->lacks |= LACKS_DIRECT_IO;
}

bool traits_loses_fsync(const char *path)
{
	struct mountpoint mount;

	return !mountpoint_find(path, &mount) && mount.ignores_sync;
}

/*
 * No trial can show this. Without a block device, syncfs() only hands the data to a server, a daemon
 * or a lower filesystem, unless the filesystem does more. FUSE, 9p, SMB and eCryptfs do not.
 */
bool traits_loses_syncfs(const char *path)
{
	static const char *const thorough[] = { "nfs",	 "nfs4",  "ceph", "virtiofs", "bcachefs",
						"btrfs", "ubifs", "zfs",  "jffs2" };
	struct mountpoint mount;

	/* An upper layer that is out of sight is taken to be on a disk, and overlayfs flushes it. */
	if (mountpoint_find_writer(path, &mount) || filesystem_is_memory(mount.fstype))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(thorough); i++)
		if (!strcmp(mount.fstype, thorough[i]))
			return false;
	return !mount.devno || string_starts(mount.fstype, "fuse");
}
