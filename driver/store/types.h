/* SPDX-License-Identifier: GPL-2.0 */
/* Apart from store.h, so that limit.c can be below store.c. */
#ifndef MDRAM_STORE_TYPES_H
#define MDRAM_STORE_TYPES_H

#include <linux/cache.h>

#include "store/table.h"

/**
 * struct mdram_policy - how a store gets and keeps its memory
 * @limit: most bytes of chunks to refer to, or 0 for no limit. It may change at any time.
 *         It bounds the table too; see limit.c.
 * @node: the NUMA node for chunks, or NUMA_NO_NODE
 * @reserve: every chunk has memory of its own at all times
 * @compress: a chunk of one repeated byte has none
 */
struct mdram_policy {
	u64 limit;
	int node;
	bool reserve;
	bool compress;
};

/**
 * struct mdram_store - a table, and what it holds. Its fields are private to this folder.
 * @table: the chunks
 * @policy: fixed, but for the limit
 * @size: the most that its chunks can come to. Only limit.c looks at this.
 * @purposes: a bit for each enum mdram_purpose that its present users have shown
 * @used: bytes of the pages that it refers to, shared ones too. Overwrites leave its line alone.
 */
struct mdram_store {
	struct mdram_table table;
	struct mdram_policy policy;
	u64 size;
	unsigned long purposes;
	atomic64_t used ____cacheline_aligned_in_smp;
};

#endif
