// SPDX-License-Identifier: GPL-2.0

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "store/machine.h"
#include "store/memory.h"

/* Small discards share one grace period, at most this often. */
#define COLLECT_DELAY (HZ / 10)

static u64 max_bytes __read_mostly;
static atomic_t filesystems __read_mostly;
/* The sizes of all stores together. */
static atomic64_t promised_bytes __read_mostly;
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

/* Returns how much of @cap file data may take under a filesystem. The rest is for metadata. */
u64 mdram_memory_for_data(u64 cap)
{
	return cap - min_t(u64, cap / 8, SZ_256M);
}

void mdram_memory_promise(s64 change)
{
	atomic64_add(change, &promised_bytes);
}

/* Nothing is kept back from a maximum that covers all devices in full. */
static u64 max_for(enum mdram_purpose purpose)
{
	u64 max = mdram_memory_max();

	if (purpose == MDRAM_FOR_METADATA || !atomic_read(&filesystems) ||
	    atomic64_read(&promised_bytes) <= max)
		return max;
	return mdram_memory_for_data(max);
}

/* Returns how much more max_memory allows for @purpose. */
u64 mdram_memory_room(enum mdram_purpose purpose)
{
	u64 max = max_for(purpose);

	return max - min(max, mdram_memory_used());
}

/* Adds @change to the number of sparse stores that are in use for @purpose. */
void mdram_memory_count_stores(enum mdram_purpose purpose, int change)
{
	if (purpose == MDRAM_FOR_METADATA)
		atomic_add(change, &filesystems);
	else if (purpose == MDRAM_FOR_SWAP)
		mdram_machine_count_swap_devices(change);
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

/* Returns @size zeroed bytes from any node, or NULL. */
void *mdram_memory_alloc_small(const struct mdram_allocation *alloc, size_t size)
{
	void *data;

	if (!mdram_memory_charge(&used_bytes, kmalloc_size_roundup(size), max_for(alloc->purpose)))
		return NULL;
	data = kzalloc(size, alloc->gfp);
	if (!data)
		atomic64_sub(kmalloc_size_roundup(size), &used_bytes);
	return data;
}

void mdram_memory_free_small(void *data, size_t size)
{
	kfree(data);
	atomic64_sub(kmalloc_size_roundup(size), &used_bytes);
}

/* Returns 2^@order pages, or NULL. */
void *mdram_memory_alloc(const struct mdram_allocation *alloc, unsigned int order)
{
	gfp_t placed = alloc->node == NUMA_NO_NODE ? 0 : __GFP_THISNODE;
	struct page *page;

	if (!mdram_memory_charge(&used_bytes, PAGE_SIZE << order, max_for(alloc->purpose)))
		return NULL;
	if (mdram_machine_admit(alloc, order)) {
		page = alloc_pages_node(alloc->node, alloc->gfp | placed, order);
		if (page)
			return page_address(page);
		mdram_machine_refund(alloc, order);
	}
	atomic64_sub(PAGE_SIZE << order, &used_bytes);
	return NULL;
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
