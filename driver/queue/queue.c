// SPDX-License-Identifier: GPL-2.0

#include "queue/queue.h"

/* A buffered writer learns of this late or never, so the log says it too. */
static void complain(struct mdram_engine *engine, const struct bio *bio)
{
	atomic64_inc(&engine->failed_allocations);
	if (__ratelimit(&engine->complaints))
		pr_warn("%s: a write failed for want of memory: %s\n",
			bio->bi_bdev->bd_disk->disk_name,
			mdram_medium_shortage(&engine->medium, bio));
}

/* Counts a bio by its result, and returns that. Its @waits count whatever the result. */
static int count(struct mdram_queue *queue, const struct bio *bio, int err,
		 struct mdram_waits *waits)
{
	enum mdram_counter ios = MDRAM_DISCARDS;

	if (err == -ENOSPC)
		complain(queue->engine, bio);
	if (err && !waits->count)
		return err;

	if (bio_op(bio) == REQ_OP_READ)
		ios = MDRAM_READS;
	else if (bio_op(bio) == REQ_OP_WRITE)
		ios = MDRAM_WRITES;

	mdram_timed_lock(&queue->lock, waits);
	if (!err)
		mdram_queue_count(queue, ios, 1, bio->bi_iter.bi_size);
	if (waits->count)
		mdram_queue_count(queue, MDRAM_LOCK_CONTENTIONS, waits->count, waits->ns);
	spin_unlock(&queue->lock);
	return err;
}

static bool locks_globally(const struct mdram_engine *engine)
{
	return mdram_medium_test(&engine->medium, MDRAM_MEDIUM_GLOBAL_LOCK);
}

/* Does not sleep. Returns what mdram_medium_try() does. */
int mdram_queue_try(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	struct mdram_waits waits = {};
	int err;

	if (locks_globally(engine)) {
		mdram_timed_lock(&engine->global_lock, &waits);
		err = mdram_medium_try(&engine->medium, bio);
		spin_unlock(&engine->global_lock);
	} else {
		err = mdram_medium_try(&engine->medium, bio);
	}
	return count(queue, bio, err, &waits);
}

/* May sleep, and its result is final. */
int mdram_queue_run(struct mdram_queue *queue, struct bio *bio)
{
	struct mdram_engine *engine = queue->engine;
	spinlock_t *global_lock = locks_globally(engine) ? &engine->global_lock : NULL;
	struct mdram_waits waits = {};

	return count(queue, bio, mdram_medium_run(&engine->medium, bio, global_lock, &waits),
		     &waits);
}
