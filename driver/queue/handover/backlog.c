// SPDX-License-Identifier: GPL-2.0

#include <linux/blkdev.h>
#include <linux/ktime.h>
#include <linux/sched/stat.h>

#include "queue/handover/backlog.h"
#include "queue/handover/idle.h"

/* After this much, a helper lets the other work on its CPU have a turn. */
#define TURN_BYTES SZ_8M

/* Brief company is normal: the end of a write often wakes a filesystem's worker. */
#define CROWDED_WEIGHT SZ_2M

static struct bio *pop(struct mdram_backlog *backlog)
{
	struct bio *bio = bio_list_pop(&backlog->bios);

	lockdep_assert_held(&backlog->lock);
	if (bio)
		WRITE_ONCE(backlog->weight, backlog->weight - mdram_backlog_weight(bio));
	return bio;
}

/*
 * Carries out a write on this CPU's queue and ends it. Returns false if it would have to sleep.
 * A bio has no room for its time of arrival, so the statistics count it as in flight from here.
 */
static bool carry_out(struct mdram_backlog *backlog, struct bio *bio, bool may_sleep)
{
	struct mdram_queue *queue =
		&backlog->set->queue[raw_smp_processor_id() % backlog->set->count];
	bool accounted = blk_queue_io_stat(bdev_get_queue(bio->bi_bdev));
	/* A start cannot be taken back, so a try that may fail is counted afterwards. */
	unsigned long start = accounted && may_sleep ? bio_start_io_acct(bio) : jiffies;
	int err = mdram_queue_try_fast(queue, bio) ? 0 : mdram_queue_try(queue, bio);

	if (err == -ENOMEM || err == -EAGAIN) {
		if (!may_sleep)
			return false;
		err = mdram_queue_run(queue, bio);
	}
	if (accounted && !may_sleep)
		mdram_compat_start_io_acct(bio, start);
	if (accounted)
		bio_end_io_acct(bio, start);

	/* Before the submitter can learn of the end, and send its next write. */
	atomic_dec(&backlog->unfinished);
	if (err)
		bio->bi_status = errno_to_blk_status(err);
	bio_endio(bio);
	return true;
}

/* Returns the helper's next write. If there is none, the helper is no longer active. */
static struct bio *pop_or_retire(struct mdram_helper *helper)
{
	struct mdram_backlog *backlog = helper->backlog;
	struct bio *bio;
	bool crowded;

	if (single_task_running())
		helper->in_company = 0;
	crowded = helper->in_company >= CROWDED_WEIGHT;

	spin_lock(&backlog->lock);
	bio = pop(backlog);
	if (bio) {
		helper->in_company += mdram_backlog_weight(bio);
	} else {
		if (helper->cpu != MDRAM_NO_CPU)
			mdram_idle_release(helper->cpu, !crowded);
		WRITE_ONCE(backlog->active, backlog->active & ~BIT(helper - backlog->helper));
	}
	if (helper->cpu != MDRAM_NO_CPU)
		WRITE_ONCE(backlog->crowded, bio && crowded);
	spin_unlock(&backlog->lock);
	return bio;
}

/* mdbench knows the device's threads by this name. */
static void mdram_helper_work(struct work_struct *work)
{
	struct mdram_helper *helper = container_of(work, struct mdram_helper, work);
	struct mdram_backlog *backlog = helper->backlog;
	struct mdram_queue_set *set = backlog->set;
	size_t bytes = 0;

	while (bytes < TURN_BYTES) {
		struct bio *bio = pop_or_retire(helper);
		u64 start;

		if (!bio)
			return;
		start = ktime_get_ns();
		bytes += bio->bi_iter.bi_size;
		if (helper->cpu != MDRAM_NO_CPU)
			atomic64_inc(&set->handed_over);
		carry_out(backlog, bio, true);
		atomic64_add(ktime_get_ns() - start, &set->handover_ns);
		cond_resched();
	}
	queue_work(set->workers, work);
}

void mdram_backlog_init(struct mdram_backlog *backlog, struct mdram_queue_set *set)
{
	unsigned int i;

	spin_lock_init(&backlog->lock);
	bio_list_init(&backlog->bios);
	backlog->set = set;
	for (i = 0; i < ARRAY_SIZE(backlog->helper); i++) {
		INIT_WORK(&backlog->helper[i].work, mdram_helper_work);
		backlog->helper[i].backlog = backlog;
	}
}

