/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two ways in from the block layer, over the same queues and medium. The bio front end is the
 * faster: a copy that ends in the submitter's call has no use for tags or requests. The blk-mq one
 * gives I/O schedulers, merging, time-outs and a bounded queue depth.
 */
#ifndef MDRAM_QUEUE_FRONT_H
#define MDRAM_QUEUE_FRONT_H

#include "queue/front_bio.h"
#include "queue/front_mq.h"

/**
 * struct mdram_front - the front end of one device
 * @bio: unless @is_mq
 * @mq: if @is_mq
 * @is_mq: which of the two it is
 */
struct mdram_front {
	union {
		struct mdram_bio_front bio;
		struct mdram_mq_front mq;
	};
	bool is_mq;
};

int mdram_front_init(struct mdram_front *front, struct mdram_queue_set *set, bool is_mq,
		     unsigned int nr_poll_queues);
void mdram_front_destroy(struct mdram_front *front);
struct gendisk *mdram_front_alloc_disk(struct mdram_front *front, struct queue_limits *limits);

#endif
