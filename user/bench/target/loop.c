// SPDX-License-Identifier: GPL-2.0
/* A scratch loop device over memory. It vanishes with its last user. */
#include <errno.h>
#include <fcntl.h>
#include <linux/loop.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/target/block.h"
#include "lib/base/file.h"

#define LOOP_CONTROL "/dev/loop-control"
#define LOOP_TRIES 64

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

static int loop_open(struct target *target, const struct target_request *request, struct error *err)
{
	int control, memory, result = 0;

	if (block_begin_scratch(target, request, err))
		return -1;
	control = open(LOOP_CONTROL, O_RDWR | O_CLOEXEC);
	if (control < 0)
		return error_errno(err, LOOP_CONTROL);
	memory = memfd_create("mdbench", MFD_CLOEXEC);
	if (memory < 0 || ftruncate(memory, (off_t)target->size) ||
	    (!request->dry_run && configure_loop(target, control, memory)))
		result = error_errno(err, "cannot set up a loop device");
	target->memory_fd = memory;
	close(control);
	return result;
}

static int loop_resize(struct target *target, uint64_t size, struct error *err)
{
	if (ftruncate(target->memory_fd, (off_t)size) || ioctl(target->fd, LOOP_SET_CAPACITY))
		return error_errno(err, "cannot resize %s", target->path);
	return 0;
}

const struct target_kind loop_kind = {
	.name = "loop",
	.unmade_name = "the scratch loop device",
	.stand_in_name = "a loop device over memory",
	.open = loop_open,
	.resize = loop_resize,
	BLOCK_OPERATIONS,
};
