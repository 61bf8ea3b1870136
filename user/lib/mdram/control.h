/* SPDX-License-Identifier: GPL-2.0 */
/* The client of the mdram driver: ioctls to change devices, sysfs to read them. */
#ifndef LIB_MDRAM_CONTROL_H
#define LIB_MDRAM_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/base/error.h"
#include "uapi/mdram.h"

#define CONTROL_PATH "/dev/" MDRAM_CONTROL_NAME
#define CONTROL_MODULE_DIR "/sys/module/mdram"
#define CONTROL_OLD_MODULE "the loaded module is older than this program; reload it"
/* Takes the device's number. */
#define CONTROL_SYSFS_DIR "/sys/block/mdram%u/mdram"

/* The number and the path pass to a newer device. Every function here fails rather than use that. */
struct control_device {
	unsigned int number;
	uint64_t id; /* its diskseq; 0 stands for whichever device has the number */
	char path[32];
	int scratch_fd; /* what keeps a scratch device in being, or -1 */
};

/* 0 if devices can be created; else the message says why not. Never loads the module. */
int control_check(struct error *err);

/*
 * Fails with ENODEV once @device is destroyed. Success also proves that whatever was opened or
 * read by its path before the call was @device's.
 */
int control_check_present(const struct control_device *device, struct error *err);

/* Fails unless the device's path leads to it. A /dev that is not the kernel's gets no new nodes. */
int control_check_node(const struct control_device *device, struct error *err);

/* The caller fills in the inputs of @request. With MDRAM_CREATE_SCRATCH, see control_release(). */
int control_create(struct mdram_create *request, struct control_device *device, struct error *err);
int control_clone(const struct control_device *source, struct mdram_clone *request,
		  struct control_device *device, struct error *err);

/* Lets go of a scratch device, which vanishes with its last user. Harmless on any other. */
void control_release(struct control_device *device);

/*
 * The same, and waits for it to go, unless it is kept. It is not mounted, or has the id 0. Fails if
 * something goes on holding it.
 */
int control_dismiss(struct control_device *device, struct error *err);

/* Turns a scratch device into one that stays. */
int control_keep(struct control_device *device, struct error *err);

/* Advice for a device that is in use, which warns if its last user would take it along. */
const char *control_how_to_release(const struct control_device *device);

/* These two wait a moment for brief users, such as udev. */
int control_destroy(const struct control_device *device, struct error *err);
int control_rollback(const struct control_device *device, const struct control_device *source,
		     struct error *err);

int control_resize(const struct control_device *device, uint64_t size, bool shrink,
		   struct error *err);

/* @size, filled up to a whole sector of @device. */
uint64_t control_round_size(const struct control_device *device, uint64_t size);

/*
 * Moves @offset on to the first byte that may not be zero, or to the end of the device. @end is
 * where the next hole begins.
 */
int control_seek_data(const struct control_device *device, uint64_t *offset, uint64_t *end,
		      struct error *err);

/* The caller fills in all of @request but the number and id; settings.h does so from text. */
int control_set(const struct control_device *device, struct mdram_set *request, struct error *err);

/* As for control_set(), the caller fills in the inputs of each @request but the number and id. */
int control_fault(const struct control_device *device, struct mdram_fault *request,
		  struct error *err);
int control_record(const struct control_device *device, struct mdram_record *request,
		   struct error *err);
int control_replay(const struct control_device *device, struct mdram_replay *request,
		   struct error *err);
int control_replay_parts(const struct control_device *device, struct mdram_replay_parts *request,
			 struct error *err);

/*
 * Counts the events of a recording so far. @flags are MDRAM_PROGRESS_*. Fails with EFBIG once the
 * recording has passed its limit.
 */
int control_progress(int recording, uint32_t flags, uint64_t *events, struct error *err);

/* All devices, by rising number, in an array to free. None if the module is not loaded. */
struct control_device *control_list(size_t *count);

/* Looks at each device, until one @fits. */
bool control_search(bool (*fits)(const struct control_device *device, const void *wanted),
		    const void *wanted, struct control_device *device);

/*
 * @name is a path, "mdramN", "N", a label or a mount point, in that order. Fails with ENODEV if it
 * names no mdram device.
 */
int control_find(const char *name, struct control_device *device, struct error *err);

/* The device that is mounted on @dir itself, or whose partition is. Fails with ENODEV. */
struct mountpoint;
int control_find_mount(const char *dir, struct mountpoint *mount, struct control_device *device,
		       struct error *err);

/* Takes "mdramN" or "N". */
bool control_find_number(const char *name, struct control_device *device);

/* Whether @devno is an mdram device or a partition of one; if so, @device is the whole device. */
bool control_identify(dev_t devno, struct control_device *device);

/* A file in CONTROL_SYSFS_DIR. They return as file_read() does. */
int control_read(const struct control_device *device, const char *name, char *buffer, size_t size);
int control_read_u64(const struct control_device *device, const char *name, uint64_t *value);
int control_read_devno(const struct control_device *device, dev_t *devno);

/* Whether that file can be read, and holds @text. */
bool control_shows(const struct control_device *device, const char *name, const char *text);

/* Words the failure of a read, and returns -1. */
int control_read_failed(const struct control_device *device, const char *name, struct error *err);

#endif
