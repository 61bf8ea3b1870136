// SPDX-License-Identifier: GPL-2.0
#include "ctl/job/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/ops/clone.h"
#include "ctl/ops/create.h"
#include "ctl/ops/format.h"
#include "ctl/ops/freeze.h"
#include "ctl/ops/resize.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/mdram/settings.h"

int job_disk_plan(struct job_disk *disk, struct error *err)
{
	disk->device.scratch_fd = -1;
	if (disk->request->from && clone_find_source(disk->request->from, &disk->source, err))
		return -1;
	disk->is_source_still = disk->source.id && control_shows(&disk->source, "readonly", "1");
	return 0;
}

bool job_disk_waits(const struct job_disk *disk)
{
	return disk->source.id ? !disk->is_source_still : !!disk->request->from;
}

static int make_clone(struct job_disk *disk, struct strings *warnings, struct error *err)
{
	const struct optional *limit = &disk->request->limit;
	struct mdram_set set = { .setting = MDRAM_SETTING_LIMIT, .value = limit->value };
	struct mdram_clone call = { .flags = MDRAM_CREATE_SCRATCH };

	if (disk->is_source_still
		    ? control_clone(&disk->source, &call, &disk->device, err)
		    : clone_scratch(&disk->source, &(struct clone_request){ .force = true },
				    &disk->device, warnings, err))
		return -1;
	if (!control_shows(&disk->device, "lost", "0"))
		return error_set(err, EIO, "%s has lost data; repair it, and then set lost=0",
				 disk->source.path);
	return limit->given ? control_set(&disk->device, &set, err) : 0;
}

/* The journal gets no memory ahead, which few jobs would use. The steward keeps room for it. */
int job_disk_make(struct job_disk *disk, struct strings *warnings, struct error *err)
{
	const struct job_request *request = disk->request;
	const struct create_request create = {
		.size = request->from ? (struct optional){ 0 } : request->size,
		.limit = request->limit,
		.image = request->from,
		.fs = request->fs ?: CREATE_DEFAULT_FS,
		.mount.tune = request->tune,
	};
	const struct fs_new fs = {
		create.fs,
		.tuning = mount_tuning(&create.mount, create.fs, false).mkfs,
		.mkfs_options = request->mkfs_options,
		.mount_options = request->mount_options,
		/* The quick way knows only the default settings. */
		.is_urgent = !request->fs && !request->mkfs_options && !request->mount_options &&
			     request->tune.value == TUNE_RAM,
	};

	if (disk->source.id)
		return make_clone(disk, warnings, err);
	if (create_scratch(&create, &disk->device, err))
		return -1;
	if (request->from)
		return 0;
	return format_device(&disk->device, fs, warnings, err);
}

static int give_file(const FTSENT *file, const struct account *user)
{
	errno = file->fts_errno;
	if (errno)
		return -1;
	if (file->fts_info == FTS_DP || file->fts_statp->st_uid == user->uid)
		return 0;
	/* Nobody can write to a read-only snapshot of btrfs. */
	return lchown(file->fts_accpath, user->uid, user->gid) &&
			       !(errno == EROFS && file->fts_level)
		       ? -1
		       : 0;
}

/*
 * An idmapped mount would take no time, but can show only one owner as the user. It could not give
 * the user both root's files and those that the user has already.
 *
 * The mount is new and private, so no other is below it. Another st_dev is a subvolume of btrfs.
 */
static int give_files(int top, const char *dir, const struct account *user, struct error *err)
{
	struct top_path path = mount_top_path(top);
	FTS *walk = fts_open((char *[]){ path.text, NULL }, FTS_PHYSICAL, NULL);
	const FTSENT *file = NULL;
	int result = 0;

	while (walk && (file = fts_read(walk)) && !give_file(file, user))
		;
	if (errno)
		result = error_errno(err, "cannot give %s%s to %s", dir,
				     file ? file->fts_path + strlen(path.text) : "", user->name);
	if (walk)
		fts_close(walk);
	return result;
}

