// SPDX-License-Identifier: GPL-2.0
#include "ctl/steward/watcher.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/fs/table.h"
#include "ctl/process/daemon.h"
#include "ctl/steward/steward.h"
#include "lib/base/file.h"

/* A mount in another namespace, or the end of a device, sends no event. */
#define PAUSE_MS 250
/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU

struct watcher {
	char dir[PATH_MAX]; /* in sysfs; an open device would keep the module loaded */
	int lock; /* on that */
	const char *names; /* of the devices that it serves, as a pattern */
	uint64_t first_id;
	struct control_device reason; /* a device that it is still needed for */
};

/* mdbench and crashtest make scratch devices, which are to act as a real disk would. */
static bool is_watched(const struct control_device *device)
{
	return control_shows(device, "keep", "1") && steward_suits(device);
}

static bool had_steward(const struct control_device *device)
{
	char stage[16];

	return !control_read(device, "../steward/stage", stage, sizeof(stage)) &&
	       strcmp(stage, "none") != 0;
}

static void adopt(struct fs_mounted *fs, void *unused)
{
	(void)unused;
	if (had_steward(&fs->device) || is_watched(&fs->device))
		steward_start(fs, NULL);
}

static bool is_reason(const struct control_device *device, const void *first_id)
{
	return device->id >= *(const uint64_t *)first_id && is_watched(device);
}

/* Whoever finds the lock taken has made a device already, so the last look comes after the unlock. */
static bool is_needed(struct watcher *watcher)
{
	if (!file_is_still(watcher->lock, watcher->dir))
		return false;
	if (!control_check_present(&watcher->reason, NULL))
		return true;
	flock(watcher->lock, LOCK_UN);
	return control_search(is_reason, &watcher->first_id, &watcher->reason) &&
	       !flock(watcher->lock, LOCK_EX | LOCK_NB);
}

static void run(void *context)
{
	struct pollfd mounts = { open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC), POLLPRI, 0 };
	struct watcher *watcher = context;

	while (is_needed(watcher)) {
		fs_for_each_mounted(watcher->names, adopt, NULL);
		poll(&mounts, 1, PAUSE_MS);
	}
}

/* In a job or a container, whose end kills the watcher and its stewards. */
static bool is_confined(void)
{
	struct stat st;

	return !stat("/proc/self/ns/pid", &st) && st.st_ino != FIRST_PID_NAMESPACE;
}

/* A watcher that is running will not stay for a device older than its first, as the module's are. */
static void choose_lock(struct watcher *watcher, const struct control_device *device, bool alone)
{
	uint64_t initial;

	watcher->names = "mdram*";
	if (alone) {
		watcher->names = basename(device->path);
		snprintf(watcher->dir, sizeof(watcher->dir), CONTROL_SYSFS_DIR "/..",
			 device->number);
	} else if (!file_read_u64(&initial, CONTROL_MODULE_DIR "/parameters/nr_devices") &&
		   device->number < initial) {
		snprintf(watcher->dir, sizeof(watcher->dir), CONTROL_SYSFS_DIR, device->number);
	} else {
		snprintf(watcher->dir, sizeof(watcher->dir), CONTROL_MODULE_DIR);
	}
}

static void start(const struct control_device *device, bool alone, struct strings *warnings)
{
	struct watcher watcher = { .first_id = device->id, .reason = *device };
	struct daemon daemon = { .name = "mdram-watcher", .run = run, .context = &watcher };
	struct error err;

	if (!is_watched(device))
		return;
	choose_lock(&watcher, device, alone);
	daemon.lock = watcher.lock = open(watcher.dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (watcher.lock < 0)
		return;
	if (!flock(watcher.lock, LOCK_EX | LOCK_NB) && daemon_start(&daemon, &err))
		strings_add(warnings,
			    "%s: a filesystem that you mount on it will not follow the memory: %s",
			    device->path, err.message);
	close(watcher.lock);
}

void watcher_start(const struct control_device *device, struct strings *warnings)
{
	start(device, is_confined(), warnings);
}

void watcher_replace(uint64_t first_id, struct strings *warnings)
{
	size_t count;
	struct control_device *devices = control_list(&count);

	for (size_t i = 0; i < count; i++) {
		if (devices[i].id >= first_id)
			start(&devices[i], true, warnings);
	}
	free(devices);
}
