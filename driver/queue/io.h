/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An I/O that may outlive the call that submits it. It waits for as long as the device holds it,
 * is tried, goes to a worker if it has to sleep, and then waits on a timer if the device is
 * throttled. One of those owns it at a time, so it ends exactly once.
 */
#ifndef MDRAM_QUEUE_IO_H
#define MDRAM_QUEUE_IO_H

#include "queue/queue.h"

/**
 * struct mdram_io - one bio, or the chain of bios in a request
 * @queue: set by the front end
 * @end: set by the front end. Called in any context if mdram_io_start() returned false.
 * @status: the result
 * @flushes: for the worker: a flush comes before the bios
 * @bytes: read or written so far
 * @next: the first bio that is still to do
 * @arrival: when it came, if the device was throttled then; otherwise 0
 * @delayed: its place while it is held, and then on the throttle's timer
 * @polled: the blk-mq front end's own: its place in its queue's list of that name
 * @work: runs it in a worker
 */
struct mdram_io {
	struct mdram_queue *queue;
	void (*end)(struct mdram_io *io);
	blk_status_t status;
	bool flushes;
	u32 bytes;
	struct bio *next;
	u64 arrival;
	struct mdram_delayed delayed;
	struct list_head polled;
	struct work_struct work;
};

bool mdram_io_start(struct mdram_io *io, struct bio *bios);

#endif
