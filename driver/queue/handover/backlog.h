/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes that one task has submitted, and that helpers on idle CPUs carry out.
 *
 * A backlog has one owner at a time, so its helpers run only where that task may. Only the owner
 * adds writes and calls helpers. The owner and the helpers all take writes, and whoever takes one
 * ends it. Nobody waits for anybody: a helper leaves when it finds none.
 *
 * No write is forgotten. While there are any, a helper is active or the owner holds the backlog,
 * and mdram_backlog_leave() sees to that as the owner lets go. For that there is one more helper,
 * the stand-in, which runs on the owner's own CPU.
 */
#ifndef MDRAM_QUEUE_HANDOVER_BACKLOG_H
#define MDRAM_QUEUE_HANDOVER_BACKLOG_H

#include "queue/queue.h"

/* More would wait for the memory, and not for a CPU. */
#define MDRAM_MAX_HELPERS 3
#define MDRAM_STAND_IN MDRAM_MAX_HELPERS

/**
 * struct mdram_helper - a worker that empties a backlog
 * @work: runs it
 * @backlog: its backlog
 * @cpu: the idle CPU that was claimed for it, or MDRAM_NO_CPU
 * @in_company: the weight that it has taken since it was last alone on its CPU
 */
struct mdram_helper {
	struct work_struct work;
	struct mdram_backlog *backlog;
	int cpu;
	size_t in_company;
};

/**
 * struct mdram_backlog - the writes of one task, on the queue of its CPU
 * @lock: covers the next five
 * @bios: the writes that nobody has begun
 * @weight: theirs together
 * @owner: only compared, never followed
 * @held: the owner is between mdram_backlog_enter() and mdram_backlog_leave()
 * @active: a bit for each helper that is queued or running
 * @crowded: a helper has found that another task wants its CPU
 * @unfinished: writes that were added, and whose copy is not yet done
 * @set: the device's queues
 * @helper: the helpers, and then the stand-in
 */
struct mdram_backlog {
	spinlock_t lock; /* bios, weight, owner, held, active */
	struct bio_list bios;
	size_t weight;
	const struct task_struct *owner;
	bool held;
	unsigned long active;
	bool crowded;
	atomic_t unfinished;
	struct mdram_queue_set *set;
	struct mdram_helper helper[MDRAM_STAND_IN + 1];
};

void mdram_backlog_init(struct mdram_backlog *backlog, struct mdram_queue_set *set);
bool mdram_backlog_enter(struct mdram_backlog *backlog);
size_t mdram_backlog_add(struct mdram_backlog *backlog, struct bio *bio);
bool mdram_backlog_call_helper(struct mdram_backlog *backlog);
void mdram_backlog_work(struct mdram_backlog *backlog, size_t keep);
void mdram_backlog_leave(struct mdram_backlog *backlog, bool sleeps);

/*
 * The work of a write, in bytes: to end one costs about as much as a short copy. That also keeps
 * the number of waiting writes low. ext4 reserves journal space for each, and would run out.
 */
static inline size_t mdram_backlog_weight(const struct bio *bio)
{
	return bio->bi_iter.bi_size + SZ_32K;
}

/* How many helpers have a CPU to themselves. It may be out of date at once. */
static inline unsigned int mdram_backlog_helpers(const struct mdram_backlog *backlog)
{
	if (READ_ONCE(backlog->crowded))
		return 0;
	return hweight_long(READ_ONCE(backlog->active) & ~BIT(MDRAM_STAND_IN));
}

#endif
