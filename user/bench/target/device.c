// SPDX-License-Identifier: GPL-2.0
#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench/system/stop.h"
#include "bench/target/kinds.h"
#include "lib/blockdev.h"
#include "lib/units.h"

#define CLAIM_TRIES 100
#define CLAIM_PAUSE_US 20000
#define MAX_DISCARDS 256

int device_attach(struct target *target, struct error *err)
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

/* A filesystem of ours may take a moment to let go after it is unmounted. */
int device_claim(struct target *target, struct error *err)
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

void device_unclaim(struct target *target)
{
	if (target->claim_fd >= 0)
		close(target->claim_fd);
	target->claim_fd = -1;
}

/* A large device is discarded in pieces, between which it can stop. */
int device_empty(struct target *target, struct error *err)
{
	uint64_t end = target->size - target->size % target->sector_size;
	uint64_t piece = (end / MAX_DISCARDS / GIB + 1) * GIB;

	target->cannot_empty = false;
	for (uint64_t start = 0; start < end && !target->cannot_empty; start += piece) {
		const uint64_t range[2] = { start, MIN(piece, end - start) };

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

static void find_contents(struct target *target)
{
	blkid_probe probe = blkid_new_probe_from_filename(target->path);
	const char *type = NULL, *label = NULL, *table = NULL;
	size_t size = sizeof(target->contents);

	if (probe && !blkid_probe_enable_partitions(probe, 1) && !blkid_do_fullprobe(probe)) {
		blkid_probe_lookup_value(probe, "TYPE", &type, NULL);
		blkid_probe_lookup_value(probe, "LABEL", &label, NULL);
		blkid_probe_lookup_value(probe, "PTTYPE", &table, NULL);
	}
	if (type && label)
		snprintf(target->contents, size, "%s, labelled \"%s\"", type, label);
	else if (type || table)
		snprintf(target->contents, size, type ? "%s" : "a %s partition table",
			 type ? type : table);
	else
		snprintf(target->contents, size, "no known filesystem");
	blkid_free_probe(probe);
}

static int confirm(const struct target *target, struct error *err)
{
	char answer[16];

	error_format(err, EPERM, "%s (%s) holds %s, and the benchmark would erase all of it",
		     target->path, size_format(target->size).text, target->contents);
	if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
		return error_hint(err, "add --force if that is what you want");
	error_print(err);
	fputs("Type yes to erase it: ", stderr);
	if (!fgets(answer, sizeof(answer), stdin) || strcmp(answer, "yes\n") != 0)
		return error_set(err, ECANCELED, "%s: not confirmed; nothing was written",
				 target->path);
	return 0;
}

static int check_unused(const struct target *target, struct error *err)
{
	if (!blockdev_check_unused(target->path, err))
		return 0;
	return err->code == EBUSY ? error_hint(err, "release it, or use --dir") : -1;
}

static int check_writable(struct target *target, const struct target_request *request,
			  struct error *err)
{
	int read_only = 0;

	if (check_unused(target, err))
		return -1;
	if (!ioctl(target->fd, BLKROGET, &read_only) && read_only)
		return error_set(err, EROFS, "%s: the device is read-only", target->path);
	find_contents(target);
	if (request->force || request->dry_run)
		return 0;
	/* The answer may have been long in coming. */
	return stop_check(err) || confirm(target, err) || check_unused(target, err) ? -1 : 0;
}

int device_open(struct target *target, const struct target_request *request, struct error *err)
{
	struct stat st;

	target->kind = TARGET_DEVICE;
	target->read_only = request->only_reads;
	if (stat(request->device, &st))
		return error_errno(err, "%s", request->device);
	if (!S_ISBLK(st.st_mode))
		return error_set(err, ENOTBLK, "%s: not a block device; see --file and --dir",
				 request->device);
	/* Absolute, so that mkfs cannot take it for an option; resolved, so that it stays the same. */
	if (!realpath(request->device, target->path))
		return error_errno(err, "%s", request->device);
	if (device_attach(target, err))
		return -1;
	if (!target->size)
		return error_set(err, ENOMEDIUM, "%s: its size is 0", target->path);
	target->is_mdram = control_identify(target->devno, &target->mdram);
	if (target->is_mdram)
		target->kind = TARGET_MDRAM;
	target->backing = backing_of_device(target->devno);
	return target->read_only ? 0 : check_writable(target, request, err);
}
