/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Picks the routine for an I/O: by its size, by the measurement at load, and by whether this CPU
 * reads what it has just written. Such a CPU gains from writes that stay in its cache.
 */
#ifndef MDRAM_STORE_COPY_CHOICE_H
#define MDRAM_STORE_COPY_CHOICE_H

#include <linux/percpu.h>
#include <linux/sizes.h>

#include "store/copy/measure.h"

/* About what a core's own caches hold. */
#define MDRAM_RECENT_BYTES SZ_1M

/**
 * struct mdram_recent - what one CPU has done lately. It is only a hint, so it needs no lock.
 * @written: the place of its last write
 * @credit: bytes of writes to keep in the cache. A read near @written adds to it.
 */
struct mdram_recent {
	u64 written;
	long credit;
};

DECLARE_PER_CPU(struct mdram_recent, mdram_recent);
extern struct mdram_routines mdram_routines;

int mdram_copy_init(void);
int mdram_copy_force(const char *name);
const char *mdram_copy_forced(void);
int mdram_copy_show_choice(char *page);

static __always_inline enum mdram_routine mdram_routine_for(enum mdram_copy_use use, size_t len)
{
	if (len < MDRAM_SMALL_COPY_BYTES)
		return MDRAM_COPY_MEMCPY;
	return READ_ONCE(mdram_routines.of[use][len >= MDRAM_LARGE_COPY_BYTES]);
}

static __always_inline u64 mdram_copy_place(const void *device, u64 pos)
{
	return (unsigned long)device * MDRAM_RECENT_BYTES + pos;
}

/* Call it once for an I/O of @len bytes, at @pos of the device that @device stands for. */
static __always_inline enum mdram_routine mdram_copy_choose(const void *device, bool write, u64 pos,
							    size_t len)
{
	u64 place = mdram_copy_place(device, pos);
	struct mdram_recent *recent;

	if (len < MDRAM_SMALL_COPY_BYTES)
		return MDRAM_COPY_MEMCPY;
	recent = raw_cpu_ptr(&mdram_recent);
	if (!write) {
		/* Enough for a few writes, so that a random mix keeps to one routine. */
		if (place - recent->written + MDRAM_RECENT_BYTES < 2 * MDRAM_RECENT_BYTES)
			recent->credit = min_t(long, recent->credit + 4 * len, MDRAM_RECENT_BYTES);
		return mdram_routine_for(MDRAM_USE_READ, len);
	}
	recent->written = place;
	if (recent->credit <= 0)
		return mdram_routine_for(MDRAM_USE_WRITE, len);
	recent->credit -= len;
	return mdram_routine_for(MDRAM_USE_CACHED_WRITE, len);
}

/*
 * Chooses and copies, for a write that is one run of bytes. After small writes in order, the next
 * one's memory most likely follows @to, and can load while that write is on its way to the driver.
 */
static __always_inline void mdram_copy_write(const void *device, u64 pos, void *to,
					     const void *from, size_t len)
{
	bool in_order = len == MDRAM_SMALL_COPY_BYTES &&
			raw_cpu_read(mdram_recent.written) + len == mdram_copy_place(device, pos);
	enum mdram_routine routine = mdram_copy_choose(device, true, pos, len);

	mdram_copy_fenced(routine, to, from, len);
	if (in_order && !mdram_routine_streams(routine))
		mdram_copy_prefetch(to + len, len);
}

#endif
