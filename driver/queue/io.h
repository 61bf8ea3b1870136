/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An I/O that may outlive the call that submits it. It is tried at once, goes to a worker if it has
 * to sleep, and then waits on its queue's timer if the device is throttled. One of those owns it at
 * a time, so it ends exactly once.
 */
#ifndef MDRAM_QUEUE_IO_H
#define MDRAM_QUEUE_IO_H

#include "queue/engine.h"

/**
 * struct mdram_command - one bio, or the chain of bios in a request
 * @queue: set by the front end
 * @end: set by the front end. Called in any context if mdram_command_start() returned false.
 * @status: the result
 * @next: the first bio that is still to do
 * @bytes: read or written so far
 * @time: 0 unless throttled; then the time of arrival and, once listed, the time that it is due
 * @link: in one of the queue's lists
 * @work: runs it in a worker
 */
struct mdram_command {
	struct mdram_queue *queue;
	void (*end)(struct mdram_command *command);
	blk_status_t status;
	struct bio *next;
	u32 bytes;
	u64 time;
	struct list_head link;
	struct work_struct work;
};

bool mdram_command_start(struct mdram_command *command, struct bio *bios);

#endif
