/* SPDX-License-Identifier: GPL-2.0 */
/* The operations that all kinds of block device share. The kinds differ in how they are opened. */
#ifndef BENCH_TARGET_BLOCK_H
#define BENCH_TARGET_BLOCK_H

#include "bench/target/kind.h"

/* Checks that this user may have a scratch device, and gives @target the shape of one. */
int block_begin_scratch(struct target *target, const struct target_request *request,
			struct error *err);

/* Opens @target->path unless it is open, and learns its geometry. */
int block_attach(struct target *target, struct error *err);

/* The rest of opening, once the kind is settled. */
int block_prepare(struct target *target, const struct target_request *request, struct error *err);

/* The size that @target has under @fs, which may be NULL. Only a scratch device changes with that. */
uint64_t block_size_under(const struct target *target, const struct fs_spec *fs);

/* Leaves the device free for others to mount, if it was claimed. */
void block_let_go(struct target *target);

/* A file and a filesystem in memory use some of these too. */
int block_reset(struct target *target, const struct fs_spec *fs, struct error *err);
int block_flush(const struct target *target, struct error *err);
int block_room(const struct target *target, struct room *room, struct error *err);
int block_drop_caches(struct target *target, struct error *err);

#define BLOCK_OPERATIONS                                                                  \
	.is_device = true, .is_volume = true, .reset = block_reset, .flush = block_flush, \
	.room = block_room, .drop_caches = block_drop_caches

#endif
