// SPDX-License-Identifier: GPL-2.0

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/swap.h>
#include <linux/workqueue.h>

#include "store/machine.h"
#include "store/pool.h"

#define SLEEP_MS 10
#define MAX_SLEEPS 500
/* Enough for the OOM killer to end a program that is taking the machine's last memory. */
#define MAX_URGENT_SLEEPS 3000
#define SLEEPS_PER_SUMMONS 100
#define STARVED_PERIOD (60 * HZ)

#define REVIEW_PERIOD (HZ / 10)

/* Swapping to such a device frees nothing, and the driver cannot tell which device is next. */
static atomic_t swap_devices;

/* When an urgent write last gave up waiting for the allocator, in jiffies, or 0. */
static unsigned long starved_at;

/* As of the last allocation. */
static bool is_near_floor __read_mostly;

/*
 * Dirty pages count as spare, but those of a RAM disk will never be. Ordinary allocations leave
 * them alone, and urgent ones draw on a credit: the pages that were dirty when it was opened, and a
 * margin. It holds however little other programs have left, since to write a dirty page frees as
 * much as it takes. Only what is dirtied later can endanger the machine.
 */
static struct {
	spinlock_t lock; /* the rest */
	bool open;
	long pages;
	long overdraft; /* what is used of the margin */
} credit = { .lock = __SPIN_LOCK_UNLOCKED(credit.lock) };

/* Dirty pages that will be written as MDRAM_OWED. No other write may take their memory. */
static long owed_pages;

/**
 * struct allowance - what one CPU may still take on the strength of its last census
 * @pages: far above the floor, one census admits a chunk's pages, singly just as in one block
 * @tick: the only jiffy in which that holds
 */
struct allowance {
	long pages;
	unsigned long tick;
};

static DEFINE_PER_CPU(struct allowance, allowance);

static void review_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review_work_fn);

/**
 * struct census - pages in the zones that an allocation can use
 * @total: all that the allocator manages
 * @unused: free, and above the low watermarks; may be negative
 * @low: those watermarks
 * @boost: what fragmentation has added to all watermarks, until kswapd has next run
 * @max_boost: the most that it can add by default
 * @cache: file pages
 * @dirty: those of them that are yet to be written
 * @mapped: the pages that programs have mapped, those of tmpfs too
 * @slab: reclaimable slab
 * @pool: in the driver's pool
 * @anon: anonymous and tmpfs pages
 * @cma: set aside for devices, which lend it only to movable allocations
 * @free_cma: the part of that which is free
 * @spare: what all this leaves above the floor; negative below it
 */
struct census {
	long total;
	long unused;
	long low;
	long boost;
	long max_boost;
	long cache;
	long dirty;
	long mapped;
	long slab;
	long pool;
	long anon;
	long cma;
	long free_cma;
	long spare;
};

static void count_zone(struct census *census, struct zone *zone, enum zone_type highest)
{
	long pages = zone_managed_pages(zone), low = READ_ONCE(zone->_watermark[WMARK_LOW]);

	if (!pages)
		return;
	census->total += pages;
	census->unused += zone_page_state(zone, NR_FREE_PAGES) -
			  min(pages, low + READ_ONCE(zone->lowmem_reserve[highest]));
	census->low += low;
	census->boost += READ_ONCE(zone->watermark_boost);
	census->max_boost += READ_ONCE(zone->_watermark[WMARK_HIGH]) * 3 / 2;
	census->cache += zone_page_state(zone, NR_ZONE_INACTIVE_FILE) +
			 zone_page_state(zone, NR_ZONE_ACTIVE_FILE);
	census->dirty += zone_page_state(zone, NR_ZONE_WRITE_PENDING);
	census->anon += zone_page_state(zone, NR_ZONE_INACTIVE_ANON) +
			zone_page_state(zone, NR_ZONE_ACTIVE_ANON);
	census->cma += zone_cma_pages(zone);
	census->free_cma += zone_page_state(zone, NR_FREE_CMA_PAGES);
}

static long floor_pages(const struct census *census)
{
	return min_t(long, census->total / 32, SZ_128M >> PAGE_SHIFT);
}

static long swappable_pages(const struct census *census)
{
	return atomic_read(&swap_devices) ? 0 : clamp(get_nr_swap_pages(), 0L, census->anon);
}

/*
 * Some of the page cache is in use, and would be read back in at once. Much slab is reclaimable
 * only in name, such as the index of a tmpfs file. To count on that would eat the floor.
 */
static long reclaimable_pages(const struct census *census)
{
	return census->cache - min3(census->cache / 2, census->low, census->mapped) +
	       max(census->slab / 2 - floor_pages(census), 0L);
}

static long spare_pages(const struct census *census)
{
	return census->unused - census->boost + census->pool + reclaimable_pages(census) +
	       swappable_pages(census) - floor_pages(census);
}

/*
 * The kernel's own estimate, MemAvailable, covers all nodes and all zones. A ram device's pages
 * cannot be moved, so the movable zone of movablecore= or of hot-plugged memory is closed to them.
 */
