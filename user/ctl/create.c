// SPDX-License-Identifier: GPL-2.0
#include "ctl/create.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/image.h"
#include "ctl/journal.h"
#include "ctl/killable.h"
#include "ctl/module.h"
#include "ctl/subcommands.h"
#include "lib/array.h"
#include "lib/file.h"
#include "lib/filesystem.h"
#include "lib/settings.h"

#define RESCAN_TRIES 40
#define RESCAN_PAUSE_US 25000

/* The filesystem to make, or NULL. */
static const char *new_filesystem(const struct options *options)
{
	if (options->from)
		return NULL;
	return options->fs || !options->mount ? options->fs : CREATE_DEFAULT_FS;
}

int create_check(const struct options *options, const char *dashes, struct error *err)
{
	const char *ram_only =
		options->type.value == MDRAM_TYPE_RAM ? NULL : "applies to type ram alone";
	const char *no_data = options->type.value == MDRAM_TYPE_NULL
				      ? "does not apply to type null, which keeps no data"
				      : NULL;
	const char *no_mount = options->mount ? NULL : "needs --mount";
	const struct {
		bool applies;
		const char *option, *objection;
	} rules[] = {
		{ !options->size.given && !options->from, "size", "is needed, such as 2G" },
		{ options->reserve, "reserve", ram_only },
		{ options->compress, "compress", ram_only },
		{ options->limit.value, "limit", ram_only },
		{ options->node.given, "node", ram_only },
		{ options->cache.value, "cache", ram_only },
		{ options->from, "from", no_data },
		{ new_filesystem(options), "fs", no_data },
		{ options->from && options->fs && !options->mount, "fs",
		  "would overwrite the image; with an image it only names the type to mount" },
		{ options->mkfs_options && !new_filesystem(options), "mkfs-options",
		  "needs a filesystem to make" },
		{ options->mount_options, "mount-options", no_mount },
		{ options->keep, "keep", no_mount },
		{ options->mode.given, "mode", no_mount },
		{ options->uid.given, "uid", no_mount },
		{ options->gid.given, "gid", no_mount },
	};
	char label[MDRAM_LABEL_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (rules[i].applies && rules[i].objection)
			return error_set(err, EINVAL, "%s%s %s", dashes, rules[i].option,
					 rules[i].objection);
	}
	return options->label ? settings_copy_label(label, options->label, err) : 0;
}

/* Finds what would fail later, before memory and time are spent. */
static int check_surroundings(const struct options *options, struct error *err)
{
	const char *fs = new_filesystem(options);
	struct stat st;

	if (options->mount && stat(options->mount, &st))
		return error_errno(err, "cannot mount on %s", options->mount);
	if (options->mount && !S_ISDIR(st.st_mode))
		return error_set(err, ENOTDIR, "cannot mount on %s: not a directory",
				 options->mount);
	return fs ? filesystem_check(fs, options->mkfs_options, err) : 0;
}

/* An image's length, filled up to a whole sector. */
static uint64_t size_for_image(const struct options *options, uint64_t length)
{
	uint64_t sector = options->sector_size.value;

	if (!sector &&
	    (file_read_u64(&sector, CONTROL_MODULE_DIR "/parameters/sector_size") || !sector))
		sector = 512;
	return (length + sector - 1) / sector * sector;
}

static int create_scratch(const struct options *options, uint64_t size,
			  struct control_device *device, struct error *err)
{
	struct mdram_create request = {
		.size = size,
		.limit = options->limit.value,
		.type = options->type.value,
		.sector_size = options->sector_size.value,
		.node = options->node.value,
		.flags = MDRAM_CREATE_SCRATCH | (options->reserve ? MDRAM_CREATE_RESERVE : 0) |
			 (options->compress ? MDRAM_CREATE_COMPRESS : 0) |
			 (options->node.given ? MDRAM_CREATE_NODE : 0),
	};

