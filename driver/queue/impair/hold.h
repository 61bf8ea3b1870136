/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps I/O waiting before it has any effect: all of it during a stall, and flushes or direct
 * writes for a time.
 */
#ifndef MDRAM_QUEUE_IMPAIR_HOLD_H
#define MDRAM_QUEUE_IMPAIR_HOLD_H

#include "medium/medium.h"
#include "queue/impair/delay.h"

enum mdram_io_kind {
	MDRAM_IO_FLUSH, /* or a write that begins with one */
	MDRAM_IO_DIRECT_WRITE,
	MDRAM_IO_OTHER,
};

/**
 * struct mdram_hold - the I/O of one device that has yet to begin
 * @lock: covers the next four, MDRAM_MEDIUM_STALLED, and additions to @line
 * @flush_latency: nanoseconds that a flush waits, or 0
 * @direct_due: direct writes wait until this time, as ktime_get_ns()
 * @stalled: struct mdram_delayed, of the I/O that waits for the stall to end, but for flushes
 * @stalled_flushes: likewise of those
 * @medium: has the flags
 * @line: the flushes and the direct writes that wait for their time
 */
struct mdram_hold {
	spinlock_t lock; /* flush_latency, direct_due, stalled, stalled_flushes */
	u64 flush_latency;
	u64 direct_due;
	struct list_head stalled;
	struct list_head stalled_flushes;
	struct mdram_medium *medium;
	struct mdram_delay_line line;
};

void mdram_hold_init(struct mdram_hold *hold, struct mdram_medium *medium);
void mdram_hold_destroy(struct mdram_hold *hold);

bool mdram_hold_take(struct mdram_hold *hold, struct mdram_delayed *delayed,
		     enum mdram_io_kind kind);
bool mdram_hold_has_stalled_io(struct mdram_hold *hold);
void mdram_hold_set_stall(struct mdram_hold *hold, bool stall);
void mdram_hold_set_flush_latency(struct mdram_hold *hold, u64 latency);
void mdram_hold_direct_writes(struct mdram_hold *hold);

#endif
