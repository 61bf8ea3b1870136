// SPDX-License-Identifier: GPL-2.0

#include <linux/blkdev.h>

#include "medium/origin.h"
#include "queue/io.h"

/*
 * Works through the bios, and stops at the first that does not succeed. It goes on after one that
 * finds no memory, since the others of a merged request may be accepted writes.
 */
static __always_inline int advance(struct mdram_io *io, bool may_sleep)
{
	struct bio *bio;

	for (; (bio = io->next); io->next = bio->bi_next) {
		int err = 0;

		if (may_sleep)
			err = mdram_queue_run(io->queue, bio);
		else if (!mdram_queue_try_fast(io->queue, bio))
			err = mdram_queue_try(io->queue, bio);
		if (err == -ENOSPC) {
			bio->bi_status = BLK_STS_NOSPC;
			io->status = BLK_STS_NOSPC;
		} else if (err) {
			return err;
		} else if (bio_has_data(bio)) {
			io->bytes += bio->bi_iter.bi_size;
		}
	}
	return 0;
}

static void end_delayed(struct mdram_delayed *delayed)
{
	struct mdram_io *io = container_of(delayed, struct mdram_io, delayed);

	io->end(io);
}

/* Returns true if the finished I/O is not yet due, and now belongs to the throttle. */
static noinline bool delay(struct mdram_io *io)
{
	struct mdram_queue_set *set = io->queue->set;

	io->delayed.end = end_delayed;
	return mdram_throttle_delay(&set->throttle, io->queue - set->queue, &io->delayed,
				    io->arrival, io->bytes);
}

/* Records the result. Returns true if the I/O may end now. */
static bool finish(struct mdram_io *io, int err)
{
	if (unlikely(err))
		io->status = errno_to_blk_status(err);
	return likely(!io->arrival) || !delay(io);
}

/* mdbench knows the device's threads by this name. */
static void mdram_io_work(struct work_struct *work)
{
	struct mdram_io *io = container_of(work, struct mdram_io, work);
	int err = io->flushes ? mdram_impair_flush(&io->queue->set->impair) : 0;

	if (finish(io, err ?: advance(io, true)))
		io->end(io);
}

static void give_to_worker(struct mdram_io *io)
{
	INIT_WORK(&io->work, mdram_io_work);
	queue_work(io->queue->set->workers, &io->work);
}

static void end_hold(struct mdram_delayed *delayed)
{
	give_to_worker(container_of(delayed, struct mdram_io, delayed));
}

/* blk-mq makes a request of its own for the flush, with no bio, and leaves the flag in the bio. */
static bool begins_with_flush(const struct bio *bio)
{
	return !bio || ((bio->bi_opf & REQ_PREFLUSH) && !queue_is_mq(bdev_get_queue(bio->bi_bdev)));
}

/*
 * Only a device with a cache holds direct writes. Any other has no flush to overtake them, and the
 * block layer has taken off the FUA flag, which they would need if the cache came on meanwhile.
 */
static enum mdram_io_kind kind_of(const struct mdram_io *io)
{
	if (begins_with_flush(io->next))
		return MDRAM_IO_FLUSH;
	if (mdram_medium_test(io->queue->medium, MDRAM_MEDIUM_CACHED) &&
	    mdram_origin_is_direct(io->next))
		return MDRAM_IO_DIRECT_WRITE;
	return MDRAM_IO_OTHER;
}

/* For an impaired device. Returns true if the I/O has been passed on, and may have ended. */
static noinline bool divert(struct mdram_io *io)
{
	enum mdram_io_kind kind = kind_of(io);
	bool flushes = kind == MDRAM_IO_FLUSH;

	if (mdram_medium_test(io->queue->medium, MDRAM_MEDIUM_THROTTLED))
		io->arrival = ktime_get_ns();
	if (flushes && io->next && !io->next->bi_iter.bi_size)
		io->next = NULL;
	io->flushes = flushes;
	io->delayed.end = end_hold;
	if (mdram_hold_take(&io->queue->set->hold, &io->delayed, kind))
		return true;
	if (flushes)
		give_to_worker(io);
	return flushes;
}

/**
 * mdram_io_start() - begin an I/O, without sleeping
 * @io: with its queue and its end function set
 * @bios: a chain through bi_next; empty for a flush request
 *
 * REQ_NOWAIT makes no difference here, as a worker does not block the submitter. Nor could an
 * I/O end with BLK_STS_AGAIN: io_uring in 6.1 and 6.12 loses a request, or reports it as
 * written, if that status comes after the call that submitted it.
 *
 * Return: true if it is done, and the caller ends it. Otherwise it may have ended already.
 */
bool mdram_io_start(struct mdram_io *io, struct bio *bios)
{
	int err;

	io->next = bios;
	io->status = BLK_STS_OK;
	io->bytes = 0;
	io->arrival = 0;
	if (unlikely(mdram_medium_test_any(io->queue->medium, MDRAM_MEDIUM_IMPAIRED)) && divert(io))
		return false;

	err = advance(io, false);
	if (likely(err != -ENOMEM && err != -EAGAIN))
		return finish(io, err);

	io->flushes = false;
	give_to_worker(io);
	return false;
}
