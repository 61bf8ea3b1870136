/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A device's queues. A queue has the medium carry out a bio, and counts it. A bio takes the first
 * path that can serve it: mdram_queue_try_fast(), mdram_queue_try(), or in a worker
 * mdram_queue_run(). Reads and overwrites write to nothing that the whole device shares, unless it
 * has a bandwidth or the global lock.
 */
#ifndef MDRAM_QUEUE_QUEUE_H
#define MDRAM_QUEUE_QUEUE_H

#include <linux/ratelimit.h>
#include <linux/workqueue.h>

#include "medium/medium.h"
#include "queue/impair/hold.h"
#include "queue/impair/impair.h"
#include "queue/impair/throttle.h"
#include "queue/room.h"

/* In the order of the columns in sysfs. They come in pairs: how many, and how much. */
enum mdram_counter {
	MDRAM_READS,
	MDRAM_READ_BYTES,
	MDRAM_WRITES,
	MDRAM_WRITE_BYTES,
	MDRAM_DISCARDS,
	MDRAM_DISCARD_BYTES,
	MDRAM_LOCK_CONTENTIONS,
	MDRAM_LOCK_WAIT_NS,
	MDRAM_NR_COUNTERS,
};

/**
 * struct mdram_queue - what the I/O of one CPU has to itself
 * @lock: covers @counters. A small I/O holds it across its copy too, not to protect the data, which
 *        any queue can reach, but because a held spinlock is an RCU read-side section for free.
 * @medium: the device's. It is here so that the fast path needs only the first cache line.
 * @counters: enum mdram_counter
 * @set: its owner
 * @polled_lock: covers @polled. It is apart from @lock because a timer's interrupt takes it.
 * @polled: blk-mq requests that are done, and wait to be polled
 */
struct mdram_queue {
	spinlock_t lock; /* counters */
	struct mdram_medium *medium;
	u64 counters[MDRAM_NR_COUNTERS];
	struct mdram_queue_set *set;
	spinlock_t polled_lock; /* polled */
	struct list_head polled;
} ____cacheline_aligned_in_smp;

/**
 * struct mdram_queue_set - the queues of one device, and what they share off the fast path
 * @queue: the queues
 * @count: how many
 * @workers: for I/O that has to sleep. Each device has its own, so one can swap to another.
 * @throttle: the speed
 * @hold: the stall, the latency of flushes, and the hold on direct writes
 * @impair: the write cache, the faults and the recording
 * @room: what it can still accept
 * @global_lock: with MDRAM_MEDIUM_GLOBAL_LOCK, every queue holds it across each copy. It protects
 *               nothing, being there to be a bottleneck, so a switch needs no care.
 * @failed_allocations: I/Os that ended for want of memory
 * @complaints: spaces out the log messages about those
 * @handed_over: writes that a helper on an idle CPU has taken
 * @handover_ns: the time that helpers have spent on writes
 */
struct mdram_queue_set {
	struct mdram_queue *queue;
	unsigned int count;
	struct workqueue_struct *workers;
	struct mdram_throttle throttle;
	struct mdram_hold hold;
	struct mdram_impair impair;
	struct mdram_room room;
	spinlock_t global_lock ____cacheline_aligned_in_smp;
	atomic64_t failed_allocations;
	struct ratelimit_state complaints;
	atomic64_t handed_over;
	atomic64_t handover_ns;
};

int mdram_queue_set_init(struct mdram_queue_set *set, struct mdram_medium *medium,
			 unsigned int count, const char *name);
void mdram_queue_set_destroy(struct mdram_queue_set *set);
u64 mdram_queue_set_counter(const struct mdram_queue_set *set, enum mdram_counter counter);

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
	done = mdram_medium_try_fast(queue->medium, bio, write);
	if (likely(done))
		mdram_queue_count(queue, write ? MDRAM_WRITES : MDRAM_READS, 1,
				  bio->bi_iter.bi_size);
	spin_unlock(&queue->lock);
	return done;
}

/* The fast path for a small read or write. Returns false if the bio needs mdram_queue_try(). */
static __always_inline bool mdram_queue_try_fast(struct mdram_queue *queue, struct bio *bio)
{
	/* Metadata takes the general path, where the store learns that it holds a filesystem. */
	blk_opf_t op = bio->bi_opf & (REQ_OP_MASK | REQ_META);

	if (op == REQ_OP_READ)
		return __mdram_queue_try_fast(queue, bio, false);
	return op == REQ_OP_WRITE && __mdram_queue_try_fast(queue, bio, true);
}

#endif
