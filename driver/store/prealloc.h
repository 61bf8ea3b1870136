/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The new memory for one update of a chunk. It is all found before the update begins, so that one
 * which is refused keeps nothing. Under a slot's lock it is found without sleeping. If that fails,
 * a worker can fill the same struct outside the lock, and try again.
 */
#ifndef MDRAM_STORE_PREALLOC_H
#define MDRAM_STORE_PREALLOC_H

#include "store/chunk.h"

/**
 * struct mdram_prealloc - memory that no table refers to yet
 * @wants_pages: the set of pages that the update needs. For all of them, a block will do.
 * @wants_map: whether it needs a map, if it gets no block
 * @fresh: whether the allocator has just zeroed the latest memory
 * @block: or NULL
 * @map: of holes, or NULL
 * @pages: the set of places in @page that are valid
 * @page: single pages
 */
struct mdram_prealloc {
	unsigned long wants_pages;
	bool wants_map;
	bool fresh;
	void *block;
	struct mdram_map *map;
	unsigned long pages;
	void *page[MDRAM_CHUNK_PAGES];
};

static inline void mdram_prealloc_init(struct mdram_prealloc *prealloc)
{
	memset(prealloc, 0, offsetof(struct mdram_prealloc, page));
}

int mdram_prealloc_fill(struct mdram_prealloc *prealloc, const struct mdram_allocation *alloc);
struct mdram_map *mdram_prealloc_take_map(struct mdram_prealloc *prealloc);
void mdram_prealloc_take_pages(struct mdram_prealloc *prealloc, struct mdram_map *map);
unsigned long mdram_prealloc_take_chunk(struct mdram_prealloc *prealloc);
void mdram_prealloc_release(struct mdram_prealloc *prealloc);

#endif
