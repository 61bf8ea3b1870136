// SPDX-License-Identifier: GPL-2.0
#include "lib/mdram/control.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/file.h"
#include "lib/base/strings.h"
#include "lib/base/units.h"
#include "lib/block/blockdev.h"
#include "lib/block/mountpoint.h"

#define NAME_PREFIX "mdram"
#define LABELS_DIR CONTROL_MODULE_DIR "/" MDRAM_LABELS_NAME
#define NEEDS_ROOT "only root may change mdram devices; use sudo"
#define BUSY_TRIES 40
#define BUSY_PAUSE_US 25000
#define GONE_TRIES 10000
#define GONE_PAUSE_US 1000

static int read_id(unsigned int number, uint64_t *id)
{
	return file_read_u64(id, "/sys/block/" NAME_PREFIX "%u/diskseq", number);
}

static struct control_device numbered(unsigned int number, uint64_t id, int scratch_fd)
{
	struct control_device device = { .number = number, .id = id, .scratch_fd = scratch_fd };

	snprintf(device.path, sizeof(device.path), "/dev/" NAME_PREFIX "%u", number);
	return device;
}

/* Whichever device has @number now. */
static bool find_numbered(unsigned int number, struct control_device *device)
{
	*device = numbered(number, 0, -1);
	return !read_id(number, &device->id);
}

int control_check_present(const struct control_device *device, struct error *err)
{
	uint64_t id;

	if (!device->id || (!read_id(device->number, &id) && id == device->id))
		return 0;
	errno = ENODEV;
	return error_set(err, ENODEV, "%s was destroyed", device->path);
}

int control_read_devno(const struct control_device *device, dev_t *devno)
{
	if (file_read_devno(devno, CONTROL_SYSFS_DIR "/../dev", device->number))
		return -1;
	return control_check_present(device, NULL);
}

int control_check_node(const struct control_device *device, struct error *err)
{
	struct stat st;
	dev_t devno;

	if (control_read_devno(device, &devno))
		return control_read_failed(device, "its device number", err);
	if (!stat(device->path, &st) && S_ISBLK(st.st_mode) && st.st_rdev == devno)
		return 0;
	return error_set(
		err, ENOENT,
		"%s: this /dev is private, as in a container, and has no node for the device; mount devtmpfs on /dev",
		device->path);
}

static int open_control(struct error *err)
{
	int fd = open(CONTROL_PATH, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EACCES || errno == EPERM)
		return error_set(err, EPERM, NEEDS_ROOT);
	if (errno != ENOENT && errno != ENODEV)
		return error_errno(err, CONTROL_PATH);
	if (access(CONTROL_MODULE_DIR, F_OK))
		return error_set(err, ENOENT, "the mdram module is not loaded");
	return error_set(err, ENOENT,
			 CONTROL_PATH " is missing though the module is loaded; "
				      "mount devtmpfs on /dev");
}

int control_check(struct error *err)
{
	int fd = open_control(err);

	if (fd < 0)
		return -1;
	close(fd);
	return 0;
}

/* @request is any of the driver's structs, which all start with the reason. */
static int call(unsigned long command, void *request, struct error *err)
{
	int fd = open_control(err), code;
	char *reason = request;

	if (fd < 0)
		return -1;
	memset(reason, 0, MDRAM_REASON_SIZE);
	code = ioctl(fd, command, request) < 0 ? errno : 0;
	close(fd);
	if (!code)
		return 0;
	if (*reason)
		return error_set(err, code, "%.*s", MDRAM_REASON_SIZE, reason);
	if (code == EPERM)
		return error_set(err, code, NEEDS_ROOT);
	if (code == ENOTTY || code == E2BIG)
		return error_set(err, code, CONTROL_OLD_MODULE);
	return error_set(err, code, "%s", strerror(code));
}

/* Never opens the device, which could wait for its I/O. */
static bool find_lasting_use(const struct control_device *device, struct error *use)
{
	struct blockdev disk;
	bool found;

	if (blockdev_inspect(device->path, &disk, NULL))
		return false;
	found = disk.use_count && !control_check_present(device, NULL);
	if (found)
		blockdev_describe(&disk, &disk.uses[0], use);
	blockdev_release(&disk);
	return found;
}

/* Calls, and puts the path of @device before any message. */
static int change(const struct control_device *device, unsigned long command, void *request,
		  struct error *err)
{
	return call(command, request, err) ? error_prefix(err, "%s", device->path) : 0;
}

const char *control_how_to_release(const struct control_device *device)
{
	if (!control_shows(device, "keep", "0"))
		return "unmount or release it first";
	return "unmounting or releasing it destroys it, unless you first set keep=yes";
}

