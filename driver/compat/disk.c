// SPDX-License-Identifier: GPL-2.0
/* Queue limits moved from setters into the allocation, and queue flags then moved into them. */

#include "compat/compat.h"

#ifdef MDRAM_HAVE_ALLOC_LIMITS

static struct gendisk *alloc_disk(struct blk_mq_tag_set *tags, struct queue_limits *limits)
{
	return tags ? blk_mq_alloc_disk(tags, limits, NULL) : blk_alloc_disk(limits, NUMA_NO_NODE);
}

#else

static struct gendisk *alloc_disk(struct blk_mq_tag_set *tags, struct queue_limits *limits)
{
	struct gendisk *disk = tags ? blk_mq_alloc_disk(tags, NULL) : blk_alloc_disk(NUMA_NO_NODE);
	struct request_queue *queue;

	if (IS_ERR_OR_NULL(disk))
		return disk ?: ERR_PTR(-ENOMEM);

	queue = disk->queue;
	blk_queue_logical_block_size(queue, limits->logical_block_size);
	blk_queue_physical_block_size(queue, limits->physical_block_size);
	blk_queue_max_hw_sectors(queue, limits->max_hw_sectors);
	blk_queue_max_segments(queue, limits->max_segments);
	blk_queue_max_segment_size(queue, limits->max_segment_size);
	blk_queue_max_discard_sectors(queue, limits->max_hw_discard_sectors);
	blk_queue_max_write_zeroes_sectors(queue, limits->max_write_zeroes_sectors);
	queue->limits.discard_granularity = limits->discard_granularity;
	return disk;
}

#endif

/*
 * Allocates a disk that does not rotate, keeps I/O statistics and honours REQ_NOWAIT: on blk-mq if
 * there are @tags, and otherwise bio-based. It takes polled I/O if @poll.
 */
struct gendisk *mdram_compat_alloc_disk(struct blk_mq_tag_set *tags, struct queue_limits *limits,
					bool poll)
{
#ifdef MDRAM_HAVE_LIMITS_FEATURES
	limits->features |= BLK_FEAT_IO_STAT | BLK_FEAT_NOWAIT | (poll ? BLK_FEAT_POLL : 0);
	return alloc_disk(tags, limits);
#else
	struct gendisk *disk = alloc_disk(tags, limits);

	if (IS_ERR(disk))
		return disk;
	blk_queue_flag_set(QUEUE_FLAG_NONROT, disk->queue);
	blk_queue_flag_set(QUEUE_FLAG_IO_STAT, disk->queue);
	blk_queue_flag_set(QUEUE_FLAG_NOWAIT, disk->queue);
	if (poll)
		blk_queue_flag_set(QUEUE_FLAG_POLL, disk->queue);
	return disk;
#endif
}

/* Offers atomic writes that cross no multiple of @max bytes, if the kernel has such writes. */
void mdram_compat_offer_atomic_writes(struct queue_limits *limits, unsigned int max)
{
#ifdef MDRAM_HAVE_ATOMIC_LIMITS
	limits->atomic_write_hw_unit_min = limits->logical_block_size;
	limits->atomic_write_hw_unit_max = max;
	limits->atomic_write_hw_max = max;
	limits->atomic_write_hw_boundary = max;
#endif
#ifdef MDRAM_HAVE_ATOMIC_FEATURE
	limits->features |= BLK_FEAT_ATOMIC_WRITES;
#endif
}

void mdram_compat_offer_unmapping_zeroes(struct queue_limits *limits)
{
#ifdef MDRAM_HAVE_ZEROES_UNMAP
	limits->max_hw_wzeroes_unmap_sectors = limits->max_write_zeroes_sectors;
#endif
}

/*
 * Has the block layer pass on flushes and FUA, or stop that. Returns 0, or -EINTR.
 *
 * The queue is not frozen, as that could wait for ever. No other limit changes, and the driver
 * takes a request with or without those flags at any time. queue_limits_start_update() cannot be
 * killed, and the holder of its lock may be freezing the queue.
 */
int mdram_compat_declare_cache(struct gendisk *disk, bool on)
{
#ifdef MDRAM_HAVE_LIMITS_FEATURES
	const blk_features_t features = BLK_FEAT_WRITE_CACHE | BLK_FEAT_FUA;
	struct queue_limits limits;

	if (mutex_lock_killable(&disk->queue->limits_lock))
		return -EINTR;
	limits = disk->queue->limits;
	limits.features = on ? limits.features | features : limits.features & ~features;
	return queue_limits_commit_update(disk->queue, &limits);
#else
	blk_queue_write_cache(disk->queue, on, on);
	return 0;
#endif
}
