// SPDX-License-Identifier: GPL-2.0

#include <linux/cpu.h>

#include "compat/compat.h"
#include "queue/front.h"

/* With no @nr_poll_queues the disk takes no polled I/O. Only blk-mq needs queues in @set for it. */
int mdram_front_init(struct mdram_front *front, struct mdram_queue_set *set, bool is_mq,
		     unsigned int nr_poll_queues)
{
	front->is_mq = is_mq;
	if (is_mq)
		return mdram_mq_init(&front->mq, set, nr_poll_queues);
	return mdram_bio_init(&front->bio, set, nr_poll_queues);
}

/* The driver has put its disk, if there was one, and no I/O is left. */
void mdram_front_destroy(struct mdram_front *front)
{
	if (front->is_mq)
		mdram_mq_destroy(&front->mq);
	else
		mdram_bio_destroy(&front->bio);
}

/*
 * blk-mq in Linux 6.12 starts to listen for CPUs that go offline before it has set up the lists
 * that it then empties, and oopses if one goes in between. No probe can tell which kernels do that.
 * cpus_read_lock() would deadlock, as blk-mq takes it too. So hot-plug gets EBUSY for this moment.
 */
static struct gendisk *alloc_mq_disk(struct mdram_mq_front *mq, struct queue_limits *limits)
{
	struct gendisk *disk;

	cpu_hotplug_disable();
	disk = mdram_compat_alloc_disk(&mq->tags, limits, mq->nr_poll_queues);
	cpu_hotplug_enable();
	return disk;
}

/* Returns a disk whose I/O comes to @front, or an error pointer. The caller gives it its fops. */
struct gendisk *mdram_front_alloc_disk(struct mdram_front *front, struct queue_limits *limits)
{
	struct gendisk *disk;

	if (front->is_mq)
		return alloc_mq_disk(&front->mq, limits);

	disk = mdram_compat_alloc_disk(NULL, limits, front->bio.polls);
	if (!IS_ERR(disk))
		disk->queue->queuedata = &front->bio;
	return disk;
}
