// SPDX-License-Identifier: GPL-2.0
#include "ctl/ops/freeze.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/ops/layers.h"
#include "lib/base/file.h"
#include "lib/mdram/settings.h"

#define CRASH_CONSISTENT "the copy is only crash-consistent"

/*
 * Copies of one device take turns, or one would thaw what another still needs frozen. The lock is
 * a byte of the control device, which only root can open. It lasts while a guardian has it open.
 */
static int take_turn(const struct control_device *device)
{
	struct flock byte = { .l_type = F_WRLCK, .l_start = (off_t)device->id, .l_len = 1 };
	int fd = open(CONTROL_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0 || !TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &byte)))
		return fd;
	close(fd);
	return -1;
}

static bool is_on_mount(int fd, const struct blockdev_use *use)
{
	struct statx st;

	return use->kind == BLOCKDEV_MOUNTED && !statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &st) &&
	       (st.stx_mask & STATX_MNT_ID) && st.stx_mnt_id == (__u64)use->mount_id;
}

/* Another mount may cover this one, and a bind mount may be of a device node or a FIFO. */
static int open_mount(const struct blockdev_use *use)
{
	struct stat st;
	int fd;

	if (stat(use->where, &st) || !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return -1;
	fd = open(use->where, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || is_on_mount(fd, use))
		return fd;
	close(fd);
	return -1;
}

static bool needs_freezing(const struct blockdev_use *use)
{
	return use->kind == BLOCKDEV_MOUNTED && !use->readonly;
}

/* Whether one of the first @count guardians is for the filesystem of @use. */
static bool is_covered(const struct freeze *freeze, size_t count, const struct blockdev_use *use)
{
	for (size_t i = 0; i < count; i++) {
		if (freeze->guardians.each[i].fd >= 0 &&
		    freeze->disk.uses[i].filesystem == use->filesystem)
			return true;
	}
	return false;
}

/* Returns the number of filesystems to freeze. */
static int open_mounts(struct freeze *freeze)
{
	int count = 0;

	guardians_init(&freeze->guardians, freeze->disk.use_count);
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		const struct blockdev_use *use = &freeze->disk.uses[i];

		freeze->guardians.each[i].fd =
			needs_freezing(use) && !is_covered(freeze, i, use) ? open_mount(use) : -1;
		count += freeze->guardians.each[i].fd >= 0;
	}
	return count;
}

static int start_guardians(struct freeze *freeze, const struct control_device *device)
{
	int turn = take_turn(device), result;

	if (turn < 0)
		return -1;
	result = guardians_start(&freeze->guardians);
	close(turn);
	return result;
}

/* The caches are written out first, so that on a slow disk the freeze has little to wait for. */
static int flush_and_freeze(struct freeze *freeze, const struct control_device *device,
			    struct error *err)
{
	int result = blockdev_inspect(device->path, &freeze->disk, err);
	int count = result ? 0 : open_mounts(freeze);

	/* The mounts that are open now stay this device's. */
	if (control_check_present(device, err) || result)
		return -1;
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		if (freeze->guardians.each[i].fd >= 0)
			syncfs(freeze->guardians.each[i].fd);
	}
	if (blockdev_flush(&freeze->disk, err))
		return -1;
	if (count && start_guardians(freeze, device))
		return error_errno(err, "%s: cannot freeze its filesystems", device->path);
	return 0;
}

int freeze_begin(struct freeze *freeze, const struct control_device *device,
		 struct strings *warnings, struct error *err)
{
	*freeze = (struct freeze){ .warnings = warnings };
	if (control_check(err) || control_check_node(device, err))
		return -1;
	if (!flush_and_freeze(freeze, device, err))
		return 0;
	freeze_end(freeze, false);
	return -1;
}

bool freeze_has_lapsed(const struct freeze *freeze)
{
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		if (freeze->guardians.each[i].gave_up)
			return true;
	}
	return false;
}

static void warn_of_use(const struct freeze *freeze, size_t index)
{
	const struct blockdev_use *use = &freeze->disk.uses[index];
	const struct guardian *guardian = &freeze->guardians.each[index];
	struct error what;

	blockdev_describe(&freeze->disk, use, &what);
	if (guardian->failure)
		strings_add(freeze->warnings,
			    "%s, where %s cannot be frozen (%s); " CRASH_CONSISTENT, what.message,
			    use->fstype, strerror(guardian->failure));
	else if (guardian->gave_up)
		strings_add(
			freeze->warnings,
			"%s, which was thawed after %d s without progress; the copy may be only crash-consistent",
			what.message, GUARDIAN_PATIENCE);
	else if (needs_freezing(use) && !is_covered(freeze, freeze->disk.use_count, use))
		strings_add(freeze->warnings,
			    "%s, which is out of reach for freezing; " CRASH_CONSISTENT,
			    what.message);
	else if (use->kind != BLOCKDEV_MOUNTED)
		strings_add(freeze->warnings, "%s, which cannot be frozen; " CRASH_CONSISTENT,
			    what.message);
}

/* Of each writable loop device whose file ends up on the disk. */
static void warn_of_loops(const struct freeze *freeze)
{
	char file[PATH_MAX];
	uint64_t readonly;
	glob_t loops;

	file_glob("/sys/block/loop*", &loops);
	for (size_t i = 0; i < loops.gl_pathc; i++) {
		const char *dir = loops.gl_pathv[i];

		if (!file_read(file, sizeof(file), "%s/loop/backing_file", dir) &&
		    !file_read_u64(&readonly, "%s/ro", dir) && !readonly &&
		    layers_locate(&freeze->disk, file) != LAYERS_ELSEWHERE)
			strings_add(freeze->warnings,
				    "%s is held by %s, which cannot be frozen; " CRASH_CONSISTENT,
				    file, basename(dir));
	}
	globfree(&loops);
}

static void warn_of_unfrozen(const struct freeze *freeze)
{
	struct error claim;

	for (size_t i = 0; i < freeze->disk.use_count; i++)
		warn_of_use(freeze, i);
	warn_of_loops(freeze);
	if (blockdev_check_hidden_claims(&freeze->disk, &claim))
		strings_add(freeze->warnings, "%s; " CRASH_CONSISTENT, claim.message);
}

static void release_guardians(struct freeze *freeze, bool copied)
{
	guardians_end(&freeze->guardians);
	if (copied)
		warn_of_unfrozen(freeze);
	for (size_t i = 0; i < freeze->disk.use_count; i++) {
		if (freeze->guardians.each[i].frozen)
			strings_add(freeze->warnings, "cannot thaw %s; try 'fsfreeze --unfreeze'",
				    freeze->disk.uses[i].where);
	}
	guardians_release(&freeze->guardians);
}

void freeze_end(struct freeze *freeze, bool copied)
{
	if (freeze->guardians.each)
		release_guardians(freeze, copied);
	blockdev_release(&freeze->disk);
}

void freeze_unblock(const struct control_device *device, const char *dir)
{
	struct error ignored;
	int fd;

	settings_write(device, "stall", "no", &ignored);
	fd = dir ? open(dir, O_RDONLY | O_CLOEXEC) : -1;
	if (fd >= 0) {
		ioctl(fd, FITHAW, 0);
		close(fd);
	}
}