static struct census take_census(int only_node, gfp_t gfp)
{
	enum zone_type i, highest = gfp_zone(gfp);
	struct census census = {};
	int node;

	for_each_online_node(node) {
		pg_data_t *data = NODE_DATA(node);

		if (only_node != NUMA_NO_NODE && node != only_node)
			continue;
		census.slab += max(atomic_long_read(&data->vm_stat[NR_SLAB_RECLAIMABLE_B]), 0L);
		census.mapped += max(atomic_long_read(&data->vm_stat[NR_FILE_MAPPED]), 0L);
		census.pool += atomic_long_read(&data->vm_stat[NR_KERNEL_MISC_RECLAIMABLE]);
		for (i = 0; i <= highest; i++)
			count_zone(&census, &data->node_zones[i], highest);
	}
	/* Other drivers may add to that counter too. */
	census.pool = clamp_t(long, census.pool, 0, mdram_pool_bytes() >> PAGE_SHIFT);
	if (!(gfp & __GFP_MOVABLE)) {
		census.total -= census.cma;
		census.unused -= min(census.cma, census.free_cma + census.cache);
		/* See mdram_machine_placement(). */
		if (census.cma)
			census.boost = max(census.boost, census.max_boost);
	}
	census.spare = spare_pages(&census);
	return census;
}

static bool has_room(const struct census *census)
{
	return census->spare >= census->dirty;
}

/*
 * The free pages that the CPUs keep to themselves, which can be an eighth of all after a large
 * program has ended. They are too slow to count for each allocation.
 */
static long cpus_pages(int only_node, gfp_t gfp)
{
	long pages = 0;
	int node, cpu, i;

	for_each_online_node(node) {
		for (i = 0; i <= gfp_zone(gfp); i++) {
			struct zone *zone = &NODE_DATA(node)->node_zones[i];

			if ((only_node != NUMA_NO_NODE && node != only_node) || !managed_zone(zone))
				continue;
			for_each_online_cpu(cpu)
				pages += READ_ONCE(per_cpu_ptr(zone->per_cpu_pageset, cpu)->count);
		}
	}
	return pages;
}

/* A census that is exact wherever that decides. */
static struct census take_census_for(const struct mdram_allocation *alloc)
{
	struct census census = take_census(alloc->node, alloc->gfp);

	if (unlikely(!has_room(&census)))
		census.spare += cpus_pages(alloc->node, alloc->gfp);
	return census;
}

u64 mdram_machine_cpus_bytes(void)
{
	return (u64)cpus_pages(NUMA_NO_NODE, GFP_HIGHUSER_MOVABLE) << PAGE_SHIFT;
}

u64 mdram_machine_usable_bytes(void)
{
	return (u64)take_census(NUMA_NO_NODE, MDRAM_GFP_SLEEP).total << PAGE_SHIFT;
}

/* What allocations with @gfp can still have from @node; negative below the floor. */
s64 mdram_machine_headroom(int node, gfp_t gfp)
{
	struct census census = take_census(node, gfp);
	long pages = census.spare + cpus_pages(node, gfp);

	/* Movable pages can themselves be swapped out, and so fill all of the swap space. */
	if ((gfp & __GFP_MOVABLE) && !atomic_read(&swap_devices))
		pages += max(get_nr_swap_pages() - census.anon, 0L);
	return (s64)pages * (s64)PAGE_SIZE;
}

u64 mdram_machine_spare_bytes(void)
{
	struct census census = take_census(NUMA_NO_NODE, MDRAM_GFP_SLEEP);

	return (u64)max(census.spare - census.dirty, 0L) << PAGE_SHIFT;
}

/* Once there is room again, the next urgent write that needs a credit opens a new one. */
static void review_work_fn(struct work_struct *work)
{
	struct census census = take_census_for(MDRAM_ANY_MEMORY);

	if (!has_room(&census)) {
		schedule_delayed_work(&review_work, REVIEW_PERIOD);
		return;
	}
	spin_lock(&credit.lock);
	credit.open = false;
	spin_unlock(&credit.lock);
}

/* To be called before each urgent write, and before mdram_machine_is_critical(). */
void mdram_machine_set_owed(u64 bytes)
{
	WRITE_ONCE(owed_pages, bytes >> PAGE_SHIFT);
}

static bool is_critical(const struct census *census)
{
	return census->spare - READ_ONCE(owed_pages) < -floor_pages(census) / 8;
}

/* Whether memory is so short that nothing should be kept which could be refused. */
bool mdram_machine_is_critical(void)
{
	struct census census = take_census_for(MDRAM_ANY_MEMORY);

	return is_critical(&census);
}

/*
 * Takes @pages from the credit if they are allowed, or with a negative number gives them back. Once
 * that is used up and memory is critical, only a margin is left, which is larger for metadata.
 */
