// SPDX-License-Identifier: GPL-2.0

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/time64.h>

#include "queue/impair/throttle.h"

/*
 * Idle time that later transfers may use. Without it, the gap between one I/O's end and the next
 * one's arrival would be lost, and a single submitter would fall well short of the setting.
 */
#define CREDIT_NS (5 * NSEC_PER_MSEC)

/* Books a transfer of @bytes that came at @arrival, and returns the earliest time for its end. */
u64 mdram_throttle_due(struct mdram_throttle *throttle, u64 arrival, u32 bytes)
{
	u64 bandwidth = READ_ONCE(throttle->bandwidth);
	u64 due = arrival + READ_ONCE(throttle->latency);
	s64 transfer, busy, end;

	if (!bandwidth || !bytes)
		return due;

	transfer = div64_u64((u64)bytes * NSEC_PER_SEC, bandwidth);
	busy = atomic64_read(&throttle->busy_until);
	do {
		end = max_t(s64, busy, arrival - CREDIT_NS) + transfer;
	} while (!atomic64_try_cmpxchg(&throttle->busy_until, &busy, end));
	return max_t(u64, due, end);
}
