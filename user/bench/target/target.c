// SPDX-License-Identifier: GPL-2.0
#include "bench/target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <libmount.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "bench/system/quote.h"
#include "bench/system/undo.h"
#include "bench/system/walk.h"
#include "bench/target/kinds.h"
#include "lib/file.h"
#include "lib/filesystem.h"

const char *const target_kind_names[] = { "mdram", "loop", "device", "directory", "file" };

const char *target_name(const struct target *target)
{
	if (target->path[0])
		return target->path;
	return target->is_mdram ? "the scratch mdram device" : "the scratch loop device";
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

static int open_kind(struct target *target, const struct target_request *request, struct error *err)
{
	if (request->device)
		return device_open(target, request, err);
	if (request->file)
		return file_open(target, request, err);
	if (request->dir)
		return directory_open(target, request->dir, request->dry_run, err);
	target->scratch = true;
	if (scratch_open(target, request))
		return directory_open(target, directory_for_temporaries(), request->dry_run, err);
	return request->dry_run ? 0 : device_attach(target, err);
}

static int make_mount_point(struct target *target, const struct target_request *request,
			    struct error *err)
{
	if (geteuid())
		return error_set(err, EPERM, "%s: mounting it needs root; use sudo, or --dir",
				 target->path);
	if (request->dry_run)
		return 0;
	if (!request->keep)
		hide_mounts();
	return directory_make_own(target, directory_for_temporaries(), true, err);
}

int target_open(struct target *target, const struct target_request *request, struct error *err)
{
	*target = (struct target){ .fd = -1, .claim_fd = -1, .mdram.scratch_fd = -1 };
	if (open_kind(target, request, err))
		return -1;
	if (!target_is_device(target))
		return 0;
	if (request->needs_filesystem && make_mount_point(target, request, err))
		return -1;
	return request->dry_run ? 0 : hurry_begin(target, request, err);
}

static int unmount(struct target *target, struct error *err)
{
	if (!target->mounted)
		return 0;
	hurry_before_unmount(target);
	if (filesystem_unmount(target->dir, err))
		return -1;
	target->mounted = false;
	return 0;
}

int target_close(struct target *target, struct error *err)
{
	int result = unmount(target, err);

	if (undo_now(&target->undo, result ? NULL : err))
		result = -1;
	device_unclaim(target);
	if (target->fd >= 0)
		close(target->fd);
	target->fd = -1;
	if (hurry_end(target, result ? NULL : err))
		result = -1;
	control_release(&target->mdram);
	return result;
}

static int mount_filesystem(struct target *target, struct error *err)
{
	if (filesystem_mount(target->path, target->dir, target->fs.type, target->fs.mount_options,
			     err))
		return -1;
	target->mounted = true;
	/* An archive may hold directories that anyone can write, and so plant links in. */
	chmod(target->dir, S_IRWXU);
	return 0;
}

static int reset_device(struct target *target, const struct fs_spec *fs, struct error *err)
{
	if (unmount(target, err) || device_claim(target, err) || device_empty(target, err))
		return -1;
	if (!fs)
		return 0;
	device_unclaim(target);
	target->fs = *fs;
	if (filesystem_make(target->path, fs->type, fs->mkfs_options, err) || stop_check(err))
		return -1;
	return mount_filesystem(target, err);
}

int target_reset(struct target *target, const struct fs_spec *fs, struct error *err)
{
	if (target->read_only)
		return 0;
	if (target_is_device(target))
		return reset_device(target, fs, err);
	if (target->kind == TARGET_FILE) {
		/* A file that was there before keeps its length and its blocks. */
		if (target->undo && ftruncate(target->fd, 0))
			return error_errno(err, "cannot empty %s", target->path);
	} else if (walk_empty(target->dir, err)) {
		return -1;
	}
	return target_flush(target, err);
}

int target_let_go(struct target *target, struct error *err)
{
	int result = target_reset(target, NULL, err);

	device_unclaim(target);
	return result;
}

int target_flush(const struct target *target, struct error *err)
{
	int status, fd;

	if (target->read_only)
		return 0;
	if (target_has_filesystem(target)) {
		fd = open(target->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		status = fd < 0 ? -1 : file_close_after(fd, syncfs(fd));
	} else {
		status = fsync(target->fd);
	}
	return status ? error_errno(err, "cannot flush %s", target->path) : 0;
}

int target_drop_caches(struct target *target, struct error *err)
{
	bool remount = target->mounted;

	if (target_flush(target, err))
		return -1;
	if (target->kind == TARGET_DIRECTORY)
		return walk_drop_pages(AT_FDCWD, target->dir, err);
	if (unmount(target, err))
		return -1;
	posix_fadvise(target->fd, 0, 0, POSIX_FADV_DONTNEED);
	return remount ? mount_filesystem(target, err) : 0;
}

int target_room(const struct target *target, uint64_t promised, struct room *room,
		struct error *err)
{
	struct statvfs st;

	*room = (struct room){ target->size, UINT64_MAX };
	if (target->read_only)
		return 0;
	if (target_has_filesystem(target) || target->kind == TARGET_FILE) {
		if (statvfs(target->dir[0] ? target->dir : target->path, &st))
			return error_errno(err, "cannot find the free space of %s", target->path);
		/* A total of 0 means that the filesystem keeps no count. */
		if (st.f_blocks)
			room->bytes = with_margin((uint64_t)st.f_bavail * st.f_frsize) +
				      (target->kind == TARGET_FILE ? target->size : 0);
		else
			room->bytes = UINT64_MAX;
		if (st.f_files && target->kind != TARGET_FILE)
			room->inodes = st.f_favail;
	}
	if (target->backing) {
		uint64_t memory = backing_room(target, promised);

		room->bytes = MIN(room->bytes, memory);
	}
	return 0;
}

char *target_keep(struct target *target)
{
	const char *path = target->kind == TARGET_FILE ? target->path : target->dir;
	char *word = quote_words((const char *const[]){ path, NULL }), *command = NULL;

	/* What is kept must not be shut down. */
	stop_remove_helper(&target->hurry.helper);
	/* A scratch device lasts as long as its mount does. */
	if (target->mounted)
		string_set(&command, "umount %s && rmdir %s", word, word);
	else if (target->kind == TARGET_FILE)
		string_set(&command, "rm %s", word);
	else if (geteuid())
		string_set(&command, "chmod -R u+rwX %s && rm -rf %s", word, word);
	else
		string_set(&command, "rm -rf %s", word);
	free(word);
	undo_forget(&target->undo);
	target->mounted = false;
	return command;
}

void target_filesystem_type(const struct target *target, char *type, size_t size)
{
	struct libmnt_table *table = mnt_new_table_from_file("/proc/self/mountinfo");
	struct libmnt_fs *fs =
		table ? mnt_table_find_mountpoint(table, target->path, MNT_ITER_BACKWARD) : NULL;
	const char *name = fs ? mnt_fs_get_fstype(fs) : NULL;

	snprintf(type, size, "%s", name ? name : "");
	mnt_unref_table(table);
}
