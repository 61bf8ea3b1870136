// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/create.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/ops/format.h"
#include "ctl/ops/image.h"
#include "ctl/ops/module.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"
#include "lib/mdram/settings.h"

#define RESCAN_TRIES 40
#define RESCAN_PAUSE_US 25000

const char *create_filesystem(const struct create_request *request)
{
	if (request->image)
		return NULL;
	return request->fs || !request->mount.dir ? request->fs : CREATE_DEFAULT_FS;
}

uint64_t create_share_of_ram(uint64_t percent)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) * percent / 100 / MIB *
	       MIB;
}

/* In whole sectors: the size that was asked for, or else @otherwise. */
static uint64_t choose_size(const struct create_request *request, uint64_t otherwise)
{
	uint64_t sector = request->sector_size.value;

	if (!sector &&
	    (file_read_u64(&sector, CONTROL_MODULE_DIR "/parameters/sector_size") || !sector))
		sector = 512;
	return roundup(request->size.value ?: otherwise, sector);
}

static int create_empty(const struct create_request *request, uint64_t default_size,
			struct control_device *device, uint64_t *size, struct error *err)
{
	struct mdram_create call = {
		.limit = request->limit.value,
		.type = request->type.value,
		.sector_size = request->sector_size.value,
		.node = request->node.value,
		.flags = MDRAM_CREATE_SCRATCH | (request->reserve ? MDRAM_CREATE_RESERVE : 0) |
			 (request->compress ? MDRAM_CREATE_COMPRESS : 0) |
			 (request->node.given ? MDRAM_CREATE_NODE : 0),
	};
	struct control_device holder;

	if (module_require(err) ||
	    (request->label && settings_copy_label(call.label, request->label, err)))
		return -1;
	call.size = *size = choose_size(request, default_size);
	if (!control_create(&call, device, err))
		return request->image || create_filesystem(request)
			       ? control_check_node(device, err)
			       : 0;
	if (err->code == EEXIST && !control_find(call.label, &holder, NULL))
		error_format_hint(err, "%s is called '%s': mount that, or destroy it", holder.path,
				  call.label);
	return -1;
}

static int rescan_partitions(int fd)
{
	/* udev may be looking at the device, or scanning it too. */
	for (int tries = 1; ioctl(fd, BLKRRPART, 0); tries++) {
		/* A parser has looked for a table beyond the end of a tiny device. */
		if (errno == EIO)
			return 0;
		if (errno != EBUSY || tries == RESCAN_TRIES)
			return -1;
		usleep(RESCAN_PAUSE_US);
	}
	return 0;
}

static int load_image(const struct image_file *image, const struct control_device *device,
		      uint64_t size, struct error *err)
{
	/* Direct writes meet a memory limit at once, and leave no second copy in the page cache. */
	struct image_file disk = { open(device->path, O_RDWR | O_DIRECT | O_CLOEXEC), device->path,
				   device };
	int result;

	if (disk.fd < 0)
		return error_errno(err, "%s", device->path);
	result = image_copy(image, &disk, size, err);
	if (result && err->code == ENOSPC)
		error_format(
			err, ENOSPC,
			"%s: its data exceeds the memory that the device may use; raise the limit or max_memory",
			image->name);
	/* Whoever probed the empty device has left zeros in its cache. */
	if (!result && (ioctl(disk.fd, BLKFLSBUF, 0) || rescan_partitions(disk.fd)))
		result = error_errno(err, "%s: cannot read the partition table", device->path);
	close(disk.fd);
	return result;
}

static int create_from_image(const struct create_request *request, struct control_device *device,
			     struct error *err)
{
	uint64_t length, size = request->size.value;
	struct image_file image;
	int result;

	if (image_open(request->image, &image, &length, err))
		return -1;
	if (!size && !length)
		result = error_set(err, EINVAL,
				   "%s: empty, or a stream of unknown length; give a size",
				   image.name);
	else if (size && length > choose_size(request, 0))
		result = image_too_large(&image, size, err);
	else
		result = create_empty(request, length, device, &size, err)
				 ?: load_image(&image, device, size, err);
	close(image.fd);
	return result;
}

int create_scratch(const struct create_request *request, struct control_device *device,
		   struct error *err)
{
	uint64_t size;

	device->scratch_fd = -1;
	if (request->image)
		return create_from_image(request, device, err);
	return create_empty(request, MIN(create_share_of_ram(50), MDRAM_MAX_SIZE), device, &size,
			    err);
}

static int complete(const struct create_request *request, struct control_device *device,
		    struct strings *warnings, struct error *err)
{
	const struct mount_request *mount = &request->mount;
	const struct fs_new fs = {
		.type = create_filesystem(request),
		.files = request->files,
		.tuning =
			mount_tuning(mount, create_filesystem(request), request->cache.value).mkfs,
		.mkfs_options = request->mkfs_options,
		.mount_options = mount->options,
	};
	const struct mount_origin image = {
		.name = string_equal(request->image, "-") ? "standard input" : request->image,
		.type = request->fs,
		.is_image = true,
	};

	module_warn_of_limit(device, warnings);
	if (fs.type && format_device(device, fs, warnings, err))
		return -1;
	if ((fs.type || mount->dir) && !mount->readonly)
		format_back_journal(device, warnings);
	/* Only now, so that no power cut can lose the image or the new filesystem. */
	if (request->cache.value &&
	    settings_write(device, "cache", settings_cache_words[request->cache.value], err))
		return -1;
	if (mount->dir)
		return fs.type ? mount_new(mount, device, fs.type, warnings, err)
			       : mount_copy(mount, device, &image, warnings, err);
	if (mount->readonly && settings_write(device, "readonly", "1", err))
		return -1;
	return control_keep(device, err);
}

/* The device is scratch until it is complete. If it stays so, its mount is what holds it. */
int create_device(const struct create_request *request, struct control_device *device,
		  struct strings *warnings, struct error *err)
{
	const char *fs = create_filesystem(request);
	int result;

	/* These find what would fail later, before memory and time are spent. */
	if (mount_check_directory(&request->mount, err) ||
	    (fs && filesystem_check(fs, request->mkfs_options, err)))
		return -1;
	result = create_scratch(request, device, err) ?: complete(request, device, warnings, err);
	if (!result)
		module_announce(device, warnings);
	control_release(device);
	return result;
}
