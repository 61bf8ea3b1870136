// SPDX-License-Identifier: GPL-2.0
/*
 * Write-back and batches of asynchronous I/O come under a plug. There a write joins the backlog
 * only once another has followed it, and the submitter does what is left when the plug ends.
 *
 * The depth of a program that submits one write at a time is unknown. It has no plug, or in some
 * kernels a plug for each write. So now and then one of its writes is handed over on trial. If the
 * next comes before that is done, it may pay.
 */

#include <linux/blkdev.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "queue/handover/handover.h"
#include "queue/handover/idle.h"

/* The least that is worth a helper. */
#define BATCH_BYTES SZ_1M
#define MIN_SINGLE_BYTES SZ_512K

/* Only helpers that wait for memory let this much gather. */
#define MAX_BACKLOG ((MDRAM_MAX_HELPERS + 1) * BATCH_BYTES)

/* In writes. A trial that fails can cost several, so each makes the next interval longer. */
#define MIN_TRIAL_INTERVAL 16
#define MAX_TRIAL_INTERVAL 8192
#define TRIAL_BACKOFF 8
#define FULL_TRUST 4

bool mdram_handover_enabled __read_mostly = true;

/**
 * struct batch - the writes of one plug to one device
 * @plug: its callback, with the device's queue set as data
 * @handover: whose backlog it holds
 * @latest: the latest write. Being in flight, it also keeps the device open.
 * @gathers: whether earlier writes join the backlog, since a CPU was idle at the last look
 */
struct batch {
	struct blk_plug_cb plug;
	struct mdram_handover *handover;
	struct bio *latest;
	bool gathers;
};

/* Must not sleep, and from the scheduler should not run other drivers' completions either. */
static void mdram_unplug(struct blk_plug_cb *plug, bool from_schedule)
{
	struct batch *batch = container_of(plug, struct batch, plug);
	struct mdram_backlog *backlog = &batch->handover->backlog;

	/* Once the last write ends, only this keeps the device from going. */
	rcu_read_lock();
	mdram_backlog_add(backlog, batch->latest);
	if (!from_schedule)
		mdram_backlog_work(backlog, 0);
	mdram_backlog_leave(backlog, from_schedule);
	rcu_read_unlock();
	kfree(batch);
}

static struct batch *find_batch(const struct mdram_queue_set *set)
{
	struct blk_plug_cb *plug;

	list_for_each_entry(plug, &current->plug->cb_list, list) {
		if (plug->callback == mdram_unplug && plug->data == set)
			return container_of(plug, struct batch, plug);
	}
	return NULL;
}

/* Looks once for each BATCH_BYTES, so that small writes pay next to nothing. */
static bool sees_idle_cpu(struct mdram_handover *handover, const struct bio *bio)
{
	size_t bytes = READ_ONCE(handover->unwatched) + bio->bi_iter.bi_size;

	WRITE_ONCE(handover->unwatched, bytes < BATCH_BYTES ? bytes : 0);
	return bytes >= BATCH_BYTES && mdram_idle_exists();
}

/* It will end after this call, too late for EAGAIN; see mdram_io_start(). */
static struct bio *defer(struct bio *bio)
{
	bio->bi_opf &= ~REQ_NOWAIT;
	return bio;
}

static struct bio *start_batch(struct mdram_handover *handover, struct bio *bio)
{
	struct blk_plug_cb *plug;
	struct batch *batch;

	if (!sees_idle_cpu(handover, bio) || !mdram_backlog_enter(&handover->backlog))
		return bio;
	plug = blk_check_plugged(mdram_unplug, handover->backlog.set, sizeof(*batch));
	if (!plug) {
		mdram_backlog_leave(&handover->backlog, false);
		return bio;
	}
	batch = container_of(plug, struct batch, plug);
	batch->handover = handover;
	batch->latest = defer(bio);
	batch->gathers = true;
	return NULL;
}

/* Each helper has up to a batch waiting for it. Beyond that, the submitter helps. */
static struct bio *continue_batch(struct batch *batch, struct bio *bio)
{
	struct mdram_backlog *backlog = &batch->handover->backlog;
	struct bio *earlier = batch->latest;
	size_t bytes, share;