static bool draw(const struct census *census, enum mdram_urgency urgency, long pages)
{
	long margin = floor_pages(census) / (urgency == MDRAM_ACCEPTED ? 4 : 2);
	bool is_owed = urgency == MDRAM_OWED, allowed = true;

	if (has_room(census))
		return true;
	spin_lock(&credit.lock);
	if (!credit.open) {
		credit.open = true;
		/* Movable pages may be dirty too. */
		credit.pages = take_census(NUMA_NO_NODE, GFP_HIGHUSER_MOVABLE).dirty;
		credit.overdraft = 0;
		schedule_delayed_work(&review_work, REVIEW_PERIOD);
	}
	if (credit.pages > (is_owed ? 0 : READ_ONCE(owed_pages))) {
		credit.pages -= pages;
	} else if (!is_owed && is_critical(census)) {
		allowed = credit.overdraft < margin;
		if (allowed || pages < 0)
			credit.overdraft += pages;
	}
	spin_unlock(&credit.lock);
	return allowed;
}

/*
 * Flags to add for a page of data. Each unmovable allocation that has to break into the page
 * cache's pageblocks raises the watermarks by 2 MiB, and soon by more than the floor. The next page
 * fault would then invoke the OOM killer. So the last pages are taken as the page cache's own are.
 * That could pin a device's CMA area, so a machine that has one allows for the whole boost instead.
 */
gfp_t mdram_machine_placement(void)
{
	return READ_ONCE(is_near_floor) ? __GFP_MOVABLE : 0;
}

static void note_nearness(const struct census *census)
{
	bool is_near = !census->cma && census->spare < 3 * census->max_boost;

	if (unlikely(is_near != READ_ONCE(is_near_floor)))
		WRITE_ONCE(is_near_floor, is_near);
}

/* A task that moves to another CPU meanwhile only gives that one the allowance. */
static void renew_allowance(const struct census *census, long taken)
{
	long margin = floor_pages(census) + nr_cpu_ids * MDRAM_CHUNK_PAGES;
	bool is_ample = census->spare - census->dirty > margin;

	this_cpu_write(allowance.pages, is_ample ? (long)MDRAM_CHUNK_PAGES - taken : 0);
	this_cpu_write(allowance.tick, jiffies);
}

/* These all have the same census. */
static bool is_usual(const struct mdram_allocation *alloc)
{
	return alloc->node == NUMA_NO_NODE && alloc->gfp == MDRAM_GFP_ATOMIC;
}

/* Whether the machine can spare so many @pages. */
bool mdram_machine_admit(const struct mdram_allocation *alloc, unsigned int pages)
{
	struct census census;

	if (is_usual(alloc) && time_before_eq(jiffies, this_cpu_read(allowance.tick)) &&
	    this_cpu_sub_return(allowance.pages, pages) >= 0)
		return true;

	census = take_census_for(alloc);
	note_nearness(&census);
	if (is_usual(alloc))
		renew_allowance(&census, pages);
	return has_room(&census) || (alloc->urgency && draw(&census, alloc->urgency, pages));
}

/* For admitted pages that the allocator did not have after all. */
void mdram_machine_refund(const struct mdram_allocation *alloc, unsigned int pages)
{
	struct census census;

	if (!alloc->urgency)
		return;
	census = take_census_for(alloc);
	draw(&census, alloc->urgency, -(long)pages);
}

/* Only an allocation that may start I/O invokes the OOM killer, and there may be no other. */
static void summon_work_fn(struct work_struct *work)
{
	free_page(__get_free_page(GFP_KERNEL | __GFP_NOWARN));
}

static DECLARE_WORK(summon_work, summon_work_fn);

/* After one write has waited in vain, the next fail at once. A queue of them would be a hang. */
static bool may_starve(unsigned int sleeps)
{
	if (sleeps && sleeps % SLEEPS_PER_SUMMONS == 0)
		schedule_work(&summon_work);
	if (sleeps >= MAX_URGENT_SLEEPS)
		WRITE_ONCE(starved_at, jiffies ?: 1);
	return !READ_ONCE(starved_at) || jiffies - READ_ONCE(starved_at) > STARVED_PERIOD;
}

/*
 * The driver's own reclaim can neither swap, write files out nor end a program; others can. After a
 * failed allocation, gives them a moment and returns true if another try is worthwhile. @sleeps
 * starts at 0.
 */
bool mdram_machine_wait(const struct mdram_allocation *alloc, unsigned int *sleeps)
{
	struct census census = take_census_for(alloc);
	bool hopeful;

	/* A refused write must not wait: its pages would stay, while the writer made more. */
	if (alloc->urgency)
		hopeful = draw(&census, alloc->urgency, 0) && may_starve(*sleeps);
	else
		hopeful = swappable_pages(&census) && has_room(&census) && *sleeps < MAX_SLEEPS;
	if (!hopeful || fatal_signal_pending(current))
		return false;
	++*sleeps;
	msleep(SLEEP_MS);
	return true;
}

void mdram_machine_count_swap_devices(int change)
{
	atomic_add(change, &swap_devices);
}

/* No device is left. */
void mdram_machine_exit(void)
{
	cancel_delayed_work_sync(&review_work);
	cancel_work_sync(&summon_work);
}
