// SPDX-License-Identifier: GPL-2.0

#include <linux/blkdev.h>

#include "queue/io.h"

/* Works through the bios, and stops at the first that does not succeed. */
static __always_inline int advance(struct mdram_io *io, bool may_sleep)
{
	struct bio *bio;

	for (; (bio = io->next); io->next = bio->bi_next) {
		int err = 0;

		if (may_sleep)
			err = mdram_queue_run(io->queue, bio);
		else if (!mdram_queue_try_fast(io->queue, bio))
			err = mdram_queue_try(io->queue, bio);
		if (err)
			return err;
		if (bio_has_data(bio))
			io->bytes += bio->bi_iter.bi_size;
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
	io->status = likely(!err) ? BLK_STS_OK : errno_to_blk_status(err);
	return likely(!io->arrival) || !delay(io);
}

/* mdbench knows the device's threads by this name. */
static void mdram_io_work(struct work_struct *work)
{
	struct mdram_io *io = container_of(work, struct mdram_io, work);

	if (finish(io, advance(io, true)))
		io->end(io);
}

/**
 * mdram_io_start() - begin an I/O, without sleeping
 * @io: with its queue and its end function set
 * @bios: a chain through bi_next; empty for a flush, as there is no cache to flush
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
	io->bytes = 0;
	io->arrival =
		mdram_medium_test(io->queue->medium, MDRAM_MEDIUM_THROTTLED) ? ktime_get_ns() : 0;

	err = advance(io, false);
	if (likely(err != -ENOMEM && err != -EAGAIN))
		return finish(io, err);

	INIT_WORK(&io->work, mdram_io_work);
	queue_work(io->queue->set->workers, &io->work);
	return false;
}
