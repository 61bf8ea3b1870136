/* SPDX-License-Identifier: GPL-2.0 */
/* The arithmetic of acting as a slower disk: when may an I/O end? */
#ifndef MDRAM_QUEUE_IMPAIR_THROTTLE_H
#define MDRAM_QUEUE_IMPAIR_THROTTLE_H

#include <linux/atomic.h>
#include <linux/cache.h>

/**
 * struct mdram_throttle - the speed of a device
 * @bandwidth: bytes a second, or 0 for no limit
 * @latency: least nanoseconds for an I/O
 * @busy_until: when the transfers accepted so far would end on such a disk. All queues share it,
 *              but only while there is a bandwidth.
 */
struct mdram_throttle {
	u64 bandwidth;
	u64 latency;
	atomic64_t busy_until ____cacheline_aligned_in_smp;
};

u64 mdram_throttle_due(struct mdram_throttle *throttle, u64 arrival, u32 bytes);

#endif
