/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out a bio on a queue: the medium's work, with the locking mode and the counters. */
#ifndef MDRAM_QUEUE_QUEUE_H
#define MDRAM_QUEUE_QUEUE_H

#include "queue/engine.h"

int mdram_queue_try(struct mdram_queue *queue, struct bio *bio);
int mdram_queue_run(struct mdram_queue *queue, struct bio *bio);

/* Adds @times to the counter @events, and @amount to the next. sysfs reads them with no lock. */
static __always_inline void mdram_queue_count(struct mdram_queue *queue, enum mdram_counter events,
					      u64 times, u64 amount)
{
	lockdep_assert_held(&queue->lock);
	WRITE_ONCE(queue->counters[events], queue->counters[events] + times);
	WRITE_ONCE(queue->counters[events + 1], queue->counters[events + 1] + amount);
}

static __always_inline bool __mdram_queue_try_fast(struct mdram_queue *queue, struct bio *bio,
						   bool write)
{
	bool done;

	if (unlikely(!spin_trylock(&queue->lock)))
		return false;
	done = mdram_medium_try_fast(&queue->engine->medium, bio, write);
	if (likely(done))
		mdram_queue_count(queue, write ? MDRAM_WRITES : MDRAM_READS, 1,
				  bio->bi_iter.bi_size);
	spin_unlock(&queue->lock);
	return done;
}

/* The short way for a small read or write. Returns false where it takes mdram_queue_try(). */
static __always_inline bool mdram_queue_try_fast(struct mdram_queue *queue, struct bio *bio)
{
	/* Metadata goes the long way, where the store learns that it holds a filesystem. */
	blk_opf_t op = bio->bi_opf & (REQ_OP_MASK | REQ_META);

	if (op == REQ_OP_READ)
		return __mdram_queue_try_fast(queue, bio, false);
	return op == REQ_OP_WRITE && __mdram_queue_try_fast(queue, bio, true);
}

#endif
