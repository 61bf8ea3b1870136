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

/* When an I/O that comes now may begin if there is no stall, or 0 for at once. */
static u64 due_of(struct mdram_hold *hold, enum mdram_io_kind kind)
{
	lockdep_assert_held(&hold->lock);
	if (kind == MDRAM_IO_FLUSH && hold->flush_latency)
		return ktime_get_ns() + hold->flush_latency;
	if (kind == MDRAM_IO_DIRECT_WRITE && ktime_get_ns() < hold->direct_due)
		return hold->direct_due;
	return 0;
}

/**
 * mdram_hold_take() - keep an I/O that has just come, if it has to wait
 * @hold: the device's
 * @delayed: the I/O. Its end function is called, in any context, when the wait is over.
 * @kind: what it is
 *
 * Return: true if it was kept. Its wait may be over already.
 */
bool mdram_hold_take(struct mdram_hold *hold, struct mdram_delayed *delayed,
		     enum mdram_io_kind kind)
{
	bool taken = true;

	if (kind == MDRAM_IO_OTHER && !mdram_medium_test(hold->medium, MDRAM_MEDIUM_STALLED))
		return false;

	/* Once the I/O has ended, only this keeps the device from going. */
	rcu_read_lock();
	spin_lock(&hold->lock);
	delayed->due = due_of(hold, kind);
	if (mdram_medium_test(hold->medium, MDRAM_MEDIUM_STALLED))
		list_add_tail(&delayed->link,
			      kind == MDRAM_IO_FLUSH ? &hold->stalled_flushes : &hold->stalled);
	else if (delayed->due)
		mdram_delay_add(&hold->line, delayed);
	else
		taken = false;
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

static void release(struct mdram_hold *hold, struct list_head *list, enum mdram_io_kind kind)
{
	struct mdram_delayed *delayed, *next;

	list_for_each_entry_safe(delayed, next, list, link) {
		if (!mdram_hold_take(hold, delayed, kind))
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
	/* A flush need not cover a write that had not ended, so it goes first. */
	release(hold, &flushes, MDRAM_IO_FLUSH);
	release(hold, &others, MDRAM_IO_OTHER);
}

/* The flushes that are waiting for the old latency go ahead, and so do direct writes. */
void mdram_hold_set_flush_latency(struct mdram_hold *hold, u64 latency)
{
	spin_lock(&hold->lock);
	WRITE_ONCE(hold->flush_latency, latency);
	assign_bit(MDRAM_MEDIUM_SLOW_FLUSH, &hold->medium->flags, latency);
	spin_unlock(&hold->lock);
	mdram_delay_flush(&hold->line);
}

/* Direct writes that come within MDRAM_HOLD_NS wait until then. Nothing has to end this. */
void mdram_hold_direct_writes(struct mdram_hold *hold)
{
	spin_lock(&hold->lock);
	hold->direct_due = ktime_get_ns() + MDRAM_HOLD_NS;
	spin_unlock(&hold->lock);
}
