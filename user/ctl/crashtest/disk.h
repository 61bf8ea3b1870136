/* SPDX-License-Identifier: GPL-2.0 */
/* The disks of a crash test. They are scratch devices, and a sandbox mounts one at a time. */
#ifndef CTL_CRASHTEST_DISK_H
#define CTL_CRASHTEST_DISK_H

#include "ctl/crashtest/request.h"
#include "ctl/process/sandbox.h"
#include "lib/mdram/control.h"

#define DISK_DIR NAMESPACE_DIR "/disk"
#define DISK_ALIGNMENT 4096 /* suits direct I/O with any sector size */
#define DISK_NONE ((struct control_device){ .scratch_fd = -1 })

/* How each of them is mounted. */
struct disk_mounting {
	char *type;
	char *options;
};

/* Makes the first disk as @request says, with a filesystem. All others are copies of it. */
int disk_make(const struct crashtest_request *request, struct control_device *disk,
	      struct disk_mounting *mounting, struct error *err);

int disk_copy(const struct control_device *disk, struct control_device *copy, struct error *err);

/* Opens it for direct reads. */
int disk_open(const struct control_device *disk, struct error *err);

/* Also names the device in $MDRAM_DEVICE. */
int disk_mount(const struct control_device *disk, const struct disk_mounting *mounting,
	       struct error *err);

/* Puts DISK_DIR before @relative, and frees that. For the caller to free. */
char *disk_path(char *relative);

/* Writes out all that the filesystem on @dir has in memory, and flushes its disk. */
int disk_sync(const char *dir, struct error *err);

/* Ends any stall or freeze that the user's programs have left, in which they could not be killed. */
void disk_unblock(const struct control_device *disk);

/* sandbox_enter(), such that the mounted disk is unblocked even if the test is killed. */
int disk_enter_sandbox(struct error *err);

/* Kills the programs that may be using @disk. */
void disk_sweep(const struct control_device *disk);

/* Unmounts it, after disk_sweep() if programs have run. It then goes in the background. */
void disk_abandon(struct control_device *disk);

/* Fails if a write to @disk has found no memory. Whatever followed from that proves nothing. */
int disk_check_memory(const struct control_device *disk, struct error *err);

/* Waits for a disk that is not mounted to go, and sets it to DISK_NONE. It may be that already. */
void disk_destroy(struct control_device *disk);

#endif