static dev_t filesystem_at(const char *dir)
{
	struct stat st;

	return stat(dir, &st) ? 0 : st.st_dev;
}

static int grow_copy(const struct job_disk *disk, const char *dir, struct error *err)
{
	uint64_t size = disk->request->size.value, own;
	struct mountpoint mount;

	if (control_read_u64(&disk->device, "size_bytes", &own))
		return control_read_failed(&disk->device, "its size", err);
	if (size < own)
		return error_set(err, EINVAL,
				 "%s has %s, and its copy cannot be smaller; raise --size",
				 disk->request->from, size_format(own).text);
	if (size == own)
		return 0;
	if (mountpoint_find(dir, &mount))
		return error_errno(err, "%s", dir);
	if (resize_check_filesystem(&disk->device, &mount, err) ||
	    control_resize(&disk->device, size, false, err))
		return -1;
	return resize_filesystem(&disk->device, &mount, err);
}

int job_disk_mount(struct job_disk *disk, const char *dir, const struct account *user,
		   struct strings *warnings, struct error *err)
{
	struct mount_request mount = { dir, .tune = disk->request->tune };
	const struct mount_origin origin = {
		.name = disk->source.id ? disk->source.path : disk->request->from,
		.is_image = !disk->source.id,
		.must_mount = true,
	};
	char *options = NULL;
	int failed, top;

	if (disk->request->mount_options)
		string_set(&options, "%s", disk->request->mount_options);
	/* Last, so that no option can undo them. */
	if (user)
		string_append(&options, ",", "nosuid,nodev");
	mount.options = options;
	failed = origin.name ? mount_copy(&mount, &disk->device, &origin, warnings, err)
			     : mount_new(&mount, &disk->device,
					 disk->request->fs ?: CREATE_DEFAULT_FS, warnings, err);
	free(options);
	if (failed || (origin.name && disk->request->size.given && grow_copy(disk, dir, err)))
		return -1;
	top = mount_open_top(&disk->device, dir, err);
	if (top < 0)
		return -1;
	disk->filesystem = filesystem_at(mount_top_path(top).text);
	return file_close_after(top, user && user->uid && give_files(top, dir, user, err));
}

void job_disk_unblock(const struct job_disk *disk, const char *dir)
{
	struct error ignored;

	for (const struct setting *each = settings_table; each < settings_table + settings_count;
	     each++) {
		if (each->is_throttle && !control_shows(&disk->device, each->key, "0"))
			settings_write(&disk->device, each->key, "off", &ignored);
	}
	/* The job may have unmounted it, and what lies beneath is not ours to thaw. */
	freeze_unblock(&disk->device, filesystem_at(dir) == disk->filesystem ? dir : NULL);
}

static void sync_mounted(struct fs_mounted *fs, void *unused)
{
	(void)unused;
	fs_sync(fs);
}

/* A file that is still open, as by a loop device, puts off the unmount and its write-back. */
static void flush_if_pinned(const struct control_device *device)
{
	int fd = open(device->path, O_RDONLY | O_EXCL | O_CLOEXEC);

	if (fd < 0) {
		fs_for_each_mounted(basename(device->path), sync_mounted, NULL);
		/* For the filesystems that the table cannot find. */
		fd = open(device->path, O_RDONLY | O_CLOEXEC);
		ioctl(fd, BLKFLSBUF, 0);
	}
	if (fd >= 0)
		close(fd);
}

int job_disk_check(const struct job_disk *disk, struct error *err)
{
	uint64_t lost;

	flush_if_pinned(&disk->device);
	if (control_read_u64(&disk->device, "lost", &lost))
		return control_read_failed(&disk->device, "whether it has lost data", err);
	if (!lost)
		return 0;
	return error_set(
		err, EIO,
		"the job's disk has lost %s of written data for want of memory; raise --limit or the module's max_memory, or free memory",
		size_format(lost).text);
}
