// SPDX-License-Identifier: GPL-2.0

#include <linux/ktime.h>

#include "queue/queue.h"

/* Takes @lock, and returns the nanoseconds that it had to wait. */
static u64 lock_timed(spinlock_t *lock) __acquires(lock)
{
	u64 start;

	if (likely(spin_trylock(lock)))
		return 0;
	start = ktime_get_ns();
	spin_lock(lock);
	return max(ktime_get_ns() - start, 1ULL);
}

/* Counts a bio by its result, and returns that. It spent @waited on the global lock. */
static int count(struct mdram_queue *queue, const struct bio *bio, int err, u64 waited)
{
	enum mdram_counter ios = MDRAM_DISCARDS;

	if (err == -ENOSPC)
		atomic64_inc(&queue->engine->failed_allocations);
	if (err)
		return err;

	if (bio_op(bio) == REQ_OP_READ)
		ios = MDRAM_READS;
	else if (bio_op(bio) == REQ_OP_WRITE)
		ios = MDRAM_WRITES;

	waited += lock_timed(&queue->lock);
	mdram_queue_count(queue, ios, bio->bi_iter.bi_size);
	if (waited)
		mdram_queue_count(queue, MDRAM_LOCK_CONTENTIONS, waited);
	spin_unlock(&queue->lock);
	return 0;
}

static bool is_serial(const struct mdram_engine *engine)
{
	return mdram_medium_is(&engine->medium, MDRAM_DETOUR_SERIAL);
}

/* Does not sleep. Returns what mdram_medium_try() does. */
int mdram_queue_try(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	u64 waited = 0;
	int err;

	if (is_serial(engine)) {
		waited = lock_timed(&engine->global_lock);
		err = mdram_medium_try(&engine->medium, bio);
		spin_unlock(&engine->global_lock);
	} else {
		err = mdram_medium_try(&engine->medium, bio);
	}
	return count(queue, bio, err, waited);
}

/* May sleep, and its result is final. */
int mdram_queue_run(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	spinlock_t *serial = is_serial(engine) ? &engine->global_lock : NULL;

	return count(queue, bio, mdram_medium_run(&engine->medium, bio, serial), 0);
}
