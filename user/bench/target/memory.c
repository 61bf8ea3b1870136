// SPDX-License-Identifier: GPL-2.0
/* A tmpfs or ramfs of ours. It has no device, and is mounted afresh for each sample. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/target/block.h"
#include "bench/target/workdir.h"
#include "lib/block/filesystem.h"

static int memory_open(struct target *target, const struct target_request *request,
		       struct error *err)
{
	target->size = request->scratch_bytes;
	target->backing = BACKING_MEMORY;
	error_format(&target->fallback, ENODEV, "a filesystem in memory has no device");
	if (geteuid())
		return error_set(err, EPERM,
				 "mounting a tmpfs needs root; use sudo, or --dir=/dev/shm");
	if (workdir_make_mount_point(target, request, err))
		return -1;
	snprintf(target->path, sizeof(target->path), "%s", target->dir);
	return 0;
}

/* The user's options come last, and so win. */
static int memory_reset(struct target *target, const struct fs_spec *fs, struct error *err)
{
	char *options = NULL;
	int result;

	if (workdir_unmount(target, err))
		return -1;
	if (!fs)
		return 0;
	string_set(&options, "mode=700,size=%" PRIu64 "%s%s", target->size,
		   fs->mount_options ? "," : "", fs->mount_options ?: "");
	result = filesystem_mount(fs->type, target->dir, fs->type, options, err);
	target->mounted = !result;
	free(options);
	return result;
}

const struct target_kind memory_kind = {
	.name = "memory",
	.is_filesystem = true,
	.unmade_name = "the scratch filesystem in memory",
	.cold_note = "A filesystem in memory is its own cache, so --cache=cold drops nothing.",
	.open = memory_open,
	.reset = memory_reset,
	.flush = workdir_flush,
	.room = block_room,
};
