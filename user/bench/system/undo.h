/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changes to the machine that the kernel would not take back by itself when this process dies.
 *
 * The list lies in memory shared with a watcher process, which waits for this one to end and then
 * carries out whatever is still listed. So it holds after a crash or kill -9 too. List a change
 * before making it, where that is possible. Only undo_set_group() may be called by other threads.
 */
#ifndef BENCH_SYSTEM_UNDO_H
#define BENCH_SYSTEM_UNDO_H

#include <sys/types.h>

#include "lib/base/error.h"
#include "lib/mdram/control.h"

#define UNDO_MAX_GROUPS 4096

enum undo_kind {
	UNDO_NOTHING,
	UNDO_WRITE, /* write the text to the path */
	UNDO_SETTING, /* of an mdram device; see undo_add_setting() */
	UNDO_UNLINK,
	UNDO_REMOVE_TREE,
	UNDO_MOUNT_POINT, /* unmount if need be, and remove the empty directory */
	UNDO_CGROUPS, /* what own_cgroups_make() made */
};

/* Call before any thread exists or any device is open: the watcher must hold nothing. */
int undo_start(struct error *err);
/* Carries out what is left, and ends the watcher. */
void undo_finish(void);

/* Returns a handle, which is above 0, or -1. @text is for UNDO_WRITE. */
int undo_add(enum undo_kind kind, const char *path, const char *text, struct error *err);

/*
 * The same for putting back what a setting of @device is now, unless that very device is gone by
 * then. It locks the setting first, as undo_lock() does.
 */
int undo_add_setting(const struct control_device *device, const char *key, struct error *err);

/*
 * Locks the file at @path, in /proc or /sys, until this process and the watcher have both ended.
 * Fails with EBUSY if another run holds it: that run's value would pass for the one to restore.
 */
int undo_lock(const char *path, struct error *err);

/* Both zero *@handle, and ignore one of 0 or -1. A change that cannot be undone stays listed. */
int undo_now(int *handle, struct error *err);
void undo_forget(int *handle);

/* Names a process group to kill, or 0 for none. Each thread has its own @slot. */
void undo_set_group(unsigned int slot, pid_t group);

#endif
