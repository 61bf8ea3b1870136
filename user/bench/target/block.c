// SPDX-License-Identifier: GPL-2.0
#include "bench/target/block.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/target/hurry.h"
#include "bench/target/workdir.h"
#include "lib/base/array.h"
#include "lib/base/file.h"
#include "lib/base/units.h"
#include "lib/block/filesystem.h"

#define CLAIM_TRIES 100
#define CLAIM_PAUSE_US 20000
#define MAX_DISCARDS 256
#define LARGEST_GROWN_BYTES (8192 * GIB) /* within what mdram and a 32-bit page cache can hold */
#define SECTOR_BYTES 512
#define CAP_SYS_ADMIN_BIT (1ULL << 21)

/* Root in a container may lack the right to mount. */
static int check_privilege(struct error *err)
{
	char status[4096];
	const char *line;

	if (geteuid())
		return error_set(err, EPERM, "a scratch device needs root");
	file_read(status, sizeof(status), "/proc/self/status");
	line = strstr(status, "CapEff:");
	if (line && !(strtoull(line + strlen("CapEff:"), NULL, 16) & CAP_SYS_ADMIN_BIT))
		return error_set(err, EPERM, "a scratch device needs CAP_SYS_ADMIN");
	return 0;
}

int block_begin_scratch(struct target *target, const struct target_request *request,
			struct error *err)
{
	target->size = target->least_size = request->scratch_bytes;
	target->files = request->scratch_files;
	target->sector_size = SECTOR_BYTES;
	target->backing = BACKING_MEMORY;
	return check_privilege(err);
}

int block_attach(struct target *target, struct error *err)
{
	struct stat st;
	int sector_size;

	if (target->fd < 0)
		target->fd = open(target->path, O_RDONLY | O_CLOEXEC);
	if (target->fd < 0 || fstat(target->fd, &st) ||
	    ioctl(target->fd, BLKGETSIZE64, &target->size) ||
	    ioctl(target->fd, BLKSSZGET, &sector_size))
		return error_errno(err, "%s", target->path);
	target->devno = st.st_rdev;
	target->sector_size = sector_size;
	return 0;
}

int block_prepare(struct target *target, const struct target_request *request, struct error *err)
{
	if (target->scratch && !request->dry_run && block_attach(target, err))
		return -1;
	if (request->needs_filesystem && workdir_make_mount_point(target, request, err))
		return -1;
	return request->dry_run ? 0 : hurry_begin(target, request, err);
}

/* A filesystem of ours may take a moment to let go after it is unmounted. */
static int claim(struct target *target, struct error *err)
{
	for (int tries = 1; target->claim_fd < 0; tries++) {
		target->claim_fd = open(target->path, O_RDWR | O_EXCL | O_CLOEXEC);
		if (target->claim_fd >= 0)
			break;
		if (errno != EBUSY || tries == CLAIM_TRIES)
			return error_errno(err, "cannot claim %s", target->path);
		if (stop_check(err))
			return -1;
		usleep(CLAIM_PAUSE_US);
	}
	return 0;
}

void block_let_go(struct target *target)
{
	if (target->claim_fd >= 0)
		close(target->claim_fd);
	target->claim_fd = -1;
}

/* A large device is discarded in chunks, between which it can stop. */
static int empty(struct target *target, struct error *err)
{
	uint64_t end = target->size - target->size % target->sector_size;
	uint64_t chunk = (end / MAX_DISCARDS / GIB + 1) * GIB;

	target->cannot_empty = false;
	for (uint64_t start = 0; start < end && !target->cannot_empty; start += chunk) {
		const uint64_t range[2] = { start, MIN(chunk, end - start) };

		if (stop_check(err))
			return -1;
		target->cannot_empty = ioctl(target->claim_fd, BLKDISCARD, range) != 0;
		if (target->cannot_empty && errno != EOPNOTSUPP)
			return error_errno(err, "cannot empty %s", target->path);
	}
	if (target->cannot_empty) {
		fsync(target->claim_fd);
		posix_fadvise(target->claim_fd, 0, 0, POSIX_FADV_DONTNEED);
	}
	return 0;
}

/*
 * Until a new file or a lone page is written back, these hold space for the most metadata that it
 * could need. When that runs out, writers wait for a flush that a real disk would not need. XFS holds some blocks.
 * btrfs holds about 1 MiB, and lets all such promises take a sixteenth of the free device. With no more
 * than that, writers still wait for a tenth of their time.
 */
static const struct {
	const char *type;
	uint64_t bytes;
} room_for_a_file[] = {
	{ "xfs", 64 * KIB },
	{ "btrfs", 64 * MIB },
};

uint64_t block_size_under(const struct target *target, const struct fs_spec *fs)
{
	uint64_t wanted = 0;

	if (!target->scratch || !target->kind->resize)
		return target->size;
	for (size_t i = 0; fs && i < ARRAY_SIZE(room_for_a_file); i++)
		if (string_equal(fs->type, room_for_a_file[i].type))
			wanted =
				MIN(target->files, LARGEST_GROWN_BYTES / room_for_a_file[i].bytes) *
				room_for_a_file[i].bytes;
	return MAX(target->least_size, roundup(wanted, GIB));
}

static int suit_size(struct target *target, const struct fs_spec *fs, struct error *err)
{
	uint64_t size = block_size_under(target, fs);

	if (size == target->size)
		return 0;
	/* A claim would keep it from shrinking. */
	block_let_go(target);
	if (target->kind->resize(target, size, err))
		return -1;
	target->size = size;
	return claim(target, err);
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

int block_reset(struct target *target, const struct fs_spec *fs, struct error *err)
{
	if (workdir_unmount(target, err) || claim(target, err) || empty(target, err) ||
	    suit_size(target, fs, err))
		return -1;
	if (!fs)
		return 0;
	block_let_go(target);
	target->fs = *fs;
	if (filesystem_make(target->path, fs->type, fs->mkfs_options, err) || stop_check(err))
		return -1;
	return mount_filesystem(target, err);
}

int block_flush(const struct target *target, struct error *err)
{
	if (target->mounted)
		return workdir_flush(target, err);
	return fsync(target->fd) ? error_errno(err, "cannot flush %s", target->path) : 0;
}

int block_room(const struct target *target, struct room *room, struct error *err)
{
	return target->mounted ? workdir_room(target, room, err) : 0;
}

int block_drop_caches(struct target *target, struct error *err)
{
	bool remount = target->mounted;

	if (workdir_unmount(target, err))
		return -1;
	posix_fadvise(target->fd, 0, 0, POSIX_FADV_DONTNEED);
	return remount ? mount_filesystem(target, err) : 0;
}
