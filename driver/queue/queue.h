/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying out a bio on a queue: the medium's work, with the locking mode and the counters. */
#ifndef MDRAM_QUEUE_QUEUE_H
#define MDRAM_QUEUE_QUEUE_H

#include "queue/engine.h"

int mdram_queue_try(struct mdram_queue *queue, struct bio *bio);
int mdram_queue_run(struct mdram_queue *queue, struct bio *bio);

#endif
