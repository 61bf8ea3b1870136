// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>

#include "store/memory.h"
#include "store/table.h"
#include "uapi/mdram.h"

#define MAX_SLOTS ((unsigned long)(MDRAM_MAX_SIZE >> MDRAM_CHUNK_SHIFT))
#define ROOT_BRANCHES DIV_ROUND_UP(MAX_SLOTS, MDRAM_BRANCH_SLOTS)

/* Leaves that share one grace period when they are pruned. */
#define PRUNE_BATCH 64

/* How many chunks ahead to prefetch while a leaf is freed. */
#define FREE_AHEAD 4

int mdram_table_init(struct mdram_table *table)
{
	atomic64_set(&table->bytes, 0);
	table->root = kvcalloc(ROOT_BRANCHES, sizeof(*table->root),
			       GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	return table->root ? 0 : -ENOMEM;
}

/* Returns a zeroed page for the table, or an error pointer. */
static void *page_alloc(struct mdram_table *table, const struct mdram_allocation *alloc,
			u64 max_bytes)
{
	void *page;

	if (!mdram_memory_charge(&table->bytes, PAGE_SIZE, max_bytes))
		return ERR_PTR(-ENOSPC);
	page = mdram_memory_alloc_table(alloc);
	if (page)
		return page;
	atomic64_sub(PAGE_SIZE, &table->bytes);
	return ERR_PTR(-ENOMEM);
}

static void page_free(struct mdram_table *table, void *page)
{
	mdram_memory_free_table(page);
	atomic64_sub(PAGE_SIZE, &table->bytes);
}

/* Returns the bytes of memory that the leaf's chunks held. */
static u64 leaf_free(struct mdram_table *table, struct mdram_leaf *leaf)
{
	u64 bytes = 0;
	unsigned int i;

	for (i = 0; i < MDRAM_LEAF_SLOTS; i++) {
		if (i + FREE_AHEAD < MDRAM_LEAF_SLOTS)
			mdram_chunk_prefetch_free(leaf->slot[i + FREE_AHEAD].entry);
		bytes += mdram_chunk_bytes(leaf->slot[i].entry);
		mdram_chunk_free(leaf->slot[i].entry);
	}
	page_free(table, leaf);
	cond_resched();
	return bytes;
}

/* Frees the table and its chunks, which nobody else can reach. A zeroed table is fine. */
void mdram_table_destroy(struct mdram_table *table)
{
	unsigned long i, j;

	for (i = 0; table->root && i < ROOT_BRANCHES; i++) {
		struct mdram_branch *branch = table->root[i];

		if (!branch)
			continue;
		for (j = 0; j < MDRAM_BRANCH_LEAVES; j++) {
			if (branch->leaf[j])
				leaf_free(table, branch->leaf[j]);
		}
		page_free(table, branch);
	}
	kvfree(table->root);
}

/* The branch that covers @index exists. */
static struct mdram_leaf **leaf_link(const struct mdram_table *table, unsigned long index)
{
	struct mdram_branch *branch = READ_ONCE(table->root[index / MDRAM_BRANCH_SLOTS]);

	return &branch->leaf[index / MDRAM_LEAF_SLOTS % MDRAM_BRANCH_LEAVES];
}

/*
 * Adds the branch and the leaf that @index lacks, or neither. Of two that race, the loser frees its
 * page. Returns 0, -ENOSPC if the table would outgrow @max_bytes, or -ENOMEM.
 */
int mdram_table_populate(struct mdram_table *table, unsigned long index,
			 const struct mdram_allocation *alloc, u64 max_bytes)
{
	struct mdram_branch **link = &table->root[index / MDRAM_BRANCH_SLOTS];
	struct mdram_branch *branch;
	struct mdram_leaf *leaf;
	unsigned int i;

	if (READ_ONCE(*link) && READ_ONCE(*leaf_link(table, index)))
		return 0;
	leaf = page_alloc(table, alloc, max_bytes);
	if (IS_ERR(leaf))
		return PTR_ERR(leaf);

	if (!READ_ONCE(*link)) {
		branch = page_alloc(table, alloc, max_bytes);
		if (IS_ERR(branch)) {
			page_free(table, leaf);
			return PTR_ERR(branch);
		}
		if (cmpxchg(link, NULL, branch))
			page_free(table, branch);
	}

	for (i = 0; i < MDRAM_LEAF_SLOTS; i++)
		seqlock_init(&leaf->slot[i].lock);
	if (cmpxchg(leaf_link(table, index), NULL, leaf))
		page_free(table, leaf);
	return 0;
}

/* Returns the first index from @index on that has a slot, or @end if none before @end does. */
unsigned long mdram_table_next(const struct mdram_table *table, unsigned long index,
			       unsigned long end)
{
	while (index < end) {
		if (!READ_ONCE(table->root[index / MDRAM_BRANCH_SLOTS]))
			index = round_up(index + 1, MDRAM_BRANCH_SLOTS);
		else if (!READ_ONCE(*leaf_link(table, index)))
			index = round_up(index + 1, MDRAM_LEAF_SLOTS);
		else
			return index;
	}
	return end;
}

/*
 * Frees the leaves that lie wholly between @index and @end, with their chunks, and returns the
 * bytes of memory that those held. Sleeps.
 *
 * It takes no slot's lock. I/O that found a leaf before it was detached finishes in that leaf,
 * and so counts as having come before the discard, which covers all of it.
 */
u64 mdram_table_prune(struct mdram_table *table, unsigned long index, unsigned long end)
{
	u64 bytes = 0;

	end = round_down(end, MDRAM_LEAF_SLOTS);
	index = mdram_table_next(table, round_up(index, MDRAM_LEAF_SLOTS), end);
	while (index < end) {
		struct mdram_leaf *batch[PRUNE_BATCH];
		unsigned int count = 0;

		while (index < end && count < PRUNE_BATCH) {
			batch[count] = xchg(leaf_link(table, index), NULL);
			count += !!batch[count];
			index = mdram_table_next(table, index + MDRAM_LEAF_SLOTS, end);
		}
		synchronize_rcu_expedited();
		while (count)
			bytes += leaf_free(table, batch[--count]);
	}
	return bytes;
}
