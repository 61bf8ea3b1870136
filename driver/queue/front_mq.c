// SPDX-License-Identifier: GPL-2.0

#include "compat/compat.h"
#include "queue/front_mq.h"
#include "queue/io.h"

#define QUEUE_DEPTH 256

static void end_request(struct mdram_io *io, struct io_comp_batch *batch)
{
	struct request *rq = blk_mq_rq_from_pdu(io);

	/* Each merged bio has its own status. A stacked driver would look only at the request's. */
	if (unlikely(io->status == BLK_STS_NOSPC) && rq->bio != rq->biotail && !rq->end_io)
		io->status = BLK_STS_OK;
	if (!blk_mq_add_to_batch(rq, batch, io->status != BLK_STS_OK, blk_mq_end_request_batch))
		blk_mq_end_request(rq, io->status);
}

/* A request on a poll queue is ended by whoever takes it off the list, and by nobody else. */
static void complete_request(struct mdram_io *io, struct io_comp_batch *batch)
{
	struct mdram_queue *queue = io->queue;
	unsigned long flags;

	if (blk_mq_rq_from_pdu(io)->mq_hctx->type != HCTX_TYPE_POLL) {
		end_request(io, batch);
		return;
	}
	spin_lock_irqsave(&queue->polled_lock, flags);
	list_add_tail(&io->polled, &queue->polled);
	spin_unlock_irqrestore(&queue->polled_lock, flags);
}

static void end_io(struct mdram_io *io)
{
	complete_request(io, NULL);
}

static void start_request(struct request *rq, struct io_comp_batch *batch)
{
	struct mdram_io *io = blk_mq_rq_to_pdu(rq);

	blk_mq_start_request(rq);
	io->queue = rq->mq_hctx->driver_data;
	io->end = end_io;
	if (mdram_io_start(io, rq->bio))
		complete_request(io, batch);
}

static blk_status_t mdram_queue_rq(struct blk_mq_hw_ctx *hctx, const struct blk_mq_queue_data *data)
{
	start_request(data->rq, NULL);
	return BLK_STS_OK;
}

static void mdram_queue_rqs(MDRAM_COMPAT_RQ_LIST)
{
	struct request *rq = mdram_compat_rq_pop(list);
	DEFINE_IO_COMP_BATCH(batch);

	while (rq) {
		struct mdram_queue *queue = rq->mq_hctx->driver_data;
		struct request *next = mdram_compat_rq_pop(list);

		if (next && next->bio)
			mdram_medium_prefetch(queue->medium, next->bio);
		start_request(rq, &batch);
		rq = next;
	}
	if (batch.complete)
		batch.complete(&batch);
}

static int mdram_poll(struct blk_mq_hw_ctx *hctx, struct io_comp_batch *batch)
{
	struct mdram_queue *queue = hctx->driver_data;
	struct mdram_io *io, *next;
	unsigned long flags;
	LIST_HEAD(done);
	int count = 0;

	spin_lock_irqsave(&queue->polled_lock, flags);
	list_splice_init(&queue->polled, &done);
	spin_unlock_irqrestore(&queue->polled_lock, flags);

	list_for_each_entry_safe(io, next, &done, polled) {
		end_request(io, batch);
		count++;
	}
	return count;
}

/*
 * A request is never lost, only slow, so there is nothing to abort. But one that nobody polls for
 * would block a freeze of the queue, so poll on its behalf. The block layer holds a reference to
 * @rq, and a new time-out on a request that has ended does nothing.
 */
static enum blk_eh_timer_return mdram_timeout(struct request *rq)
{
	struct blk_mq_hw_ctx *hctx = READ_ONCE(rq->mq_hctx);

	if (hctx && hctx->type == HCTX_TYPE_POLL)
		mdram_poll(hctx, NULL);
	return BLK_EH_RESET_TIMER;
}

static int mdram_init_hctx(struct blk_mq_hw_ctx *hctx, void *data, unsigned int index)
{
	struct mdram_mq_front *front = data;

	hctx->driver_data = &front->set->queue[index];
	return 0;
}

static void mdram_map_queues(struct blk_mq_tag_set *tags)
{
	struct mdram_mq_front *front = tags->driver_data;
	struct blk_mq_queue_map *normal = &tags->map[HCTX_TYPE_DEFAULT];
	struct blk_mq_queue_map *poll = &tags->map[HCTX_TYPE_POLL];
	unsigned int nr_poll = tags->nr_maps > HCTX_TYPE_POLL ? front->nr_poll_queues : 0;

	normal->nr_queues = tags->nr_hw_queues - nr_poll;
	blk_mq_map_queues(normal);
	if (nr_poll) {
		/* With no queues of their own, reads use the default ones. */
		tags->map[HCTX_TYPE_READ].nr_queues = 0;
		poll->nr_queues = nr_poll;
		poll->queue_offset = normal->nr_queues;
		blk_mq_map_queues(poll);
	}
}

static const struct blk_mq_ops mdram_mq_ops = {
	.queue_rq = mdram_queue_rq,
	.queue_rqs = mdram_queue_rqs,
	.poll = mdram_poll,
	.timeout = mdram_timeout,
	.init_hctx = mdram_init_hctx,
	.map_queues = mdram_map_queues,
};

int mdram_mq_init(struct mdram_mq_front *front, struct mdram_queue_set *set,
		  unsigned int nr_poll_queues)
{
	struct blk_mq_tag_set *tags = &front->tags;

	front->set = set;
	front->nr_poll_queues = nr_poll_queues;
	tags->ops = &mdram_mq_ops;
	tags->driver_data = front;
	tags->nr_hw_queues = set->count;
	tags->nr_maps = nr_poll_queues ? HCTX_MAX_TYPES : 1;
	tags->queue_depth = QUEUE_DEPTH;
	tags->cmd_size = sizeof(struct mdram_io);
	tags->numa_node = NUMA_NO_NODE;
	/* STACKING lets a CPU go offline without waiting for requests, which do not need it. */
	tags->flags = BLK_MQ_F_NO_SCHED_BY_DEFAULT | BLK_MQ_F_STACKING;
	return blk_mq_alloc_tag_set(tags);
}

void mdram_mq_destroy(struct mdram_mq_front *front)
{
	blk_mq_free_tag_set(&front->tags);
}
