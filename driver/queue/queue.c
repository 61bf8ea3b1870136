// SPDX-License-Identifier: GPL-2.0

#include <linux/ktime.h>

#include "queue/queue.h"

/* sysfs reads the counters with no lock. */
static __always_inline void add(struct mdram_queue *queue, enum mdram_counter counter, u64 amount)
{
	lockdep_assert_held(&queue->lock);
	WRITE_ONCE(queue->counters[counter], queue->counters[counter] + amount);
}

static void count_wait(struct mdram_queue *queue, u64 nanoseconds)
{
	add(queue, MDRAM_LOCK_CONTENTIONS, 1);
	add(queue, MDRAM_LOCK_WAIT_NS, nanoseconds);
}

static __always_inline void count_bio(struct mdram_queue *queue, const struct bio *bio)
{
	enum mdram_counter ios = MDRAM_DISCARDS;

	if (bio_op(bio) == REQ_OP_READ)
		ios = MDRAM_READS;
	else if (likely(bio_op(bio) == REQ_OP_WRITE))
		ios = MDRAM_WRITES;
	add(queue, ios, 1);
	add(queue, ios + 1, bio->bi_iter.bi_size);
}

static noinline void count_contended(struct mdram_queue *queue, const struct bio *bio)
{
	u64 start = ktime_get_ns();
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	count_wait(queue, ktime_get_ns() - start);
	count_bio(queue, bio);
	spin_unlock_irqrestore(&queue->lock, flags);
}

static __always_inline void count(struct mdram_queue *queue, const struct bio *bio)
{
	unsigned long flags;

	if (likely(spin_trylock_irqsave(&queue->lock, flags))) {
		count_bio(queue, bio);
		spin_unlock_irqrestore(&queue->lock, flags);
	} else {
		count_contended(queue, bio);
	}
}

static noinline int try_serial(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	unsigned long flags;
	u64 waited = 0;
	int err;

	if (!spin_trylock(&engine->global_lock)) {
		u64 start = ktime_get_ns();

		spin_lock(&engine->global_lock);
		waited = ktime_get_ns() - start;
	}
	err = mdram_medium_try(&engine->medium, bio);
	spin_unlock(&engine->global_lock);

	if (waited) {
		spin_lock_irqsave(&queue->lock, flags);
		count_wait(queue, waited);
		spin_unlock_irqrestore(&queue->lock, flags);
	}
	return err;
}

/* Does not sleep. Returns what mdram_medium_try() does. */
int mdram_queue_try(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	int err;

	if (unlikely(READ_ONCE(engine->locking) == MDRAM_LOCKING_GLOBAL))
		err = try_serial(queue, bio);
	else
		err = mdram_medium_try(&engine->medium, bio);
	if (likely(!err))
		count(queue, bio);
	return err;
}

/* May sleep, and its result is final. */
int mdram_queue_run(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	bool serial = READ_ONCE(engine->locking) == MDRAM_LOCKING_GLOBAL;
	int err;

	err = mdram_medium_run(&engine->medium, bio, serial ? &engine->global_lock : NULL);
	if (!err)
		count(queue, bio);
	return err;
}
