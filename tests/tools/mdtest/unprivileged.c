// SPDX-License-Identifier: GPL-2.0
/* A process that has root's descriptors, but not root's capabilities, can change nothing. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "mdtest.h"

#define NOBODY 65534

static const char *const settings[] = { "bandwidth",
					"latency",
					"locking",
					"readonly",
					"limit",
					"label",
					"keep",
					"cache",
					"flush-latency",
					"stall",
					"lost",
					"../steward/stage",
					"../steward/journal",
					"../steward/filesystem",
					"../steward/leftovers",
					"../steward/question" };

static void try_everything(int control, const struct control_device *device, const int *files)
{
	const struct {
		unsigned long command;
		void *argument;
	} calls[] = {
		{ MDRAM_IOC_CREATE, &(struct mdram_create){ .size = MIB } },
		{ MDRAM_IOC_DESTROY, &(struct mdram_destroy){ .number = device->number } },
		{ MDRAM_IOC_RESIZE,
		  &(struct mdram_resize){ .number = device->number, .size = GIB } },
		{ MDRAM_IOC_CLONE, &(struct mdram_clone){ .source = device->number } },
		{ MDRAM_IOC_ROLLBACK, &(struct mdram_rollback){ .number = device->number } },
		{ MDRAM_IOC_SET, &(struct mdram_set){ .number = device->number } },
		{ MDRAM_IOC_SEEK, &(struct mdram_seek){ .number = device->number } },
		{ MDRAM_IOC_FAULT, &(struct mdram_fault){ .number = device->number } },
		{ MDRAM_IOC_RECORD, &(struct mdram_record){ .number = device->number } },
		{ MDRAM_IOC_PROGRESS, &(struct mdram_progress){ .recording = control } },
		{ MDRAM_IOC_REPLAY, &(struct mdram_replay){ .number = device->number } },
		{ MDRAM_IOC_REPLAY_PARTS,
		  &(struct mdram_replay_parts){ .number = device->number } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		require(ioctl(control, calls[i].command, calls[i].argument) && errno == EPERM,
			"ioctl %#lx was not refused: %m", calls[i].command);
	require(ioctl(device->scratch_fd, MDRAM_IOC_KEEP, 0) && errno == EPERM,
		"keeping was not refused: %m");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		require(write(files[i], "1", 1) < 0 && errno == EPERM, "%s was not refused: %m",
			settings[i]);
}

void unprivileged_main(char **args)
{
	struct mdram_create request = { .size = MIB, .flags = MDRAM_CREATE_SCRATCH };
	int control = open(CONTROL_PATH, O_RDWR), files[ARRAY_SIZE(settings)];
	struct control_device device;
	struct error err;

	(void)args;
	must_lib(control_create(&request, &device, &err));
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		char path[64];

		snprintf(path, sizeof(path), CONTROL_SYSFS_DIR "/%s", device.number, settings[i]);
		files[i] = open(path, O_WRONLY);
	}
	must(setresuid(NOBODY, NOBODY, NOBODY));
	try_everything(control, &device, files);

	/* The owner of a user namespace has every capability, but only over that namespace. */
	must(unshare(CLONE_NEWUSER));
	try_everything(control, &device, files);
}
