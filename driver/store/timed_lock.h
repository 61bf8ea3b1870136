/* SPDX-License-Identifier: GPL-2.0 */
/* A spinlock whose waits are measured. */
#ifndef MDRAM_STORE_TIMED_LOCK_H
#define MDRAM_STORE_TIMED_LOCK_H

#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/spinlock.h>

/**
 * struct mdram_waits - what one I/O has lost to locks
 * @count: times that it found one taken
 * @ns: time that it waited
 */
struct mdram_waits {
	u64 count;
	u64 ns;
};

static inline void mdram_timed_lock(spinlock_t *lock, struct mdram_waits *waits) __acquires(lock)
{
	u64 start;

	if (likely(spin_trylock(lock)))
		return;
	start = ktime_get_ns();
	spin_lock(lock);
	waits->count++;
	waits->ns += max(ktime_get_ns() - start, 1ULL);
}

#endif
