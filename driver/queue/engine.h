/* SPDX-License-Identifier: GPL-2.0 */
/* A device's I/O path below the front ends: its queues, and what they have in common. */
#ifndef MDRAM_QUEUE_ENGINE_H
#define MDRAM_QUEUE_ENGINE_H

#include <linux/hrtimer.h>
#include <linux/ratelimit.h>
#include <linux/workqueue.h>

#include "medium/medium.h"
#include "queue/impair/throttle.h"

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
 * @counters: enum mdram_counter
 * @engine: its owner
 * @list_lock: covers both lists, @lead and the starting of @timer, whose interrupt takes it too
 * @polled: blk-mq requests that are done, and wait to be polled
 * @delayed: commands that are done, and wait for the throttle, earliest first
 * @timer: expires when the first of those is due
 * @lead: nanoseconds by which @timer is set early
 */
struct mdram_queue {
	spinlock_t lock; /* counters */
	u64 counters[MDRAM_NR_COUNTERS];
	struct mdram_engine *engine;
	spinlock_t list_lock; /* polled, delayed, timer */
	struct list_head polled;
	struct list_head delayed;
	struct hrtimer timer;
	u64 lead;
} ____cacheline_aligned_in_smp;

/**
 * struct mdram_engine - the I/O path of one device
 * @queues: the queues
 * @nr_queues: how many
 * @workers: for I/O that has to sleep. Each device has its own, so one can swap to another.
 * @medium: the contents
 * @throttle: the speed
 * @lifts: callers that keep the throttle out of force
 * @global_lock: with MDRAM_MEDIUM_GLOBAL_LOCK, every queue holds it across each copy. It protects
 *               nothing, being there to be a bottleneck, so a switch needs no care.
 * @failed_allocations: I/Os that ended for want of memory
 * @complaints: spaces out the log messages about those
 */
struct mdram_engine {
	struct mdram_queue *queues;
	unsigned int nr_queues;
	struct workqueue_struct *workers;
	struct mdram_medium medium;
	struct mdram_throttle throttle;
	unsigned int lifts;
	spinlock_t global_lock ____cacheline_aligned_in_smp;
	atomic64_t failed_allocations;
	struct ratelimit_state complaints;
};

int mdram_engine_init(struct mdram_engine *engine, unsigned int nr_queues, const char *name);
void mdram_engine_destroy(struct mdram_engine *engine);
void mdram_engine_unthrottle(struct mdram_engine *engine);
void mdram_engine_throttle(struct mdram_engine *engine);
u64 mdram_engine_counter(struct mdram_engine *engine, enum mdram_counter counter);

#endif
