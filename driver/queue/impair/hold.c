// SPDX-License-Identifier: GPL-2.0

#include "queue/impair/hold.h"

/* @hold is zeroed. */
void mdram_hold_init(struct mdram_hold *hold, struct mdram_medium *medium)
{
	spin_lock_init(&hold->lock);
	INIT_LIST_HEAD(&hold->stalled);
	INIT_LIST_HEAD(&hold->stalled_flushes);
	hold->medium = medium;
	mdram_delay_init(&hold->line);
}

/* It holds no I/O. */
void mdram_hold_destroy(struct mdram_hold *hold)
{
	mdram_delay_destroy(&hold->line);
}

/**
 * mdram_hold_take() - keep an I/O that has just come, if it has to wait
 * @hold: the device's
 * @delayed: the I/O. Its end function is called, in any context, when the wait is over.
 * @flushes: whether it begins with a flush
 *
 * Return: true if it was kept. Its wait may be over already.
 */
bool mdram_hold_take(struct mdram_hold *hold, struct mdram_delayed *delayed, bool flushes)
{
	bool taken = true;

	if (!flushes && !mdram_medium_test(hold->medium, MDRAM_MEDIUM_STALLED))
		return false;

	/* Once the I/O has ended, only this keeps the device from going. */
	rcu_read_lock();
	spin_lock(&hold->lock);
	if (mdram_medium_test(hold->medium, MDRAM_MEDIUM_STALLED)) {
		list_add_tail(&delayed->link, flushes ? &hold->stalled_flushes : &hold->stalled);
	} else if (flushes && hold->flush_latency) {
		delayed->due = ktime_get_ns() + hold->flush_latency;
		mdram_delay_add(&hold->line, delayed);
	} else {
		taken = false;
	}
	spin_unlock(&hold->lock);
	rcu_read_unlock();
	return taken;
}

bool mdram_hold_has_stalled_io(struct mdram_hold *hold)
{
	bool has;

	spin_lock(&hold->lock);
	has = !list_empty(&hold->stalled) || !list_empty(&hold->stalled_flushes);
	spin_unlock(&hold->lock);
	return has;
}

static void release(struct mdram_hold *hold, struct list_head *list, bool flushes)
{
	struct mdram_delayed *delayed, *next;

	list_for_each_entry_safe(delayed, next, list, link) {
		if (!mdram_hold_take(hold, delayed, flushes))
			delayed->end(delayed);
		cond_resched();
	}
}

/* Waits for no I/O, and takes no lock whose holder might. */
void mdram_hold_set_stall(struct mdram_hold *hold, bool stall)
{
	LIST_HEAD(flushes);
	LIST_HEAD(others);

	spin_lock(&hold->lock);
	assign_bit(MDRAM_MEDIUM_STALLED, &hold->medium->flags, stall);
	if (!stall) {
		list_splice_init(&hold->stalled, &others);
		list_splice_init(&hold->stalled_flushes, &flushes);
	}
	spin_unlock(&hold->lock);
	release(hold, &others, false);
	release(hold, &flushes, true);
}

/* The flushes that are waiting for the old latency go ahead. */
void mdram_hold_set_flush_latency(struct mdram_hold *hold, u64 latency)
{
	spin_lock(&hold->lock);
	WRITE_ONCE(hold->flush_latency, latency);
	assign_bit(MDRAM_MEDIUM_SLOW_FLUSH, &hold->medium->flags, latency);
	spin_unlock(&hold->lock);
	mdram_delay_flush(&hold->line);
}
