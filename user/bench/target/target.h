/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a benchmark runs. Opening a target makes every safety check and writes nothing to what
 * the user named. Whatever is made for it goes away when it is closed, or when the process dies.
 */
#ifndef BENCH_TARGET_TARGET_H
#define BENCH_TARGET_TARGET_H

#include "bench/target/kind.h"

/* For messages. It is the path, unless that is of a scratch device that a dry run has not made. */
const char *target_name(const struct target *target);

/* The open targets of one run, at most one for each variant. Zero-initialise it. */
struct target_set {
	struct target *items[MAX_VARIANTS];
	size_t count;
	struct target *held;
};

/* Opens one more, in the main thread, before any worker exists. Closing follows even a failure. */
int target_set_open(struct target_set *set, const struct target_request *request,
		    struct error *err);
int target_set_close(struct target_set *set, struct error *err);

/*
 * Call before writing to @target. Two names may be one device, so the one that was held before is
 * unmounted, emptied and left free for others.
 */
int target_set_hold(struct target_set *set, struct target *target, struct error *err);

/* Empties it. A device then gets a fresh filesystem, mounted on @target->dir, unless @fs is NULL. */
int target_reset(struct target *target, const struct fs_spec *fs, struct error *err);

/* The same for a scratch target and @disks - 1 more like it. The next two then act on all. */
int target_reset_disks(struct target *target, unsigned int disks, const struct fs_spec *fs,
		       struct error *err);

int target_flush(struct target *target, struct error *err);

/* Flushes, then drops what is cached of it. On a filesystem of ours, that is an unmount. */
int target_drop_caches(struct target *target, struct error *err);

/* Where @worker works: @target itself, unless each has a disk. */
struct target *target_disk(struct target *target, unsigned int worker);

/* Flushes that one alone. Any thread may call it. */
int target_flush_disk(const struct target *disk, struct error *err);

/* What it can take as it is now, memory allowing. @promised is memory that is about to be taken. */
int target_room(const struct target *target, uint64_t promised, struct room *room,
		struct error *err);

/* Fails, and says what would help, unless its device takes polled I/O. */
int target_check_polling(const struct target *target, struct error *err);

/* Follows target_reset(). Links, names and the like are tried only @for_tree. @traits starts zeroed. */
int target_find_traits(const struct target *target, bool for_tree, struct fs_traits *traits,
		       struct error *err);

/* Gives up what it holds now to the user. If that was made for the run, a note says how to remove it. */
void target_keep(struct target *target, struct strings *notes);

/* @fs is as for target_reset(). @cold says whether its caches will be dropped. */
void target_describe(const struct target *target, const struct fs_spec *fs, bool cold,
		     struct target_info *info, struct strings *notes);

#endif