/* For calls that need @device unused. A lasting user that can be seen is named at once. */
static int change_when_unused(const struct control_device *device, unsigned long command,
			      void *request, struct error *err)
{
	struct error failure, use;

	for (int tries = 1; change(device, command, request, &failure); tries++) {
		if (failure.code == EBUSY && find_lasting_use(device, &use))
			return error_set(err, EBUSY, "%s: in use: %s; %s", device->path,
					 use.message, control_how_to_release(device));
		if (failure.code != EBUSY || tries == BUSY_TRIES)
			return error_set(err, failure.code, "%s", failure.message);
		usleep(BUSY_PAUSE_US);
	}
	return 0;
}

int control_create(struct mdram_create *request, struct control_device *device, struct error *err)
{
	request->id = 0;
	if (call(MDRAM_IOC_CREATE, request, err))
		return error_prefix(err, "cannot create a device");
	*device = numbered(request->number, request->id, request->fd);
	return 0;
}

int control_clone(const struct control_device *source, struct mdram_clone *request,
		  struct control_device *device, struct error *err)
{
	request->source = source->number;
	request->source_id = source->id;
	request->id = 0;
	if (change(source, MDRAM_IOC_CLONE, request, err))
		return err ? error_set(err, err->code, "cannot clone %s", err->message) : -1;
	*device = numbered(request->number, request->id, request->fd);
	return 0;
}

void control_release(struct control_device *device)
{
	if (device->scratch_fd >= 0)
		close(device->scratch_fd);
	device->scratch_fd = -1;
}

/* The kernel may release the last files on it a moment after their processes have gone. */
int control_dismiss(struct control_device *device, struct error *err)
{
	control_release(device);
	for (int tries = 0; tries < GONE_TRIES; tries++) {
		if (!device->id || control_check_present(device, NULL) ||
		    control_shows(device, "keep", "1"))
			return 0;
		usleep(GONE_PAUSE_US);
	}
	return error_set(
		err, EBUSY,
		"%s remains until its last user lets go; look for a loop device with losetup",
		device->path);
}

int control_keep(struct control_device *device, struct error *err)
{
	if (ioctl(device->scratch_fd, MDRAM_IOC_KEEP, 0))
		return error_errno(err, "cannot keep %s", device->path);
	control_release(device);
	return 0;
}

int control_destroy(const struct control_device *device, struct error *err)
{
	struct mdram_destroy request = { .number = device->number, .id = device->id };

	return change_when_unused(device, MDRAM_IOC_DESTROY, &request, err);
}

int control_rollback(const struct control_device *device, const struct control_device *source,
		     struct error *err)
{
	struct mdram_rollback request = {
		.number = device->number,
		.id = device->id,
		.source = source->number,
		.source_id = source->id,
	};

	return change_when_unused(device, MDRAM_IOC_ROLLBACK, &request, err);
}

int control_resize(const struct control_device *device, uint64_t size, bool shrink,
		   struct error *err)
{
	struct mdram_resize request = {
		.number = device->number,
		.id = device->id,
		.flags = shrink ? MDRAM_RESIZE_SHRINK : 0,
		.size = size,
	};

	return change(device, MDRAM_IOC_RESIZE, &request, err);
}

uint64_t control_round_size(const struct control_device *device, uint64_t size)
{
	uint64_t sector;

	return control_read_u64(device, "sector_size", &sector) || !sector ? size
									   : roundup(size, sector);
}

int control_seek_data(const struct control_device *device, uint64_t *offset, uint64_t *end,
		      struct error *err)
{
	struct mdram_seek request = { .number = device->number,
				      .id = device->id,
				      .offset = *offset };

	if (change(device, MDRAM_IOC_SEEK, &request, err))
		return -1;
	*offset = request.offset;
	*end = request.end;
	return 0;
}

int control_set(const struct control_device *device, struct mdram_set *request, struct error *err)
{
	request->number = device->number;
	request->id = device->id;
	return change(device, MDRAM_IOC_SET, request, err);
}

int control_fault(const struct control_device *device, struct mdram_fault *request,
		  struct error *err)
{
	request->number = device->number;
	request->id = device->id;
	return change(device, MDRAM_IOC_FAULT, request, err);
}

int control_record(const struct control_device *device, struct mdram_record *request,
		   struct error *err)
{
	request->number = device->number;
	request->id = device->id;
	return change(device, MDRAM_IOC_RECORD, request, err);
}

int control_replay(const struct control_device *device, struct mdram_replay *request,
		   struct error *err)
{
	request->number = device->number;
	request->id = device->id;
	return change(device, MDRAM_IOC_REPLAY, request, err);
}

int control_replay_parts(const struct control_device *device, struct mdram_replay_parts *request,
			 struct error *err)
{
	request->number = device->number;
	request->id = device->id;
	return change(device, MDRAM_IOC_REPLAY_PARTS, request, err);
}

int control_progress(int recording, uint32_t flags, uint64_t *events, struct error *err)
{
	struct mdram_progress request = { .recording = recording, .flags = flags };
	int result = call(MDRAM_IOC_PROGRESS, &request, err);

	*events = request.events;
	return result;
}