	if (options->label && settings_copy_label(request.label, options->label, err))
		return -1;
	return control_create(&request, device, err);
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

static int create_from_image(const struct options *options, struct control_device *device,
			     struct error *err)
{
	uint64_t length, size = options->size.value;
	struct image_file image;
	int result;

	if (image_open(options->from, &image, &length, err))
		return -1;
	if (!size && !length)
		result = error_set(err, EINVAL,
				   "%s: empty, or a stream of unknown length; give a size",
				   image.name);
	else if (size && length > size)
		result = image_too_large(&image, size, err);
	else
		result = module_require(err);
	if (!size)
		size = size_for_image(options, length);
	if (!result)
		result = create_scratch(options, size, device, err) ||
			 load_image(&image, device, size, err);
	close(image.fd);
	return result ? -1 : 0;
}

static int set_ownership(const struct options *options, struct error *err)
{
	if ((options->uid.given || options->gid.given) &&
	    chown(options->mount, options->uid.given ? options->uid.value : (uid_t)-1,
		  options->gid.given ? options->gid.value : (gid_t)-1))
		return error_errno(err, "cannot change the owner of %s", options->mount);
	if (options->mode.given && chmod(options->mount, options->mode.value))
		return error_errno(err, "cannot change the mode of %s", options->mount);
	return 0;
}

/* @given->mount may be ".", which goes on naming the directory beneath the new mount. */
static int mount_device(const struct options *given, const struct control_device *device,
			struct error *err)
{
	const char *extra = given->mount_options ? given->mount_options : "";
	const char *fs = given->from ? given->fs : new_filesystem(given);
	struct options options = *given;
	char dir[PATH_MAX], *list;
	int result;

	options.mount = realpath(given->mount, dir);
	if (!options.mount || asprintf(&list, "%s%s%s", extra, *extra && given->readonly ? "," : "",
				       given->readonly ? "ro" : "") < 0)
		return error_errno(err, "cannot mount on %s", given->mount);
	result = filesystem_mount(device->path, dir, fs, list, err);
	free(list);
	if (!result && set_ownership(&options, err)) {
		filesystem_detach(dir, NULL);
		return -1;
	}
	return result;
}

/* The user's own arguments may ask for another journal, or for none. */
static int make_filesystem(const struct options *options, const struct control_device *device,
			   const char *fs, struct error *err)
{
	char sized[JOURNAL_OPTIONS_SIZE];

	return filesystem_make_with_environment(
		device->path, fs, options->mkfs_options ?: journal_options(device, fs, sized), err);
}

static int prepare(const struct options *options, struct control_device *device, struct error *err)
{
	const char *fs = new_filesystem(options);

	if (options->from ? create_from_image(options, device, err)
			  : module_require(err) ||
				    create_scratch(options, options->size.value, device, err))
		return -1;
	module_warn_of_limit(device);
	if (fs && make_filesystem(options, device, fs, err))
		return -1;
	if ((fs || options->mount) && !options->readonly)
		journal_back(device);
	/* Only now, so that no power cut can lose the image or the new filesystem. */
	if (options->cache.value &&
	    settings_write(device, "cache", settings_cache_words[options->cache.value], err))
		return -1;
	if (options->readonly && settings_write(device, "readonly", "1", err))
		return -1;
	if (options->mount && mount_device(options, device, err))
		return -1;
	return options->mount && !options->keep ? 0 : control_keep(device, err);
}

/* The device is scratch until it is complete. If it stays so, its mount is what holds it. */
int create_device(const struct options *options, struct control_device *device, struct error *err)
{
	int result;

	device->scratch_fd = -1;
	/* An empty disk waits for no other. */
	if ((options->from || new_filesystem(options)) && killable_enter(err))
		return -1;
	result = check_surroundings(options, err) ? -1 : prepare(options, device, err);
	if (!result)
		module_announce(device);
	control_release(device);
	return result;
}

int create_run(const struct options *options, struct error *err)
{
	struct control_device device;

	if (create_check(options, "--", err))
		return WRONG_USAGE;
	if (create_device(options, &device, err))
		return -1;
	puts(device.path);
	return 0;
}