	batch->latest = defer(bio);
	/* A task that submits in batches needs no trial. */
	WRITE_ONCE(batch->handover->until_trial, MAX_TRIAL_INTERVAL);
	if (READ_ONCE(backlog->weight) >= MAX_BACKLOG)
		return earlier;
	if (!batch->gathers) {
		batch->gathers = sees_idle_cpu(batch->handover, earlier);
		return earlier;
	}

	bytes = mdram_backlog_add(backlog, earlier);
	share = mdram_backlog_helpers(backlog) * BATCH_BYTES;
	if (bytes >= share + BATCH_BYTES && !mdram_backlog_call_helper(backlog)) {
		batch->gathers = share;
		mdram_backlog_work(backlog, share);
	}
	return NULL;
}

static void set_interval(struct mdram_handover *handover, int writes)
{
	WRITE_ONCE(handover->interval, writes);
	WRITE_ONCE(handover->until_trial, writes);
}

/* A trial stays due until there is an idle CPU for it. */
static bool is_due(struct mdram_handover *handover)
{
	int trust = READ_ONCE(handover->trust), left = READ_ONCE(handover->until_trial);

	if (trust > 0)
		WRITE_ONCE(handover->trust, trust - 1);
	else if (left > 0)
		WRITE_ONCE(handover->until_trial, left - 1);
	return trust > 0 || left <= 0;
}

/* For a direct write that may be all that its task submits at this time. */
static bool hand_over_singly(struct mdram_handover *handover, struct bio *bio)
{
	struct mdram_backlog *backlog = &handover->backlog;
	bool overlaps;

	/* A caller whose bio is on its stack is about to wait for it. */
	if (bio->bi_iter.bi_size < MIN_SINGLE_BYTES || object_is_on_stack(bio))
		return false;

	overlaps = atomic_read(&backlog->unfinished) && READ_ONCE(backlog->owner) == current;
	if (overlaps) {
		WRITE_ONCE(handover->trust, FULL_TRUST);
		set_interval(handover, MIN_TRIAL_INTERVAL);
	}
	if (overlaps ? READ_ONCE(backlog->weight) : !is_due(handover))
		return false;
	if ((!mdram_backlog_helpers(backlog) && !mdram_idle_exists()) ||
	    !mdram_backlog_enter(backlog))
		return false;

	if (READ_ONCE(handover->until_trial) <= 0)
		set_interval(handover, min(READ_ONCE(handover->interval) * TRIAL_BACKOFF,
					   MAX_TRIAL_INTERVAL));
	mdram_backlog_add(backlog, defer(bio));
	if (!mdram_backlog_helpers(backlog) && !mdram_backlog_call_helper(backlog))
		mdram_backlog_work(backlog, 0);
	mdram_backlog_leave(backlog, false);
	return true;
}

/* For a direct write. Write-back's one thread has the filesystem's work to do meanwhile. */
static bool may_pay(struct mdram_handover *handover, const struct bio *bio)
{
	if (READ_ONCE(handover->writer) != current) {
		WRITE_ONCE(handover->writer, current);
		WRITE_ONCE(handover->trust, 0);
		set_interval(handover, MIN_TRIAL_INTERVAL);
		mdram_gauge_reset(&handover->gauge);
	}
	return mdram_gauge_allows(&handover->gauge, bio->bi_iter.bi_size);
}

/**
 * mdram_handover_offer() - let an idle CPU have a write, if that pays
 * @handover: of this CPU's queue
 * @bio: one that mdram_handover_considers()
 *
 * It does not sleep, so the scheduler cannot end the plug meanwhile.
 *
 * Return: a write that the caller must now carry out, which may be an earlier one, or NULL.
 */
struct bio *mdram_handover_offer(struct mdram_handover *handover, struct bio *bio)
{
	struct mdram_queue_set *set = handover->backlog.set;
	bool direct = bio->bi_opf & REQ_IDLE;
	struct batch *batch;

	if (!READ_ONCE(mdram_handover_enabled) || !mdram_medium_is_plain(set->queue->medium) ||
	    bio->bi_iter.bi_size > MDRAM_ATOMIC_BYTES || (direct && !may_pay(handover, bio)))
		return bio;
	batch = current->plug ? find_batch(set) : NULL;
	if (batch)
		return continue_batch(batch, bio);
	if (direct && hand_over_singly(handover, bio))
		return NULL;
	return current->plug ? start_batch(handover, bio) : bio;
}
