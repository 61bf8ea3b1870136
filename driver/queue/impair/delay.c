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

static struct mdram_command *first_delayed(struct mdram_queue *queue)
{
	lockdep_assert_held(&queue->list_lock);
	return list_first_entry_or_null(&queue->delayed, struct mdram_command, link);
}

/* Only this starts the timer, so its function never asks for a restart. */
static void start_timer(struct mdram_queue *queue)
{
	struct mdram_command *first = first_delayed(queue);

	if (first)
		hrtimer_start(&queue->timer, first->time - queue->lead, HRTIMER_MODE_ABS);
}

static void end_all(struct list_head *commands)
{
	struct mdram_command *command, *next;

	list_for_each_entry_safe(command, next, commands, link)
		command->end(command);
}

/* Moves to @due the command that the timer was set for, and those whose time has come. */
static void take_due(struct mdram_queue *queue, u64 now, struct list_head *due)
{
	struct mdram_command *command = first_delayed(queue);
	s64 error;

	/* A flush may have come between the expiry and this. */
	if (!command || command->time - queue->lead > now)
		return;

	error = min_t(s64, now - command->time, MAX_LEAD_NS);
	queue->lead = clamp_t(s64, queue->lead + error / LEAD_SHARE, 0, MAX_LEAD_NS);
	do {
		list_move_tail(&command->link, due);
		command = first_delayed(queue);
	} while (command && command->time <= now);
}

static enum hrtimer_restart timer_fn(struct hrtimer *timer)
{
	struct mdram_queue *queue = container_of(timer, struct mdram_queue, timer);
	unsigned long flags;
	LIST_HEAD(due);

	spin_lock_irqsave(&queue->list_lock, flags);
	take_due(queue, ktime_get_ns(), &due);
	start_timer(queue);
	spin_unlock_irqrestore(&queue->list_lock, flags);
	end_all(&due);
	return HRTIMER_NORESTART;
}

void mdram_delay_init(struct mdram_queue *queue)
{
	INIT_LIST_HEAD(&queue->delayed);
	hrtimer_setup(&queue->timer, timer_fn, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/* Lists the command by the time that it is due. That is nearly always last. */
static void insert(struct mdram_queue *queue, struct mdram_command *command)
{
	struct mdram_command *earlier;
	unsigned long flags;

	spin_lock_irqsave(&queue->list_lock, flags);
	list_for_each_entry_reverse(earlier, &queue->delayed, link) {
		if (earlier->time <= command->time)
			break;
	}
	list_add(&command->link, &earlier->link);
	if (command == first_delayed(queue))
		start_timer(queue);
	spin_unlock_irqrestore(&queue->list_lock, flags);
}

/* Returns true if the finished command is not yet due, and now belongs to the timer. */
bool mdram_delay_add(struct mdram_command *command)
{
	struct mdram_engine *engine = command->queue->engine;
	bool early = false;

	/* For mdram_engine_unthrottle(), and so that the queue outlives insert(). */
	rcu_read_lock();
	if (test_bit_acquire(MDRAM_MEDIUM_THROTTLED, &engine->medium.flags)) {
		command->time =
			mdram_throttle_due(&engine->throttle, command->time, command->bytes);
		early = command->time > ktime_get_ns();
	}
	if (early)
		insert(command->queue, command);
	rcu_read_unlock();
	return early;
}

/* Ends all the queue's delayed commands now. */
void mdram_delay_flush(struct mdram_queue *queue)
{
	LIST_HEAD(all);

	spin_lock_irq(&queue->list_lock);
	list_splice_init(&queue->delayed, &all);
	queue->lead = 0;
	spin_unlock_irq(&queue->list_lock);
	end_all(&all);
}
