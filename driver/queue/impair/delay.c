// SPDX-License-Identifier: GPL-2.0
/*
 * A timer fires late by the time that its CPU needs to wake up, which can be much of a short
 * latency. So it is set early by a lead, and the lead takes in a share of each error. The errors
 * then add up to no less than zero: one I/O may end a little early, but the disk is never faster.
 */

#include "compat/compat.h"
#include "queue/impair/delay.h"

#define LEAD_SHARE 8

/* A longer stall is no fault of waking up, and is not made up for. */
#define MAX_LEAD_NS (250 * NSEC_PER_USEC)

static struct mdram_delayed *first_delayed(struct mdram_delay_line *line)
{
	lockdep_assert_held(&line->lock);
	return list_first_entry_or_null(&line->list, struct mdram_delayed, link);
}

/* Only this starts the timer, so its function never asks for a restart. */
static void start_timer(struct mdram_delay_line *line)
{
	struct mdram_delayed *first = first_delayed(line);

	if (first)
		hrtimer_start(&line->timer, first->due - line->lead, HRTIMER_MODE_ABS);
}

static void end_all(struct list_head *list)
{
	struct mdram_delayed *delayed, *next;

	list_for_each_entry_safe(delayed, next, list, link)
		delayed->end(delayed);
}

/* Moves to @ready the I/O that the timer was set for, and those whose time has come. */
static void take_due(struct mdram_delay_line *line, u64 now, struct list_head *ready)
{
	struct mdram_delayed *delayed = first_delayed(line);
	s64 error;

	/* A flush may have come between the expiry and this. */
	if (!delayed || delayed->due - line->lead > now)
		return;

	error = min_t(s64, now - delayed->due, MAX_LEAD_NS);
	line->lead = clamp_t(s64, line->lead + error / LEAD_SHARE, 0, MAX_LEAD_NS);
	do {
		list_move_tail(&delayed->link, ready);
		delayed = first_delayed(line);
	} while (delayed && delayed->due <= now);
}

static enum hrtimer_restart timer_fn(struct hrtimer *timer)
{
	struct mdram_delay_line *line = container_of(timer, struct mdram_delay_line, timer);
	unsigned long flags;
	LIST_HEAD(ready);

	spin_lock_irqsave(&line->lock, flags);
	take_due(line, ktime_get_ns(), &ready);
	start_timer(line);
	spin_unlock_irqrestore(&line->lock, flags);
	end_all(&ready);
	return HRTIMER_NORESTART;
}

void mdram_delay_init(struct mdram_delay_line *line)
{
	spin_lock_init(&line->lock);
	INIT_LIST_HEAD(&line->list);
	hrtimer_setup(&line->timer, timer_fn, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/* The line is empty, but the timer that ended its last I/O may still be running. */
void mdram_delay_destroy(struct mdram_delay_line *line)
{
	hrtimer_cancel(&line->timer);
}

/* Lists the I/O by the time that it is due. That is nearly always last. */
void mdram_delay_add(struct mdram_delay_line *line, struct mdram_delayed *delayed)
{
	struct mdram_delayed *earlier;
	unsigned long flags;

	spin_lock_irqsave(&line->lock, flags);
	list_for_each_entry_reverse(earlier, &line->list, link) {
		if (earlier->due <= delayed->due)
			break;
	}
	list_add(&delayed->link, &earlier->link);
	if (delayed == first_delayed(line))
		start_timer(line);
	spin_unlock_irqrestore(&line->lock, flags);
}

/* Ends all the line's I/O now. */
void mdram_delay_flush(struct mdram_delay_line *line)
{
	LIST_HEAD(all);

	spin_lock_irq(&line->lock);
	list_splice_init(&line->list, &all);
	line->lead = 0;
	spin_unlock_irq(&line->lock);
	end_all(&all);
}
