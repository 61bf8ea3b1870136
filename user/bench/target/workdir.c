// SPDX-License-Identifier: GPL-2.0
#include "bench/target/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "bench/system/random.h"
#include "bench/system/undo.h"
#include "bench/target/backing.h"
#include "bench/target/hurry.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"
#include "lib/block/filesystem.h"

/* What the runner and the workloads may add to a directory's path. */
#define PATH_ROOM 64

const char *workdir_default_parent(void)
{
	const char *path = getenv("TMPDIR");

	return path && *path ? path : "/tmp";
}

/* Not mkdtemp(): the name must be on the undo list before the directory exists. */
int workdir_make(struct target *target, const char *parent, bool mount_point, struct error *err)
{
	char absolute[PATH_MAX];

	if (!realpath(parent, absolute))
		return error_errno(err, "%s", parent);
	if (random_path(target->dir, absolute, PATH_ROOM))
		return error_errno(err, "cannot name a directory in %.60s...", parent);
	target->undo =
		undo_add(mount_point ? UNDO_MOUNT_POINT : UNDO_REMOVE_TREE, target->dir, NULL, err);
	if (target->undo < 0)
		return -1;
	if (!mkdir(target->dir, S_IRWXU))
		return 0;
	undo_forget(&target->undo);
	return error_errno(err, "cannot create a directory in %s", absolute);
}

/*
 * In a namespace of our own, mounts end with the process. Where there can be none, as in a
 * chroot, the undo list still removes them.
 */
static void hide_mounts(void)
{
	static bool hidden;

	if (!hidden && !unshare(CLONE_NEWNS))
		mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL);
	hidden = true;
}

int workdir_make_mount_point(struct target *target, const struct target_request *request,
			     struct error *err)
{
	if (geteuid())
		return error_set(err, EPERM, "%s: mounting it needs root; use sudo, or --dir",
				 target->path);
	if (request->dry_run)
		return 0;
	if (!request->keep)
		hide_mounts();
	return workdir_make(target, workdir_default_parent(), true, err);
}

int workdir_unmount(struct target *target, struct error *err)
{
	if (!target->mounted)
		return 0;
	hurry_before_unmount(target);
	if (filesystem_unmount(target->dir, err))
		return -1;
	target->mounted = false;
	return 0;
}

/* A mistyped device name must not become a file that fills the memory behind /dev. */
bool workdir_is_among_devices(const char *dir, const struct stat *st)
{
	struct stat dev;

	return !stat("/dev", &dev) && dev.st_dev == st->st_dev &&
	       (!strcmp(dir, "/dev") || string_starts(dir, "/dev/")) &&
	       !string_starts(dir, "/dev/shm");
}

void workdir_examine(struct target *target, const char *path, const struct stat *st)
{
	struct statfs fs;

	target->devno = st->st_dev;
	target->sector_size = backing_sector_size(st->st_dev);
	target->backing = backing_of_path(path);
	target->hides_free_space = !statfs(path, &fs) && !fs.f_blocks;
	target->loses_flush = target->loses_fsync = traits_loses_fsync(path);
}

int workdir_flush(const struct target *target, struct error *err)
{
	int fd = open(target->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || file_close_after(fd, syncfs(fd)))
		return error_errno(err, "cannot flush %s", target->path);
	return 0;
}

int workdir_room(const struct target *target, struct room *room, struct error *err)
{
	struct statvfs st;

	if (statvfs(target->dir[0] ? target->dir : target->path, &st))
		return error_errno(err, "cannot find the free space of %s", target->path);
	/* A total of 0 means that the filesystem keeps no count. */
	room->bytes = st.f_blocks ? with_margin((uint64_t)st.f_bavail * st.f_frsize) : UINT64_MAX;
	room->inodes = st.f_files ? st.f_favail : UINT64_MAX;
	return 0;
}
