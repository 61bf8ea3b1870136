// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/resize.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/ops/module.h"
#include "lib/base/command.h"
#include "lib/base/units.h"
#include "lib/block/blockdev.h"
#include "lib/block/filesystem.h"

int resize_check_filesystem(const struct control_device *device, const struct mountpoint *mount,
			    struct error *err)
{
	const struct fs_kind *kind = fs_kind_of(mount->fstype);
	char path[PATH_MAX];

	if (mountpoint_node_device(device->path) != mount->devno)
		return error_set(err, EOPNOTSUPP, "%s is on a partition, which must grow first",
				 mount->dir);
	if (!kind->grow)
		return error_set(err, EOPNOTSUPP, "the %s on %s cannot grow while it is mounted",
				 mount->fstype, mount->dir);
	if (mount->readonly)
		return error_set(err, EROFS, "%s is mounted read-only", mount->dir);
	if (kind->grower && command_find(kind->grower, path, NULL))
		return error_set(err, ENOENT, "%s needs %s to grow; install %s", mount->dir,
				 kind->grower, filesystem_package(mount->fstype));
	return kind->check_growth ? kind->check_growth(mount, err) : 0;
}

int resize_filesystem(const struct control_device *device, const struct mountpoint *mount,
		      struct error *err)
{
	/* While this is open, the filesystem stays mounted and the device keeps its name. */
	int pin = open(mount->dir, O_RDONLY | O_CLOEXEC), result;
	struct control_device holder;

	if (pin < 0 || control_find(mount->dir, &holder, NULL) || holder.id != device->id)
		result = error_set(err, ENODEV, "%s has been unmounted", mount->dir);
	else
		result = fs_kind_of(mount->fstype)->grow(device->path, mount, err);
	if (pin >= 0)
		close(pin);
	if (result)
		error_format_prefix(err, "%s has its new size, but its filesystem has not grown",
				    device->path);
	return result;
}

static int check_shrinking(const struct control_device *device, const struct blockdev *disk,
			   uint64_t from, uint64_t to, bool force, struct error *err)
{
	/* The driver finds the users that cannot be seen from here. */
	if (disk->use_count) {
		blockdev_describe(disk, &disk->uses[0], err);
		error_format_prefix(err, "%s: cannot shrink from %s to %s while it is in use",
				    device->path, size_format(from).text, size_format(to).text);
		return error_hint(err, "%s", control_how_to_release(device));
	}
	if (!force)
		return error_set(err, EINVAL,
				 "%s: shrinking from %s to %s loses the data beyond; add --force",
				 device->path, size_format(from).text, size_format(to).text);
	return 0;
}

/* A mount of @disk that no other covers, and a writable one if there is any. */
static bool find_any_mount(const struct blockdev *disk, struct mountpoint *found)
{
	bool any = false;

	for (size_t i = 0; i < disk->use_count && (!any || found->readonly); i++) {
		const struct blockdev_use *use = &disk->uses[i];
		struct mountpoint mount;

		if (use->kind == BLOCKDEV_MOUNTED && !mountpoint_find(use->where, &mount) &&
		    mount.devno == disk->parts[use->part].devno && (!any || !mount.readonly)) {
			*found = mount;
			any = true;
		}
	}
	return any;
}

static bool is_named_by_mount(const char *name, const struct control_device *device,
			      struct mountpoint *mount)
{
	struct control_device holder;

	return !control_find_mount(name, mount, &holder, NULL) && holder.id == device->id;
}

static size_t count_mounts(const struct blockdev *disk)
{
	size_t count = 0;

	for (size_t i = 0; i < disk->use_count; i++)
		count += disk->uses[i].kind == BLOCKDEV_MOUNTED;
	return count;
}

/* Where the filesystem cannot follow, the device still grows: the user may have other plans for it. */
static int grow_or_warn(const struct control_device *device, const struct mountpoint *mount,
			struct strings *warnings, struct error *err)
{
	struct error obstacle;

	if (!resize_check_filesystem(device, mount, &obstacle))
		return resize_filesystem(device, mount, err);
	strings_add(warnings, "%s has its new size, but its filesystem has not grown: %s",
		    device->path, obstacle.message);
	return 0;
}

static int resize(const struct resize_request *request, const struct control_device *device,
		  const struct blockdev *disk, struct strings *warnings, struct error *err)
{
	struct mountpoint mount;
	uint64_t old_size, size;
	bool named, mounted;

	if (control_read_u64(device, "size_bytes", &old_size))
		return error_errno(err, "%s: cannot read its size", device->path);
	size = control_round_size(device, request->size + (request->is_relative ? old_size : 0));
	named = is_named_by_mount(request->dir, device, &mount);
	mounted = named || find_any_mount(disk, &mount);
	if (owner_is_given(&request->owner) && !named && (!mounted || count_mounts(disk) > 1))
		return error_set(
			err, EINVAL, "%s is %s", device->path,
			mounted ? "mounted in several places; name the mount point that --mode, --uid and --gid are for"
				: "not mounted, so --mode, --uid and --gid do not apply");
	if (size < old_size && check_shrinking(device, disk, old_size, size, request->force, err))
		return -1;
	if (control_resize(device, size, request->force, err))
		return -1;
	if (size > old_size)
		module_warn_of_limit(device, warnings);
	if (!mounted)
		return 0;
	if (!request->device_only && grow_or_warn(device, &mount, warnings, err))
		return -1;
	return owner_apply(&request->owner, &mount, err);
}

int resize_device(const struct control_device *device, const struct resize_request *request,
		  struct strings *warnings, struct error *err)
{
	struct blockdev disk;
	int result;

	if (blockdev_inspect(device->path, &disk, err))
		return -1;
	result = resize(request, device, &disk, warnings, err);
	blockdev_release(&disk);
	return result;
}
