/* SPDX-License-Identifier: GPL-2.0 */
/* The front end for queue_mode=bio. */
#ifndef MDRAM_QUEUE_FRONT_BIO_H
#define MDRAM_QUEUE_FRONT_BIO_H

#include <linux/mempool.h>

#include "queue/handover/handover.h"

/**
 * struct mdram_bio_front - the queuedata of a bio-based disk
 * @queues: the array of the device's queue set, so that the fast path need not go through the set
 * @nr_queues: its length
 * @polls: whether the disk takes polled I/O
 * @medium: the device's
 * @handovers: one for each queue
 * @ios: for the few bios that need a struct mdram_io
 */
struct mdram_bio_front {
	struct mdram_queue *queues;
	unsigned int nr_queues;
	bool polls;
	struct mdram_medium *medium;
	struct mdram_handover *handovers;
	mempool_t ios;
};

int mdram_bio_init(struct mdram_bio_front *front, struct mdram_queue_set *set, bool polls);
void mdram_bio_destroy(struct mdram_bio_front *front);
void mdram_bio_submit(struct bio *bio);

#endif
