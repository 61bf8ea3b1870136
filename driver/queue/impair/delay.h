/* SPDX-License-Identifier: GPL-2.0 */
/* Holds I/O on a timer until it is due. */
#ifndef MDRAM_QUEUE_IMPAIR_DELAY_H
#define MDRAM_QUEUE_IMPAIR_DELAY_H

#include <linux/hrtimer.h>
#include <linux/list.h>
#include <linux/spinlock.h>

/**
 * struct mdram_delayed - an I/O that waits
 * @due: when the wait ends, as ktime_get_ns()
 * @end: called then, maybe in the timer's interrupt
 * @link: in its delay line
 */
struct mdram_delayed {
	u64 due;
	void (*end)(struct mdram_delayed *delayed);
	struct list_head link;
};

/**
 * struct mdram_delay_line - the I/O that waits for one timer
 * @lock: covers @list, @lead and the starting of @timer, whose interrupt takes it too
 * @list: struct mdram_delayed, earliest first
 * @timer: expires when the first of those is due
 * @lead: nanoseconds by which @timer is set early
 */
struct mdram_delay_line {
	spinlock_t lock; /* list, timer, lead */
	struct list_head list;
	struct hrtimer timer;
	u64 lead;
} ____cacheline_aligned_in_smp;

void mdram_delay_init(struct mdram_delay_line *line);
void mdram_delay_destroy(struct mdram_delay_line *line);
void mdram_delay_add(struct mdram_delay_line *line, struct mdram_delayed *delayed);
void mdram_delay_flush(struct mdram_delay_line *line);

#endif
