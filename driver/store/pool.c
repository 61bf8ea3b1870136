// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "store/pool.h"

#define IDLE_PERIOD HZ

/* With this many loose pages, even the start of a chunk takes one in place of a new block. */
#define PLENTY_OF_PAGES (2 * MDRAM_CHUNK_PAGES)

/* The most to free with no chance to reschedule. */
#define RELEASE_BATCH SZ_4M

/**
 * struct shelf - the memory of one NUMA node, linked through page->lru
 * @lock: covers the next four
 * @blocks: whole or split
 * @pages: loose ones
 * @nr_pages: how many of those
 * @nr_fresh: how many of the first of those were zeroed just now
 * @bytes: all that the pool holds on this node, with the runs
 */
struct shelf {
	spinlock_t lock; /* the lists */
	struct list_head blocks;
	struct list_head pages;
	unsigned long nr_pages;
	unsigned long nr_fresh;
	atomic_long_t bytes;
} ____cacheline_aligned_in_smp;

/**
 * struct run - the rest of the block that one CPU is filling with small writes, in order
 * @lock: covers the rest. It is never held together with a shelf's.
 * @next: the first page of that rest, or NULL
 * @fresh: whether the block was zeroed just now
 */
struct run {
	spinlock_t lock; /* next, fresh */
	void *next;
	bool fresh;
};

static struct shelf *shelves __read_mostly;
static DEFINE_PER_CPU(struct run, runs);
static struct shrinker *shrinker;
static u64 max_bytes __read_mostly;

static atomic64_t pooled_bytes ____cacheline_aligned_in_smp;
/* The least that the pool has held in this period. Races make it an estimate. */
static u64 unneeded_bytes;

static void idle_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(idle_work, idle_work_fn);

u64 mdram_pool_max(void)
{
	return READ_ONCE(max_bytes);
}

/* Sleeps. May be called before mdram_pool_init(). */
void mdram_pool_set_max(u64 bytes)
{
	WRITE_ONCE(max_bytes, bytes);
	mdram_pool_trim(bytes);
}

u64 mdram_pool_bytes(void)
{
	return atomic64_read(&pooled_bytes);
}

static struct shelf *shelf_of(const void *data)
{
	return &shelves[page_to_nid(virt_to_page(data))];
}

/* In whole chunks, since some architectures turn interrupts off for each change. */
static void tell_kernel(const void *data, long bytes)
{
	long now = atomic_long_add_return(bytes, &shelf_of(data)->bytes);
	long chunks = (now >> MDRAM_CHUNK_SHIFT) - ((now - bytes) >> MDRAM_CHUNK_SHIFT);

	if (chunks)
		mod_node_page_state(page_pgdat(virt_to_page(data)), NR_KERNEL_MISC_RECLAIMABLE,
				    chunks * MDRAM_CHUNK_PAGES);
}

/* Returns false if the pool has no room for @bytes at @data. */
static bool count_in(const void *data, size_t bytes)
{
	s64 old = atomic64_read(&pooled_bytes);

	do {
		if (old + bytes > mdram_pool_max())
			return false;
	} while (!atomic64_try_cmpxchg(&pooled_bytes, &old, old + bytes));
	tell_kernel(data, bytes);
	if (!old)
		schedule_delayed_work(&idle_work, IDLE_PERIOD);
	return true;
}

static void count_out(const void *data, size_t bytes)
{
	u64 left = atomic64_sub_return(bytes, &pooled_bytes);

	if (left < READ_ONCE(unneeded_bytes))
		WRITE_ONCE(unneeded_bytes, left);
	tell_kernel(data, -bytes);
}

/* For @count pages in a row, which are counted in already. */
static void shelve_pages(void *first, unsigned int count, bool fresh)
{
	struct shelf *shelf = shelf_of(first);

	spin_lock(&shelf->lock);
	WRITE_ONCE(shelf->nr_pages, shelf->nr_pages + count);
	shelf->nr_fresh = fresh ? shelf->nr_fresh + count : 0;
	while (count--)
		list_add(&virt_to_page(first + count * PAGE_SIZE)->lru, &shelf->pages);
	spin_unlock(&shelf->lock);
}

