// SPDX-License-Identifier: GPL-2.0
/* A new directory of ours, in a filesystem that is not. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/system/walk.h"
#include "bench/target/workdir.h"

static int directory_open(struct target *target, const struct target_request *request,
			  struct error *err)
{
	const char *path = target->scratch ? workdir_default_parent() : request->path;
	struct stat st;

	target->size = target->sector_size = 0;
	if (!realpath(path, target->path) || stat(target->path, &st))
		return error_errno(err, "%s", path);
	if (!S_ISDIR(st.st_mode))
		return error_set(err, ENOTDIR, "%s: not a directory; see --device and --file",
				 path);
	if (workdir_is_among_devices(target->path, &st))
		return error_set(err, EINVAL, "%s: this is where devices are; see --device", path);
	workdir_examine(target, target->path, &st);
	target->loses_flush |= traits_loses_syncfs(target->path);
	if (!request->dry_run)
		return workdir_make(target, target->path, false, err);
	if (access(target->path, W_OK | X_OK))
		return error_errno(err, "cannot create a directory in %s", target->path);
	return 0;
}

static int directory_reset(struct target *target, const struct fs_spec *fs, struct error *err)
{
	(void)fs;
	return walk_empty(target->dir, err) ? -1 : workdir_flush(target, err);
}

static int directory_drop_caches(struct target *target, struct error *err)
{
	return walk_drop_pages(AT_FDCWD, target->dir, err);
}

const struct target_kind directory_kind = {
	.name = "directory",
	.stand_in_name = "a temporary directory",
	.cold_note = "In a directory, --cache=cold drops pages, but not names or inodes.",
	.open = directory_open,
	.reset = directory_reset,
	.flush = workdir_flush,
	.room = workdir_room,
	.drop_caches = directory_drop_caches,
};
