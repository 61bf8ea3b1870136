// SPDX-License-Identifier: GPL-2.0
/* Both kinds of scratch device are held by a descriptor, and vanish with their last user. */
#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/target/kinds.h"
#include "lib/file.h"

#define LOOP_CONTROL "/dev/loop-control"
#define LOOP_TRIES 64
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

static int open_mdram(struct target *target, const struct target_request *request,
		      struct error *err)
{
	struct mdram_create create = { .size = target->size, .flags = MDRAM_CREATE_SCRATCH };

	if (access(CONTROL_MODULE_DIR, F_OK))
		return error_set(err, ENOENT, "the mdram module is not loaded");
	if (control_check(err) ||
	    (!request->dry_run && control_create(&create, &target->mdram, err)))
		return -1;
	target->kind = TARGET_MDRAM;
	target->is_mdram = true;
	snprintf(target->path, sizeof(target->path), "%s", target->mdram.path);
	return 0;
}

/* Another program may take the free device first. */
static int configure_loop(struct target *target, int control, int memory)
{
	const struct loop_config config = {
		.fd = memory,
		.info = { .lo_flags = LO_FLAGS_AUTOCLEAR, .lo_file_name = "mdbench" },
	};

	for (int tries = 0; tries < LOOP_TRIES; tries++) {
		int number = ioctl(control, LOOP_CTL_GET_FREE), fd;

		if (number < 0)
			return -1;
		snprintf(target->path, sizeof(target->path), "/dev/loop%d", number);
		fd = open(target->path, O_RDWR | O_CLOEXEC);
		if (fd >= 0 && !ioctl(fd, LOOP_CONFIGURE, &config)) {
			target->fd = fd;
			return 0;
		}
		if (fd >= 0)
			file_close_after(fd, true);
		if (errno != EBUSY && errno != ENXIO)
			return -1;
	}
	return -1;
}

static int open_loop(struct target *target, const struct target_request *request, struct error *err)
{
	int control = open(LOOP_CONTROL, O_RDWR | O_CLOEXEC), memory, result = 0;

	if (control < 0)
		return error_errno(err, LOOP_CONTROL);
	target->kind = TARGET_LOOP;
	memory = memfd_create("mdbench", MFD_CLOEXEC);
	if (memory < 0 || ftruncate(memory, (off_t)target->size) ||
	    (!request->dry_run && configure_loop(target, control, memory)))
		result = error_errno(err, "cannot set up a loop device");
	if (memory >= 0)
		close(memory);
	close(control);
	return result;
}

int scratch_open(struct target *target, const struct target_request *request)
{
	struct error *why = &target->fallback;

	target->size = request->scratch_bytes;
	target->sector_size = SECTOR_BYTES;
	target->backing = BACKING_MEMORY;
	if (check_privilege(why))
		return -1;
	return open_mdram(target, request, why) ? open_loop(target, request, why) : 0;
}