/* With init_on_free=1, the user has asked that no freed memory holds old data. */
static bool keeps(const void *data, size_t bytes)
{
	return !want_init_on_free() && count_in(data, bytes);
}

/* Keeps the block or frees it. No reader can hold it. */
void mdram_pool_put_block(void *block)
{
	struct shelf *shelf = shelf_of(block);

	if (!keeps(block, MDRAM_CHUNK_SIZE)) {
		mdram_block_free(block);
		return;
	}
	spin_lock(&shelf->lock);
	list_add(&virt_to_page(block)->lru, &shelf->blocks);
	spin_unlock(&shelf->lock);
}

/* Likewise. */
void mdram_pool_put_page(void *page)
{
	if (keeps(page, PAGE_SIZE))
		shelve_pages(page, 1, false);
	else
		mdram_page_free(page);
}

static void *unshelve(struct shelf *shelf, struct list_head *list, size_t bytes, bool *fresh)
{
	struct page *page;

	if (list_empty(list))
		return NULL;
	spin_lock(&shelf->lock);
	page = list_first_entry_or_null(list, struct page, lru);
	if (page) {
		list_del(&page->lru);
		if (list == &shelf->pages) {
			WRITE_ONCE(shelf->nr_pages, shelf->nr_pages - 1);
			*fresh = shelf->nr_fresh;
			shelf->nr_fresh -= *fresh;
		}
	}
	spin_unlock(&shelf->lock);
	if (!page)
		return NULL;
	count_out(page_address(page), bytes);
	return page_address(page);
}

void *mdram_pool_take_block(int node)
{
	return unshelve(&shelves[node], &shelves[node].blocks, MDRAM_CHUNK_SIZE, NULL);
}

void *mdram_pool_take_loose_page(int node, bool *fresh)
{
	return unshelve(&shelves[node], &shelves[node].pages, PAGE_SIZE, fresh);
}

static void *take_from_run(int node, unsigned int place, bool *fresh)
{
	struct run *run = raw_cpu_ptr(&runs);
	void *page;

	spin_lock(&run->lock);
	page = run->next;
	if (page && mdram_page_place(page) == place && shelf_of(page) == &shelves[node]) {
		run->next = place + 1 < MDRAM_CHUNK_PAGES ? page + PAGE_SIZE : NULL;
		*fresh = run->fresh;
	} else {
		page = NULL;
	}
	spin_unlock(&run->lock);
	if (page)
		count_out(page, PAGE_SIZE);
	return page;
}

/*
 * Returns a page for the @place in a chunk, or NULL if the caller should carve a block. Writes that
 * fill a chunk in order get the pages of one block, so that the chunk ends up contiguous.
 */
void *mdram_pool_take_page(int node, unsigned int place, bool *fresh)
{
	if (place)
		return take_from_run(node, place, fresh) ?: mdram_pool_take_loose_page(node, fresh);
	if (READ_ONCE(shelves[node].nr_pages) >= PLENTY_OF_PAGES)
		return mdram_pool_take_loose_page(node, fresh);
	return NULL;
}

/* What was left of the former run becomes loose pages. */
static void replace_run(struct run *run, void *next, bool fresh)
{
	spin_lock(&run->lock);
	swap(run->next, next);
	swap(run->fresh, fresh);
	spin_unlock(&run->lock);
	if (next)
		shelve_pages(next, MDRAM_CHUNK_PAGES - mdram_page_place(next), fresh);
}

/* Returns the first page of @block, for the @place in a chunk, and keeps or frees the others. */
void *mdram_pool_carve(void *block, unsigned int place, bool fresh)
{
	void *rest = block + PAGE_SIZE, *end = block + MDRAM_CHUNK_SIZE;

	mdram_block_split(block);
	if (rest == end || !count_in(block, end - rest)) {
		for (; rest < end; rest += PAGE_SIZE)
			mdram_page_free(rest);
	} else if (place) {
		shelve_pages(rest, MDRAM_CHUNK_PAGES - 1, fresh);
	} else {
		replace_run(raw_cpu_ptr(&runs), rest, fresh);
	}
	return block;
}

