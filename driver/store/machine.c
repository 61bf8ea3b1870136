// SPDX-License-Identifier: GPL-2.0

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/swap.h>

#include "store/machine.h"
#include "store/pool.h"

#define SLEEP_MS 10
#define MAX_SLEEPS 500

/* Swapping to such a device frees nothing, and the driver cannot tell which device is next. */
static atomic_t swap_devices;

/* Pages that metadata has taken from below the floor, since memory was last above it. */
static atomic_long_t overdraft;

/**
 * struct census - pages in the zones that an allocation can use
 * @total: all that the allocator manages
 * @unused: free, and above what the kernel keeps for itself; may be negative
 * @low: the low watermarks
 * @cache: file pages
 * @slab: reclaimable slab
 * @pool: in the driver's pool
 * @anon: anonymous and tmpfs pages
 * @cma: set aside for devices, which lend it only to movable allocations
 * @free_cma: the part of that which is free
 */
struct census {
	long total;
	long unused;
	long low;
	long cache;
	long slab;
	long pool;
	long anon;
	long cma;
	long free_cma;
};

static void count_zone(struct census *census, struct zone *zone, enum zone_type highest)
{
	long pages = zone_managed_pages(zone), high = READ_ONCE(zone->_watermark[WMARK_HIGH]);
	long kept;

	if (!pages)
		return;
	kept = min(pages, high + READ_ONCE(zone->lowmem_reserve[highest]));
	/* At any moment fragmentation can boost the watermarks, by default by up to this much. */
	kept += max_t(long, READ_ONCE(zone->watermark_boost), high * 3 / 2);

	census->total += pages;
	census->unused += zone_page_state(zone, NR_FREE_PAGES) - kept;
	census->low += READ_ONCE(zone->_watermark[WMARK_LOW]);
	census->cache += zone_page_state(zone, NR_ZONE_INACTIVE_FILE) +
			 zone_page_state(zone, NR_ZONE_ACTIVE_FILE);
	census->anon += zone_page_state(zone, NR_ZONE_INACTIVE_ANON) +
			zone_page_state(zone, NR_ZONE_ACTIVE_ANON);
	census->cma += zone_cma_pages(zone);
	census->free_cma += zone_page_state(zone, NR_FREE_CMA_PAGES);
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
		census.pool += atomic_long_read(&data->vm_stat[NR_KERNEL_MISC_RECLAIMABLE]);
		for (i = 0; i <= highest; i++)
			count_zone(&census, &data->node_zones[i], highest);
	}
	/* Other drivers may add to that counter too. */
	census.pool = clamp_t(long, census.pool, 0, mdram_pool_bytes() >> PAGE_SHIFT);
	if (!(gfp & __GFP_MOVABLE)) {
		census.total -= census.cma;
		census.unused -= min(census.cma, census.free_cma + census.cache);
	}
	return census;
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
	return max(census->cache / 2, census->cache - census->low) +
	       max(census->slab / 2 - floor_pages(census), 0L);
}

/* Negative below the floor. */
static long spare_pages(const struct census *census)
{
	return census->unused + census->pool + reclaimable_pages(census) + swappable_pages(census) -
	       floor_pages(census);
}

/* Half of the floor is for metadata, however little other programs have left. */
static long max_overdraft(const struct census *census)
{
	return floor_pages(census) / 2;
}

u64 mdram_machine_usable_bytes(void)
{
	return (u64)take_census(NUMA_NO_NODE, MDRAM_GFP_SLEEP).total << PAGE_SHIFT;
}

u64 mdram_machine_spare_bytes(void)
{
	struct census census = take_census(NUMA_NO_NODE, MDRAM_GFP_SLEEP);

	return (u64)max(spare_pages(&census), 0L) << PAGE_SHIFT;
}

/* Whether the machine can spare so many @pages. */
bool mdram_machine_admit(const struct mdram_allocation *alloc, unsigned int pages)
{
	struct census census = take_census(alloc->node, alloc->gfp);

	if (spare_pages(&census) >= 0) {
		/* A census of other zones or of one node says nothing of where it was drawn. */
		if (alloc->node == NUMA_NO_NODE && !(alloc->gfp & __GFP_MOVABLE) &&
		    atomic_long_read(&overdraft))
			atomic_long_set(&overdraft, 0);
		return true;
	}
	if (alloc->purpose != MDRAM_FOR_METADATA ||
	    atomic_long_read(&overdraft) >= max_overdraft(&census))
		return false;
	atomic_long_add(pages, &overdraft);
	return true;
}

/* For admitted pages that the allocator did not have after all. */
void mdram_machine_refund(const struct mdram_allocation *alloc, unsigned int pages)
{
	long old = atomic_long_read(&overdraft);

	while (alloc->purpose == MDRAM_FOR_METADATA && old &&
	       !atomic_long_try_cmpxchg(&overdraft, &old, max(old - pages, 0L)))
		;
}

/*
 * The driver's own reclaim can neither swap nor write files out; kswapd can. After a failed
 * allocation, gives it a moment and returns true if another try is worthwhile. @sleeps starts at 0.
 */
bool mdram_machine_wait(const struct mdram_allocation *alloc, unsigned int *sleeps)
{
	struct census census = take_census(alloc->node, alloc->gfp);
	bool hopeful;

	if (alloc->purpose == MDRAM_FOR_METADATA)
		hopeful = atomic_long_read(&overdraft) < max_overdraft(&census);
	else
		hopeful = swappable_pages(&census) && spare_pages(&census) >= 0;
	if (!hopeful || fatal_signal_pending(current) || ++*sleeps > MAX_SLEEPS)
		return false;
	msleep(SLEEP_MS);
	return true;
}

void mdram_machine_count_swap_devices(int change)
{
	atomic_add(change, &swap_devices);
}
