// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/ops/clone.h"
#include "ctl/ops/create.h"
#include "ctl/ops/freeze.h"
#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"
#include "lib/block/blockdev.h"
#include "lib/block/filesystem.h"
#include "lib/block/signature.h"

/* In memory that is shared with the sandbox's keeper. */
static struct control_device *last_mounted;

int disk_sync(const char *dir, struct error *err)
{
	int fd = open(dir, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || file_close_after(fd, syncfs(fd)))
		return error_errno(err, "cannot sync %s", dir);
	return 0;
}

/* It freezes nothing: the death of the sandbox would leave nobody to thaw it. */
static int sync_source(const struct control_device *source, struct error *err)
{
	struct blockdev device;
	int result = 0;

	if (blockdev_inspect(source->path, &device, err))
		return -1;
	for (size_t i = 0; !result && i < device.use_count; i++) {
		if (device.uses[i].kind == BLOCKDEV_MOUNTED)
			result = disk_sync(device.uses[i].where, err);
	}
	if (!result)
		result = blockdev_flush(&device, err);
	blockdev_release(&device);
	return result;
}

static int detect_type(const struct control_device *disk, const char *name, char **type,
		       struct error *err)
{
	struct signature found;

	if (signature_read(disk->path, name, &found, err))
		return error_hint(err, "make one on the whole device");
	string_set(type, "%s", found.type);
	return 0;
}

static int make_from(const char *name, struct control_device *disk, char **type, struct error *err)
{
	struct control_device source;

	if (clone_find_source(name, &source, err))
		return -1;
	if (source.id) {
		name = source.path;
		if (sync_source(&source, err) || disk_copy(&source, disk, err))
			return -1;
	} else if (create_scratch(&(struct create_request){ .image = name }, disk, err)) {
		return -1;
	}
	return *type ? 0 : detect_type(disk, name, type, err);
}

/* The filesystem has the settings of a real disk, and not those that suit a RAM disk. */
static int make_new(const struct crashtest_request *request, struct control_device *disk,
		    const char *type, struct error *err)
{
	const struct create_request empty = {
		.size = request->size,
		.sector_size = request->sector_size,
		.fs = type,
	};

	if (create_scratch(&empty, disk, err))
		return -1;
	return filesystem_make_with_environment(disk->path, type, request->mkfs_options, err);
}

int disk_make(const struct crashtest_request *request, struct control_device *disk,
	      struct disk_mounting *mounting, struct error *err)
{
	const char *given = request->mount_options ?: "", *for_copy;

	if (request->fs || !request->from)
		string_set(&mounting->type, "%s", request->fs ?: CREATE_DEFAULT_FS);
	if (request->from ? make_from(request->from, disk, &mounting->type, err)
			  : make_new(request, disk, mounting->type, err))
		return -1;
	for_copy = fs_kind_of(mounting->type)->copy_option ?: "";
	string_set(&mounting->options, "%s%s%s", for_copy, *for_copy && *given ? "," : "", given);
	return 0;
}

int disk_copy(const struct control_device *disk, struct control_device *copy, struct error *err)
{
	struct mdram_clone request = { .flags = MDRAM_CREATE_SCRATCH | MDRAM_CLONE_SPARSE };

	if (control_clone(disk, &request, copy, err))
		return -1;
	if (!control_check_node(copy, err))
		return 0;
	control_release(copy);
	return -1;
}

int disk_open(const struct control_device *disk, struct error *err)
{
	int fd = open(disk->path, O_RDONLY | O_DIRECT | O_CLOEXEC);

	return fd < 0 ? error_errno(err, "%s", disk->path) : fd;
}

char *disk_path(char *relative)
{
	string_set(&relative, DISK_DIR "/%s", relative);
	return relative;
}

int disk_mount(const struct control_device *disk, const struct disk_mounting *mounting,
	       struct error *err)
{
	if ((mkdir(DISK_DIR, 0755) && errno != EEXIST) || setenv("MDRAM_DEVICE", disk->path, true))
		return error_errno(err, "cannot prepare " DISK_DIR);
	*last_mounted = *disk;
	return filesystem_mount(disk->path, DISK_DIR, mounting->type, mounting->options, err);
}

void disk_unblock(const struct control_device *disk)
{
	if (disk->id)
		freeze_unblock(disk, DISK_DIR);
}

static void unblock(const void *disk)
{
	disk_unblock(disk);
}

int disk_enter_sandbox(struct error *err)
{
	last_mounted = alloc_shared(sizeof(*last_mounted));
	return sandbox_enter(unblock, last_mounted, err);
}

void disk_sweep(const struct control_device *disk)
{
	disk_unblock(disk);
	sandbox_sweep();
}

/* The user's programs may have unmounted it already, or mounted more on top. */
void disk_abandon(struct control_device *disk)
{
	control_release(disk);
	while (!umount2(DISK_DIR, MNT_DETACH))
		;
}

int disk_check_memory(const struct control_device *disk, struct error *err)
{
	uint64_t failed;

	if (control_read_u64(disk, "failed_allocations", &failed) || !failed)
		return 0;
	return error_set(
		err, ENOSPC,
		"the disk and its recording have met the limit on memory, so the test proves nothing; write less, or raise the module's max_memory");
}

void disk_destroy(struct control_device *disk)
{
	control_dismiss(disk, NULL);
	*disk = DISK_NONE;
}