int control_read(const struct control_device *device, const char *name, char *buffer, size_t size)
{
	if (file_read(buffer, size, CONTROL_SYSFS_DIR "/%s", device->number, name))
		return -1;
	return control_check_present(device, NULL);
}

int control_read_u64(const struct control_device *device, const char *name, uint64_t *value)
{
	if (file_read_u64(value, CONTROL_SYSFS_DIR "/%s", device->number, name))
		return -1;
	return control_check_present(device, NULL);
}

bool control_shows(const struct control_device *device, const char *name, const char *text)
{
	char found[MDRAM_LABEL_SIZE];

	return !control_read(device, name, found, sizeof(found)) && !strcmp(found, text);
}

int control_read_failed(const struct control_device *device, const char *name, struct error *err)
{
	error_format_errno(err, "%s: cannot read %s", device->path, name);
	if (!control_check_present(device, err) && err && err->code == ENOENT)
		error_format_hint(err, "the loaded module may be older than this program");
	return -1;
}

bool control_find_number(const char *name, struct control_device *device)
{
	uint64_t number;

	if (string_starts(name, NAME_PREFIX))
		name += strlen(NAME_PREFIX);
	if (count_parse(name, 0, UINT_MAX, &number, NULL))
		return false;
	return find_numbered(number, device);
}

struct control_device *control_list(size_t *count)
{
	struct dirent **disks = NULL;
	int disk_count = scandir("/sys/block", &disks, NULL, versionsort);
	struct control_device *devices = alloc_zeroed(MAX(disk_count, 1), sizeof(*devices));

	*count = 0;
	for (int i = 0; i < disk_count; i++) {
		if (string_starts(disks[i]->d_name, NAME_PREFIX))
			*count += control_find_number(disks[i]->d_name, devices + *count);
		free(disks[i]);
	}
	free(disks);
	return devices;
}

bool control_search(bool (*fits)(const struct control_device *device, const void *wanted),
		    const void *wanted, struct control_device *device)
{
	size_t count;
	struct control_device *devices = control_list(&count);
	bool found = false;

	while (count-- && !found) {
		*device = devices[count];
		found = fits(device, wanted);
	}
	free(devices);
	return found;
}

/* @up is "" for the device @devno itself, or "/.." for the disk that it is a partition of. */
static bool find_by_devno(dev_t devno, const char *up, struct control_device *device)
{
	char link[64], dir[PATH_MAX];

	snprintf(link, sizeof(link), "/sys/dev/block/%u:%u%s", major(devno), minor(devno), up);
	return realpath(link, dir) && string_starts(basename(dir), NAME_PREFIX) &&
	       control_find_number(basename(dir), device);
}

bool control_identify(dev_t devno, struct control_device *device)
{
	return find_by_devno(devno, "", device) || find_by_devno(devno, "/..", device);
}

int control_find_mount(const char *dir, struct mountpoint *mount, struct control_device *device,
		       struct error *err)
{
	if (mountpoint_find(dir, mount) || !control_identify(mount->devno, device))
		return error_set(err, ENODEV, "%s: not an mdram device, nor the mount point of one",
				 dir);
	if (!mount->is_top)
		return error_set(err, ENODEV, "%s: not a mount point; it is on %s, mounted on %s",
				 dir, device->path, mount->dir);
	return 0;
}

static int find_by_path(const char *path, struct control_device *device, struct error *err)
{
	struct mountpoint mount;
	struct stat st;

	if (stat(path, &st))
		return errno == ENOENT ? error_set(err, ENODEV, "%s: no such device", path)
				       : error_errno(err, "%s", path);
	if (S_ISDIR(st.st_mode))
		return control_find_mount(path, &mount, device, err);
	if (!S_ISBLK(st.st_mode) || !control_identify(st.st_rdev, device))
		return error_set(err, ENODEV, "%s: not an mdram device", path);
	if (!find_by_devno(st.st_rdev, "", device))
		return error_set(err, EINVAL, "%s: a partition; name the whole device, %s", path,
				 device->path);
	return 0;
}

static bool has_label(const struct control_device *device, const void *wanted)
{
	return control_shows(device, "label", wanted);
}

static bool find_by_label(const char *wanted, struct control_device *device)
{
	uint64_t number;

	/* After an upgrade, the loaded module may have no such directory, and disks yet to be saved. */
	if (file_read_u64(&number, LABELS_DIR "/" MDRAM_LABEL_PREFIX "%s", wanted))
		return *wanted && access(LABELS_DIR, F_OK) &&
		       control_search(has_label, wanted, device);
	return find_numbered(number, device) && has_label(device, wanted);
}

int control_find(const char *name, struct control_device *device, struct error *err)
{
	struct stat st;

	if (strchr(name, '/'))
		return find_by_path(name, device, err);
	if (control_find_number(name, device) || find_by_label(name, device))
		return 0;
	if (!stat(name, &st) && S_ISDIR(st.st_mode))
		return find_by_path(name, device, err);
	return error_set(err, ENODEV, "%s: no such device", *name ? name : "''");
}
