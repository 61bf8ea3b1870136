// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>

#include "compat/compat.h"
#include "queue/impair/delay.h"
#include "queue/engine.h"

#define COMPLAINT_INTERVAL (30 * HZ)

/* For each CPU. Each that sleeps is a thread, which needs memory just when that is short. */
#define MAX_WORKERS 16

/* Sets up all but the medium. */
int mdram_engine_init(struct mdram_engine *engine, unsigned int nr_queues, const char *name)
{
	unsigned int i;

	engine->queues = kvcalloc(nr_queues, sizeof(*engine->queues), GFP_KERNEL);
	if (!engine->queues)
		return -ENOMEM;
	engine->workers = alloc_workqueue("%s", WQ_MEM_RECLAIM | WQ_PERCPU, MAX_WORKERS, name);
	if (!engine->workers) {
		kvfree(engine->queues);
		return -ENOMEM;
	}

	engine->nr_queues = nr_queues;
	spin_lock_init(&engine->global_lock);
	ratelimit_state_init(&engine->complaints, COMPLAINT_INTERVAL, 1);
	ratelimit_set_flags(&engine->complaints, RATELIMIT_MSG_ON_RELEASE);
	for (i = 0; i < nr_queues; i++) {
		struct mdram_queue *queue = &engine->queues[i];

		spin_lock_init(&queue->lock);
		spin_lock_init(&queue->list_lock);
		queue->engine = engine;
		INIT_LIST_HEAD(&queue->polled);
		mdram_delay_init(queue);
	}
	return 0;
}

/* All I/O has ended, but the worker or timer that ended the last may still be running. */
void mdram_engine_destroy(struct mdram_engine *engine)
{
	unsigned int i;

	destroy_workqueue(engine->workers);
	for (i = 0; i < engine->nr_queues; i++)
		hrtimer_cancel(&engine->queues[i].timer);
	kvfree(engine->queues);
}

/*
 * Lets I/O run at full speed until mdram_engine_throttle(), and ends the I/O that is waiting: at a
 * low bandwidth that could have hours to go. The two nest, and the caller serialises them.
 */
void mdram_engine_unthrottle(struct mdram_engine *engine)
{
	unsigned int i;

	engine->lifts++;
	if (!test_and_clear_bit(MDRAM_MEDIUM_THROTTLED, &engine->medium.flags))
		return;
	/* A command is booked and listed inside RCU. */
	synchronize_rcu_expedited();
	atomic64_set(&engine->throttle.busy_until, 0);
	for (i = 0; i < engine->nr_queues; i++)
		mdram_delay_flush(&engine->queues[i]);
}

/* Puts the throttle's settings in force, if it has any. */
void mdram_engine_throttle(struct mdram_engine *engine)
{
	if (--engine->lifts)
		return;
	/* Pairs with mdram_delay_add(), which must not book a command at the old speed. */
	smp_mb__before_atomic();
	if (engine->throttle.bandwidth || engine->throttle.latency)
		set_bit(MDRAM_MEDIUM_THROTTLED, &engine->medium.flags);
}

u64 mdram_engine_counter(struct mdram_engine *engine, enum mdram_counter counter)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < engine->nr_queues; i++)
		sum += READ_ONCE(engine->queues[i].counters[counter]);
	return sum;
}
