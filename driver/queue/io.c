// SPDX-License-Identifier: GPL-2.0

#include <linux/blkdev.h>

#include "queue/io.h"
#include "queue/impair/delay.h"
#include "queue/queue.h"

/* Works through the bios, and stops at the first that does not succeed. */
static __always_inline int advance(struct mdram_command *command, bool may_sleep)
{
	struct bio *bio;

	for (; (bio = command->next); command->next = bio->bi_next) {
		int err = 0;

		if (may_sleep)
			err = mdram_queue_run(command->queue, bio);
		else if (!mdram_queue_try_fast(command->queue, bio))
			err = mdram_queue_try(command->queue, bio);
		if (err)
			return err;
		if (bio_has_data(bio))
			command->bytes += bio->bi_iter.bi_size;
	}
	return 0;
}

/* Records the result. Returns true if the command may end now. */
static bool finish(struct mdram_command *command, int err)
{
	command->status = likely(!err) ? BLK_STS_OK : errno_to_blk_status(err);
	return likely(!command->time) || !mdram_delay_add(command);
}

static void command_work_fn(struct work_struct *work)
{
	struct mdram_command *command = container_of(work, struct mdram_command, work);

	if (finish(command, advance(command, true)))
		command->end(command);
}

/**
 * mdram_command_start() - begin a command, without sleeping
 * @command: with its queue and its end function set
 * @bios: a chain through bi_next; empty for a flush, as there is no cache to flush
 *
 * REQ_NOWAIT makes no difference here, as a worker does not block the submitter. Nor could a
 * command end with BLK_STS_AGAIN: io_uring in 6.1 and 6.12 loses a request, or reports it as
 * written, if that status comes after the call that submitted it.
 *
 * Return: true if it is done, and the caller ends it. Otherwise it may have ended already.
 */
bool mdram_command_start(struct mdram_command *command, struct bio *bios)
{
	struct mdram_engine *engine = command->queue->engine;
	int err;

	command->next = bios;
	command->bytes = 0;
	command->time =
		mdram_medium_test(&engine->medium, MDRAM_MEDIUM_THROTTLED) ? ktime_get_ns() : 0;

	err = advance(command, false);
	if (likely(err != -ENOMEM && err != -EAGAIN))
		return finish(command, err);

	INIT_WORK(&command->work, command_work_fn);
	queue_work(engine->workers, &command->work);
	return false;
}
