/* SPDX-License-Identifier: GPL-2.0 */
/* What target.c needs of each kind of target. */
#ifndef BENCH_TARGET_KINDS_H
#define BENCH_TARGET_KINDS_H

#include "bench/target/target.h"

/* Makes the best device that this user can have. On failure, @target->fallback says why. */
int scratch_open(struct target *target, const struct target_request *request);

int device_open(struct target *target, const struct target_request *request, struct error *err);
/* Opens @target->path unless it is open, and learns its geometry. */
int device_attach(struct target *target, struct error *err);
int device_claim(struct target *target, struct error *err);
void device_unclaim(struct target *target);
int device_empty(struct target *target, struct error *err);

int directory_open(struct target *target, const char *path, bool dry_run, struct error *err);
int file_open(struct target *target, const struct target_request *request, struct error *err);

enum backing backing_of_device(dev_t devno);
enum backing backing_of_path(const char *path);
/* The bytes that a target in memory may take. @promised is as for target_room(). */
uint64_t backing_room(const struct target *target, uint64_t promised);

/* For metadata, and for what a filesystem reserves while it writes. */
static inline uint64_t with_margin(uint64_t bytes)
{
	return bytes / 10 * 9;
}

/*
 * Between these, a signal lifts an mdram device's throttles, and shuts down any
 * filesystem that we make on @target->dir. The last puts the throttles back.
 */
int hurry_begin(struct target *target, const struct target_request *request, struct error *err);
void hurry_before_unmount(const struct target *target);
int hurry_end(struct target *target, struct error *err);

/* TMPDIR, or /tmp. */
const char *directory_for_temporaries(void);

/* Creates @target->dir under @parent, and lists it to be undone. */
int directory_make_own(struct target *target, const char *parent, bool mount_point,
		       struct error *err);

#endif
