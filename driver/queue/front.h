/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two ways in from the block layer, over the same queues and medium. The bio front end is the
 * faster: a copy that ends in the submitter's call has no use for tags or requests. The blk-mq one
 * gives I/O schedulers, merging, time-outs and a bounded queue depth.
 */
#ifndef MDRAM_QUEUE_FRONT_H
#define MDRAM_QUEUE_FRONT_H

#include <linux/blk-mq.h>
#include <linux/mempool.h>

#include "queue/engine.h"

/**
 * struct mdram_front - an engine, and what its front end needs
 * @engine: the request queue's queuedata
 * @commands: bio front end: commands for the few bios that need one
 * @polls: bio front end: whether the disk takes polled I/O
 * @tags: blk-mq front end: the tag set
 * @nr_poll_queues: blk-mq front end: how many of the engine's queues, the last, are for polling
 */
struct mdram_front {
	struct mdram_engine engine;
	mempool_t commands;
	bool polls;
	struct blk_mq_tag_set tags;
	unsigned int nr_poll_queues;
};

int mdram_bio_init(struct mdram_front *front, bool polls);
void mdram_bio_destroy(struct mdram_front *front);
void mdram_bio_submit(struct bio *bio);

int mdram_mq_init(struct mdram_front *front, unsigned int nr_poll_queues);
void mdram_mq_destroy(struct mdram_front *front);

#endif
