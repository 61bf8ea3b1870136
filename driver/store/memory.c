// SPDX-License-Identifier: GPL-2.0

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/swap.h>
#include <linux/workqueue.h>

#include "store/memory.h"

/* Small discards share one grace period, at most this often. */
#define COLLECT_DELAY (HZ / 10)

#define SWAP_WAIT_MS 10
#define MAX_SWAP_WAITS 500

static u64 max_bytes __read_mostly;
static atomic64_t used_bytes ____cacheline_aligned_in_smp;

/* Covers the list of pages that no table refers to, but that a reader may still hold. */
static DEFINE_SPINLOCK(retired_lock);
static LIST_HEAD(retired);

/* Held from taking the list to freeing it, so whoever collects also waits for an earlier caller. */
static DEFINE_MUTEX(collect_lock);

static void collect_work_fn(struct work_struct *work)
{
	mdram_memory_collect();
}

static DECLARE_DELAYED_WORK(collect_work, collect_work_fn);

u64 mdram_memory_max(void)
{
	return READ_ONCE(max_bytes);
}

void mdram_memory_set_max(u64 bytes)
{
	WRITE_ONCE(max_bytes, bytes);
}

u64 mdram_memory_used(void)
{
	return atomic64_read(&used_bytes);
}

/* Adds @bytes to @used unless that passes @max. A refusal never makes another caller fail. */
bool mdram_memory_charge(atomic64_t *used, u64 bytes, u64 max)
{
	s64 old = atomic64_read(used);

	do {
		if (old + bytes > max)
			return false;
	} while (!atomic64_try_cmpxchg(used, &old, old + bytes));
	return true;
}

/* Pages that swapping could still free. */
static long swappable_pages(void)
{
	long room = get_nr_swap_pages();

	if (room <= 0)
		return 0;
	return min_t(long, room,
		     global_node_page_state(NR_INACTIVE_ANON) +
			     global_node_page_state(NR_ACTIVE_ANON));
}

/*
 * At any moment fragmentation can boost a zone's watermarks, by default by up to 1.5 times the high
 * one, and si_mem_available() knows nothing of that.
 */
static long boost_pages(void)
{
	long pages = 0;
	int node, i;

	for_each_online_node(node) {
		for (i = 0; i < MAX_NR_ZONES; i++) {
			const struct zone *zone = &NODE_DATA(node)->node_zones[i];

			pages += max(READ_ONCE(zone->watermark_boost),
				     READ_ONCE(zone->_watermark[WMARK_HIGH]) * 3 / 2);
		}
	}
	return pages;
}

/*
 * The allocator would let a disk take everything down to the minimum watermark, and the next page
 * fault in any process would then invoke the OOM killer. So the driver stops earlier.
 */
bool mdram_memory_is_short(void)
{
	long floor = min(totalram_pages() / 32, (unsigned long)SZ_128M >> PAGE_SHIFT);

	return si_mem_available() + swappable_pages() < floor + boost_pages();
}

/*
 * The driver's own reclaim cannot swap pages out; kswapd can. After a failed allocation, gives it
 * a moment and returns true if another try is worthwhile. @waits starts at 0.
 */
bool mdram_memory_wait_for_swap(unsigned int *waits)
{
	if (!swappable_pages() || mdram_memory_is_short() || ++*waits > MAX_SWAP_WAITS)
		return false;
	msleep(SWAP_WAIT_MS);
	return true;
}

/* Returns 2^@order pages from @node, or from any node for NUMA_NO_NODE, or NULL. */
void *mdram_memory_alloc(unsigned int order, int node, gfp_t gfp)
{
	struct page *page;

	if (mdram_memory_is_short() ||
	    !mdram_memory_charge(&used_bytes, PAGE_SIZE << order, mdram_memory_max()))
		return NULL;

	if (node != NUMA_NO_NODE)
		gfp |= __GFP_THISNODE;
	page = alloc_pages_node(node, gfp, order);
	if (!page) {
		atomic64_sub(PAGE_SIZE << order, &used_bytes);
		return NULL;
	}
	return page_address(page);
}

/* For memory that no reader can hold. */
void mdram_memory_free(void *data, unsigned int order)
{
	__free_pages(virt_to_page(data), order);
	atomic64_sub(PAGE_SIZE << order, &used_bytes);
}

/* For memory that was just unpublished. It stays readable and charged until a collection. */
void mdram_memory_retire(void *data, unsigned int order)
{
	struct page *page = virt_to_page(data);
	bool first;

	set_page_private(page, order);
	spin_lock(&retired_lock);
	first = list_empty(&retired);
	list_add(&page->lru, &retired);
	spin_unlock(&retired_lock);
	if (first)
		schedule_delayed_work(&collect_work, COLLECT_DELAY);
}

/* Frees all that was retired before the call. Sleeps. */
void mdram_memory_collect(void)
{
	struct page *page, *next;
	LIST_HEAD(pages);

	mutex_lock(&collect_lock);
	spin_lock(&retired_lock);
	list_splice_init(&retired, &pages);
	spin_unlock(&retired_lock);

	if (!list_empty(&pages))
		synchronize_rcu_expedited();
	list_for_each_entry_safe(page, next, &pages, lru) {
		unsigned int order = page_private(page);

		list_del(&page->lru);
		set_page_private(page, 0);
		mdram_memory_free(page_address(page), order);
		cond_resched();
	}
	mutex_unlock(&collect_lock);
}

void mdram_memory_exit(void)
{
	cancel_delayed_work_sync(&collect_work);
	mdram_memory_collect();
	WARN_ON(mdram_memory_used());
}