/* Makes the current task hold the backlog, unless it is in use. The calls below need that. */
bool mdram_backlog_enter(struct mdram_backlog *backlog)
{
	bool is_free;

	spin_lock(&backlog->lock);
	is_free = !backlog->held && (!backlog->active || backlog->owner == current);
	if (is_free) {
		backlog->held = true;
		WRITE_ONCE(backlog->owner, current);
	}
	spin_unlock(&backlog->lock);
	return is_free;
}

/* Returns the weight of all that now waits. */
size_t mdram_backlog_add(struct mdram_backlog *backlog, struct bio *bio)
{
	size_t weight;

	atomic_inc(&backlog->unfinished);
	spin_lock(&backlog->lock);
	weight = backlog->weight + mdram_backlog_weight(bio);
	WRITE_ONCE(backlog->weight, weight);
	bio_list_add(&backlog->bios, bio);
	spin_unlock(&backlog->lock);
	return weight;
}

/* The lock also keeps @cpu online, since going offline waits for every RCU reader. */
static void activate(struct mdram_backlog *backlog, unsigned int index, int cpu)
{
	struct mdram_helper *helper = &backlog->helper[index];

	lockdep_assert_held(&backlog->lock);
	WRITE_ONCE(backlog->active, backlog->active | BIT(index));
	helper->cpu = cpu;
	helper->in_company = CROWDED_WEIGHT;
	queue_work_on(cpu == MDRAM_NO_CPU ? WORK_CPU_UNBOUND : cpu, backlog->set->workers,
		      &helper->work);
}

/* Starts one more helper, if there is an idle CPU for it. */
bool mdram_backlog_call_helper(struct mdram_backlog *backlog)
{
	int cpu = MDRAM_NO_CPU;
	unsigned int i;

	spin_lock(&backlog->lock);
	/* A helper that has yet to return would be queued on its old CPU. */
	for (i = 0; i < MDRAM_MAX_HELPERS; i++) {
		if (!(backlog->active & BIT(i)) && !work_busy(&backlog->helper[i].work))
			break;
	}
	if (i < MDRAM_MAX_HELPERS)
		cpu = mdram_idle_claim();
	if (cpu != MDRAM_NO_CPU)
		activate(backlog, i, cpu);
	spin_unlock(&backlog->lock);
	return cpu != MDRAM_NO_CPU;
}

/* For writes that the owner will not do. It is not needed if a helper in @enough is active. */
static void call_stand_in(struct mdram_backlog *backlog, unsigned long enough)
{
	if (!bio_list_empty(&backlog->bios) && !(backlog->active & enough))
		activate(backlog, MDRAM_STAND_IN, MDRAM_NO_CPU);
}

/* The owner carries out the writes beyond a weight of @keep. It does not sleep. */
void mdram_backlog_work(struct mdram_backlog *backlog, size_t keep)
{
	struct bio *bio;

	do {
		spin_lock(&backlog->lock);
		bio = bio_list_peek(&backlog->bios);
		bio = bio && backlog->weight - mdram_backlog_weight(bio) >= keep ? pop(backlog)
										 : NULL;
		spin_unlock(&backlog->lock);
	} while (bio && carry_out(backlog, bio, false));
	if (!bio)
		return;

	spin_lock(&backlog->lock);
	WRITE_ONCE(backlog->weight, backlog->weight + mdram_backlog_weight(bio));
	bio_list_add_head(&backlog->bios, bio);
	call_stand_in(backlog, BIT(MDRAM_STAND_IN));
	spin_unlock(&backlog->lock);
}

/*
 * Whatever still waits is left to a helper. An owner that @sleeps frees its CPU, so that helps too:
 * another may have been taken meanwhile by a task that no helper can displace.
 */
void mdram_backlog_leave(struct mdram_backlog *backlog, bool sleeps)
{
	spin_lock(&backlog->lock);
	call_stand_in(backlog, sleeps ? BIT(MDRAM_STAND_IN) : ULONG_MAX);
	backlog->held = false;
	spin_unlock(&backlog->lock);
}
