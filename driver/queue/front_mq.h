/* SPDX-License-Identifier: GPL-2.0 */
/* The front end for queue_mode=mq. */
#ifndef MDRAM_QUEUE_FRONT_MQ_H
#define MDRAM_QUEUE_FRONT_MQ_H

#include <linux/blk-mq.h>

#include "queue/queue.h"

/**
 * struct mdram_mq_front - the tag set of a blk-mq disk
 * @tags: has a hardware context for each queue of @set
 * @set: the device's queues
 * @nr_poll_queues: how many of those, the last, are for polling
 */
struct mdram_mq_front {
	struct blk_mq_tag_set tags;
	struct mdram_queue_set *set;
	unsigned int nr_poll_queues;
};

int mdram_mq_init(struct mdram_mq_front *front, struct mdram_queue_set *set,
		  unsigned int nr_poll_queues);
void mdram_mq_destroy(struct mdram_mq_front *front);

#endif
