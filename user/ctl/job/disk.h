/* SPDX-License-Identifier: GPL-2.0 */
/* A job's disk. It is a scratch device that udev is not told of. */
#ifndef CTL_JOB_DISK_H
#define CTL_JOB_DISK_H

#include "ctl/job/request.h"
#include "ctl/ops/mount.h"
#include "lib/base/account.h"

struct job_disk {
	const struct job_request *request;
	struct control_device source; /* with the id 0 unless the disk is a clone */
	bool is_source_still; /* read-only, so that it has nothing to flush or to freeze */
	struct control_device device;
	dev_t filesystem; /* as stat() shows it, once it is mounted */
};

/* Finds what to make it from. @disk is zeroed, but for its request. */
int job_disk_plan(struct job_disk *disk, struct error *err);

/* Whether making it may wait for another disk, and so is for a worker. */
bool job_disk_waits(const struct job_disk *disk);

/* Its device needs control_release() in either case. */
int job_disk_make(struct job_disk *disk, struct strings *warnings, struct error *err);

/* Mounts it with a steward, and gives all of it to @user, unless that is NULL. */
int job_disk_mount(struct job_disk *disk, const char *dir, const struct account *user,
		   struct strings *warnings, struct error *err);

/* Ends a stall, a throttle or a freeze that the job has left, which the disk would outlive. */
void job_disk_unblock(const struct job_disk *disk, const char *dir);

/* Fails if it has lost data. The keeper ends first, since write-back can be what loses it. */
int job_disk_check(const struct job_disk *disk, struct error *err);

#endif