static u64 release_shelves(u64 bytes)
{
	u64 released = 0;
	void *data, *next;
	bool fresh;
	int node;

	for_each_node(node) {
		while (released < bytes && (data = mdram_pool_take_loose_page(node, &fresh))) {
			mdram_page_free(data);
			released += PAGE_SIZE;
		}
		for (data = released < bytes ? mdram_pool_take_block(node) : NULL; data;
		     data = next) {
			released += MDRAM_CHUNK_SIZE;
			next = released < bytes ? mdram_pool_take_block(node) : NULL;
			if (next)
				mdram_block_prefetch_free(next);
			mdram_block_free(data);
		}
	}
	return released;
}

/* Gives the system @bytes, or all that there is. Returns how many it was. */
u64 mdram_pool_release(u64 bytes)
{
	u64 released = release_shelves(bytes);
	int cpu;

	if (released >= bytes || !mdram_pool_bytes())
		return released;
	for_each_possible_cpu(cpu)
		replace_run(per_cpu_ptr(&runs, cpu), NULL, false);
	return released + release_shelves(bytes - released);
}

/* Gives the system all but @keep bytes of what the pool holds now. Sleeps. */
void mdram_pool_trim(u64 keep)
{
	u64 bytes = mdram_pool_bytes(), released;

	for (bytes -= min(bytes, keep); bytes; bytes -= min(bytes, released)) {
		released = mdram_pool_release(min_t(u64, bytes, RELEASE_BATCH));
		if (!released)
			break;
		cond_resched();
	}
}

static void idle_work_fn(struct work_struct *work)
{
	u64 bytes = mdram_pool_bytes();

	mdram_pool_trim(bytes - min(bytes, READ_ONCE(unneeded_bytes)));
	bytes = mdram_pool_bytes();
	WRITE_ONCE(unneeded_bytes, bytes);
	if (bytes)
		schedule_delayed_work(&idle_work, IDLE_PERIOD);
}

static unsigned long count_pages(struct shrinker *unused, struct shrink_control *control)
{
	return mdram_pool_bytes() >> PAGE_SHIFT;
}

static unsigned long scan_pages(struct shrinker *unused, struct shrink_control *control)
{
	u64 released = mdram_pool_release((u64)control->nr_to_scan << PAGE_SHIFT);

	mm_account_reclaimed_pages(released >> PAGE_SHIFT);
	return released ? released >> PAGE_SHIFT : SHRINK_STOP;
}

int mdram_pool_init(void)
{
	/* With no seeks, reclaim takes this before anything that is worth keeping. */
	const struct shrinker model = { .count_objects = count_pages, .scan_objects = scan_pages };
	int i;

	shelves = kcalloc(nr_node_ids, sizeof(*shelves), GFP_KERNEL);
	if (!shelves)
		return -ENOMEM;
	for_each_node(i) {
		spin_lock_init(&shelves[i].lock);
		INIT_LIST_HEAD(&shelves[i].blocks);
		INIT_LIST_HEAD(&shelves[i].pages);
	}
	for_each_possible_cpu(i)
		spin_lock_init(&per_cpu_ptr(&runs, i)->lock);

	shrinker = mdram_compat_shrinker_add(&model, "mdram-pool");
	if (shrinker)
		return 0;
	kfree(shelves);
	return -ENOMEM;
}

/* No device is left. Until the module is gone, a write to a parameter can still trim the pool. */
void mdram_pool_exit(void)
{
	mdram_compat_shrinker_remove(shrinker);
	cancel_delayed_work_sync(&idle_work);
	kernel_param_lock(THIS_MODULE);
	mdram_pool_trim(0);
	WARN_ON(mdram_pool_bytes());
	kfree(shelves);
	kernel_param_unlock(THIS_MODULE);
}
