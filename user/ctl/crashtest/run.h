/* SPDX-License-Identifier: GPL-2.0 */
/* A recorded run of the command, from which the disk of any of its moments can be made again. */
#ifndef CTL_CRASHTEST_RUN_H
#define CTL_CRASHTEST_RUN_H

#include "ctl/crashtest/disk.h"
#include "ctl/crashtest/history.h"

/* A disk that holds all the events before @position. */
struct snapshot {
	struct control_device disk;
	size_t position;
};

struct run {
	struct history history;
	int recording; /* the driver's, which holds the data of the events; or -1 */
	struct snapshot *snapshots; /* by rising position. The first is where the command began */
	size_t snapshot_count;
};

/* About the memory that it holds. */
uint64_t run_size(const struct run *run);

/* Repeats the events from @first up to @end on @disk. */
int run_replay(const struct run *run, const struct control_device *disk, size_t first, size_t end,
	       struct error *err);

/* Makes @disk hold all the events before @position. It needs disk_destroy() in either case. */
int run_make_disk(const struct run *run, size_t position, struct control_device *disk,
		  struct error *err);

/* Adds snapshots to a long run, so that a late state costs little more than an early one. */
int run_add_snapshots(struct run *run, struct error *err);

void run_release(struct run *run);

#endif
