/* SPDX-License-Identifier: GPL-2.0 */
/* Mounting a disk so that its memory follows its files: with discards, and with a steward. */
#ifndef CTL_OPS_MOUNT_H
#define CTL_OPS_MOUNT_H

#include "lib/base/optional.h"
#include "lib/base/strings.h"
#include "lib/block/mountpoint.h"
#include "lib/block/tuning.h"
#include "lib/mdram/control.h"

/* Of a filesystem's top directory. What is not given stays as it is. */
struct owner {
	struct optional mode, uid, gid;
};

enum tune {
	TUNE_RAM,
	TUNE_NONE
};

/* How a new device is handed over. */
struct mount_request {
	const char *dir; /* NULL to leave it unmounted; only @readonly then counts */
	const char *options; /* as for mount -o, or NULL */
	struct owner owner;
	struct optional
		tune; /* an enum tune; by default, none only for a disk with a write cache */
	bool readonly; /* the device too */
	bool keep; /* without this, the mount is what holds the device */
};

/* A filesystem that may be mounted elsewhere too. */
struct mount_origin {
	const char *name; /* for messages */
	const char *type; /* NULL to find it out */
	bool is_image; /* and not a device */
	bool must_mount; /* the user has no way to get the copy unmounted */
};

/* Finds a missing directory before memory and time are spent. */
int mount_check_directory(const struct mount_request *request, struct error *err);

/*
 * These two take a scratch device that is still writable. A new filesystem is emptied, and takes the
 * mode and the owner of its mount point unless it is given others.
 */
int mount_new(const struct mount_request *request, struct control_device *device, const char *type,
	      struct strings *warnings, struct error *err);
int mount_copy(const struct mount_request *request, struct control_device *device,
	       const struct mount_origin *origin, struct strings *warnings, struct error *err);

/* For a device that has been kept. Its owner stays, and nothing is done if it is mounted there. */
int mount_again(const struct mount_request *request, struct control_device *device,
		struct strings *warnings, struct error *err);

/*
 * Opens @dir if it is the top of a mount of @device. Whoever owns a directory above it can make the
 * path lead elsewhere at any time, so changes go through this descriptor.
 */
int mount_open_top(const struct control_device *device, const char *dir, struct error *err);

/* For a call that takes no descriptor. */
struct top_path {
	char text[32];
};

struct top_path mount_top_path(int top);

/* Whether the whole of @device is mounted on @dir, or with NULL anywhere. */
bool mount_exists(const struct control_device *device, const char *dir);

/* The settings that @type gets, on a disk that has or will have a write cache if @is_cached. */
struct tuning mount_tuning(const struct mount_request *request, const char *type, bool is_cached);

/* Whether deleted files are to give their memory back, with the mount options @list, or NULL. */
bool mount_discards(const struct control_device *device, const char *list);

/* @list, which may be NULL, without the habits of tmpfs that @type would refuse. To free. */
char *mount_filter(const char *type, const char *list);

bool owner_is_given(const struct owner *owner);
int owner_apply(const struct owner *owner, const struct mountpoint *mount, struct error *err);

#endif
