// SPDX-License-Identifier: GPL-2.0

#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "store/copy/measure.h"

#define DISK_BYTES SZ_512K
#define BUFFER_BYTES SZ_64K

/* No round starts that would end later than this. The first always runs. */
#define BUDGET_NS (30 * NSEC_PER_MSEC)
#define MAX_ROUNDS 9

/* Another routine must beat memcpy() by this much. */
#define CLEAR_WIN_PERCENT 5

/* Odd, so that it reaches every page, in an order that the CPU does not foresee. */
#define SCATTER 37

/**
 * struct trials - the memory to try the routines on, and the results
 * @disk: stands for a device, which is seldom in the caches
 * @buffer: stands for a program's pages
 * @ns: the shortest time of each routine, or 0
 */
struct trials {
	void *disk;
	void *buffer;
	u64 ns[MDRAM_NR_USES][MDRAM_NR_SIZES][MDRAM_NR_ROUTINES];
};

/* A streamed store takes its line out of every cache, however large those are. */
static void evict(struct trials *trials, enum mdram_routine stream)
{
	size_t at;

	for (at = 0; at < DISK_BYTES; at += BUFFER_BYTES)
		mdram_copy_fenced(stream, trials->disk + at, trials->buffer, BUFFER_BYTES);
}

/* A program's pages seldom lie in a row, and some routines are slow to start. */
static void copy_pages(enum mdram_routine routine, void *to, const void *from, size_t len)
{
	size_t at;

	mdram_copy_fence(routine);
	for (at = 0; at < len; at += MDRAM_SMALL_COPY_BYTES)
		mdram_copy(routine, to + at, from + at, MDRAM_SMALL_COPY_BYTES);
	mdram_copy_fence(routine);
}

/* As the allocator does. Which cache that leaves the block in depends on the CPU. */
static void zero_block(void *block)
{
	size_t at;

	for (at = 0; at < MDRAM_LARGE_COPY_BYTES; at += PAGE_SIZE)
		clear_page(block + at);
}

static u64 time_copies(struct trials *trials, enum mdram_copy_use use, enum mdram_copy_size size,
		       enum mdram_routine routine)
{
	size_t len = size == MDRAM_SIZE_SMALL ? MDRAM_SMALL_COPY_BYTES : MDRAM_LARGE_COPY_BYTES;
	bool fresh = use == MDRAM_USE_FRESH_WRITE;
	size_t at, stride = size == MDRAM_SIZE_SMALL && !fresh ? SCATTER : 1;
	u64 start = ktime_get_ns();

	for (at = 0; at < DISK_BYTES; at += len) {
		void *disk = trials->disk + at * stride % DISK_BYTES;
		void *buffer = trials->buffer + at % BUFFER_BYTES;

		if (fresh && at % MDRAM_LARGE_COPY_BYTES == 0)
			zero_block(disk);
		if (use == MDRAM_USE_READ)
			copy_pages(routine, buffer, disk, len);
		else
			copy_pages(routine, disk, buffer, len);
		if (use == MDRAM_USE_CACHED_WRITE)
			memcpy(buffer, disk, len);
		/* One I/O's copy does not overlap the next, since locks stand between them. */
		mb();
	}
	return max(ktime_get_ns() - start, 1ULL);
}

static void try_routines(struct trials *trials, enum mdram_copy_use use, enum mdram_copy_size size)
{
	const enum mdram_routine stream = MDRAM_NR_ROUTINES - 1;
	/* Data that is read is about to be used, so it belongs in the cache. */
	bool is_read = use == MDRAM_USE_READ || use == MDRAM_USE_CACHED_WRITE;
	u64 *ns = trials->ns[use][size];
	enum mdram_routine routine;

	for (routine = 0; routine < (is_read ? stream : MDRAM_NR_ROUTINES); routine++) {
		u64 time;

		evict(trials, stream);
		time = time_copies(trials, use, size, routine);
		ns[routine] = min_not_zero(ns[routine], time);
	}
	cond_resched();
}

static enum mdram_routine fastest(const u64 *ns)
{
	u64 to_beat = ns[MDRAM_COPY_MEMCPY] * 100 / (100 + CLEAR_WIN_PERCENT);
	enum mdram_routine routine, best = MDRAM_COPY_MEMCPY;

	for (routine = 0; routine < MDRAM_NR_ROUTINES; routine++) {
		if (ns[routine] && ns[routine] < to_beat) {
			to_beat = ns[routine];
			best = routine;
		}
	}
	return best;
}

static void run_rounds(struct trials *trials)
{
	u64 start = ktime_get_ns();
	int round, use, size;

	for (round = 1; round <= MAX_ROUNDS; round++) {
		for (use = 0; use < MDRAM_NR_USES; use++) {
			for (size = 0; size < MDRAM_NR_SIZES; size++)
				try_routines(trials, use, size);
		}
		if ((ktime_get_ns() - start) * (round + 1) > BUDGET_NS * round)
			break;
	}
}

/* Sleeps. Returns 0 or -ENOMEM. */
int mdram_copy_measure(struct mdram_routines *best)
{
	struct trials trials = {};
	int use, size;

	*best = (struct mdram_routines){};
	/* The sanitizers cannot see into the other routines. */
	if (MDRAM_NR_ROUTINES == 1 || IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KMSAN))
		return 0;

	trials.disk = vzalloc(DISK_BYTES + BUFFER_BYTES);
	if (!trials.disk)
		return -ENOMEM;
	trials.buffer = trials.disk + DISK_BYTES;
	run_rounds(&trials);
	vfree(trials.disk);

	for (use = 0; use < MDRAM_NR_USES; use++) {
		for (size = 0; size < MDRAM_NR_SIZES; size++)
			best->of[use][size] = fastest(trials.ns[use][size]);
	}
	return 0;
}
