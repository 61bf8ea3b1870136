// SPDX-License-Identifier: GPL-2.0

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "store/machine.h"
#include "store/memory.h"
#include "store/pool.h"

/* Small discards share one grace period, at most this often. */
#define COLLECT_DELAY (HZ / 10)

static u64 max_bytes __read_mostly;
static atomic_t filesystems __read_mostly;
/* The sizes of all stores together. */
static atomic64_t promised_bytes __read_mostly;
static atomic64_t used_bytes ____cacheline_aligned_in_smp;

/* Covers the lists of memory that no table refers to, but that a reader may still hold. */
static DEFINE_SPINLOCK(retired_lock);
static LIST_HEAD(retired_blocks);
static LIST_HEAD(retired_pages);

/* Held from taking the lists to their end, so whoever collects also waits for an earlier caller. */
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

/* Sleeps. */
void mdram_memory_set_max(u64 bytes)
{
	WRITE_ONCE(max_bytes, bytes);
	mdram_pool_trim(bytes - min(bytes, mdram_memory_used()));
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

static bool covers_all_stores(u64 max)
{
	return atomic64_read(&promised_bytes) <= max;
}

/* Nothing is kept back from a maximum that covers all devices in full. */
static u64 max_for(enum mdram_purpose purpose)
{
	u64 max = mdram_memory_max();

	if (purpose == MDRAM_FOR_UNBOUNDED)
		return U64_MAX;
	if (purpose == MDRAM_FOR_METADATA || !atomic_read(&filesystems) || covers_all_stores(max))
		return max;
	return mdram_memory_for_data(max);
}

/* Returns how much more max_memory allows for @purpose. */
u64 mdram_memory_room(enum mdram_purpose purpose)
{
	u64 max = max_for(purpose);

	return max - min(max, mdram_memory_used());
}

/* As that for file data, but negative beyond the bound, and ample if no store can reach it. */
s64 mdram_memory_headroom(void)
{
	if (covers_all_stores(mdram_memory_max()))
		return MDRAM_AMPLE;
	return (s64)min_t(u64, max_for(MDRAM_FOR_DATA), MDRAM_AMPLE) - (s64)mdram_memory_used();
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

static bool charge(const struct mdram_allocation *alloc, size_t bytes)
{
	return mdram_memory_charge(&used_bytes, bytes, max_for(alloc->purpose));
}

static void uncharge(size_t bytes)
{
	atomic64_sub(bytes, &used_bytes);
}

/* Whether max_memory and the machine both allow @count more pages. If so, they are charged. */
static bool admit(const struct mdram_allocation *alloc, unsigned int count)
{
	if (!charge(alloc, count * PAGE_SIZE))
		return false;
	if (mdram_machine_admit(alloc, count))
		return true;
	uncharge(count * PAGE_SIZE);
	return false;
}

static void refund(const struct mdram_allocation *alloc, unsigned int count)
{
	mdram_machine_refund(alloc, count);
	uncharge(count * PAGE_SIZE);
}

/* The pool may have only what max_memory leaves over. Negative if it has more. */
static s64 room_for_pool(void)
{
	return min_t(u64, mdram_memory_max(), S64_MAX) - mdram_memory_used() - mdram_pool_bytes();
}

/* Before memory that is charged comes from the system. */
static void displace_pool(void)
{
	s64 room = room_for_pool();

	if (room < 0)
		mdram_pool_release(-room);
}

/* Returns @size zeroed bytes from any node, or NULL. */
void *mdram_memory_alloc_small(const struct mdram_allocation *alloc, size_t size)
{
	void *data;

	if (!charge(alloc, kmalloc_size_roundup(size)))
		return NULL;
	displace_pool();
	data = kzalloc(size, alloc->gfp);
	if (!data)
		mdram_memory_uncharge_small(size);
	return data;
}

/* The caller frees the memory itself, with kfree() or kfree_rcu(). */
void mdram_memory_uncharge_small(size_t size)
{
	uncharge(kmalloc_size_roundup(size));
}

/* Returns a zeroed page from any node, or NULL. */
void *mdram_memory_alloc_table(const struct mdram_allocation *alloc)
{
	struct mdram_allocation anywhere = *alloc;
	void *page;

	anywhere.node = NUMA_NO_NODE;
	if (!admit(&anywhere, 1))
		return NULL;
	displace_pool();
	page = mdram_page_alloc(NUMA_NO_NODE, alloc->gfp | __GFP_ZERO);
	if (!page)
		refund(&anywhere, 1);
	return page;
}

void mdram_memory_free_table(void *page)
{
	mdram_page_free(page);
	uncharge(PAGE_SIZE);
}

static int node_for(const struct mdram_allocation *alloc)
{
	return alloc->node == NUMA_NO_NODE ? numa_mem_id() : alloc->node;
}

static gfp_t gfp_for(const struct mdram_allocation *alloc)
{
	return alloc->gfp | mdram_machine_placement() |
	       (alloc->node == NUMA_NO_NODE ? 0 : __GFP_THISNODE);
}

/* Returns a block that holds anything, or NULL. Sets @fresh if the CPU has just zeroed it. */
void *mdram_memory_alloc_block(const struct mdram_allocation *alloc, bool *fresh)
{
	/* Single pages will do, so contiguous ones are not worth much reclaim or compaction. */
	gfp_t gfp = (gfp_for(alloc) & ~__GFP_RETRY_MAYFAIL) | __GFP_NORETRY;
	void *block;

	if (!admit(alloc, MDRAM_CHUNK_PAGES))
		return NULL;
	block = mdram_pool_take_block(node_for(alloc));
	*fresh = !block && want_init_on_alloc(gfp);
	if (block)
		return block;
	displace_pool();
	block = mdram_block_alloc(alloc->node, gfp);
	if (!block)
		refund(alloc, MDRAM_CHUNK_PAGES);
	return block;
}

/* Only if that costs nothing: most of the block will be the pool's. */
static void *carve_new_block(int node, unsigned int place, bool *fresh)
{
	const gfp_t gfp =
		(MDRAM_GFP_ATOMIC & ~__GFP_RECLAIM) | __GFP_THISNODE | mdram_machine_placement();
	void *block;

	if (room_for_pool() < (s64)MDRAM_CHUNK_SIZE ||
	    mdram_pool_bytes() + MDRAM_CHUNK_SIZE > mdram_pool_max())
		return NULL;
	block = mdram_block_alloc(node, gfp);
	if (!block)
		return NULL;
	*fresh = want_init_on_alloc(gfp);
	return mdram_pool_carve(block, place, *fresh);
}

static void *get_page_for(const struct mdram_allocation *alloc, unsigned int place, bool *fresh)
{
	int node = node_for(alloc);
	void *data = mdram_pool_take_page(node, place, fresh);

	if (data)
		return data;
	data = mdram_pool_take_block(node);
	if (data)
		return mdram_pool_carve(data, place, false);
	data = carve_new_block(node, place, fresh) ?: mdram_pool_take_loose_page(node, fresh);
	if (data)
		return data;
	displace_pool();
	*fresh = want_init_on_alloc(alloc->gfp);
	return mdram_page_alloc(alloc->node, gfp_for(alloc));
}

/* Returns a page for the @place in a chunk, or NULL. The rest is as for a block. */
void *mdram_memory_alloc_page(const struct mdram_allocation *alloc, unsigned int place, bool *fresh)
{
	void *page;

	if (!admit(alloc, 1))
		return NULL;
	*fresh = false;
	page = get_page_for(alloc, place, fresh);
	if (!page)
		refund(alloc, 1);
	return page;
}

/* Puts a page in each place of @pages that is in @set, or in none. The rest is as for a block. */
bool mdram_memory_alloc_pages(const struct mdram_allocation *alloc, unsigned long set, void **pages,
			      bool *fresh)
{
	unsigned int i, count = hweight_long(set);
	unsigned long got = 0;

	if (!admit(alloc, count))
		return false;
	*fresh = false;
	for_each_page_in(i, set) {
		pages[i] = get_page_for(alloc, i, fresh);
		if (!pages[i])
			break;
		got |= BIT(i);
	}
	if (got == set)
		return true;
	for_each_page_in(i, got)
		mdram_pool_put_page(pages[i]);
	refund(alloc, count);
	return false;
}

/* These two are for memory that no reader can hold. Above max_memory, the pool gets none. */
void mdram_memory_free_block(void *block)
{
	if (room_for_pool() < 0)
		mdram_block_free(block);
	else
		mdram_pool_put_block(block);
	uncharge(MDRAM_CHUNK_SIZE);
}

void mdram_memory_free_page(void *page)
{
	if (room_for_pool() < 0)
		mdram_page_free(page);
	else
		mdram_pool_put_page(page);
	uncharge(PAGE_SIZE);
}

static void retire(void *data, struct list_head *list)
{
	bool first;

	spin_lock(&retired_lock);
	first = list_empty(list);
	list_add(&virt_to_page(data)->lru, list);
	spin_unlock(&retired_lock);
	if (first)
		schedule_delayed_work(&collect_work, COLLECT_DELAY);
}

/* These two are for memory that was just unpublished. It stays charged until a collection. */
void mdram_memory_retire_block(void *block)
{
	retire(block, &retired_blocks);
}

void mdram_memory_retire_page(void *page)
{
	retire(page, &retired_pages);
}

static void free_list(struct list_head *list, void (*free)(void *data))
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, list, lru) {
		list_del(&page->lru);
		free(page_address(page));
		cond_resched();
	}
}

/* Frees all that was retired before the call. Sleeps. */
void mdram_memory_collect(void)
{
	LIST_HEAD(blocks);
	LIST_HEAD(pages);

	mutex_lock(&collect_lock);
	spin_lock(&retired_lock);
	list_splice_init(&retired_blocks, &blocks);
	list_splice_init(&retired_pages, &pages);
	spin_unlock(&retired_lock);

	if (!list_empty(&blocks) || !list_empty(&pages))
		synchronize_rcu_expedited();
	free_list(&blocks, mdram_memory_free_block);
	free_list(&pages, mdram_memory_free_page);
	mutex_unlock(&collect_lock);
}

void mdram_memory_exit(void)
{
	cancel_delayed_work_sync(&collect_work);
	mdram_memory_collect();
	WARN_ON(mdram_memory_used());
}
