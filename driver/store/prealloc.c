// SPDX-License-Identifier: GPL-2.0

#include "store/memory.h"
#include "store/prealloc.h"

/* Gets what @prealloc wants and lacks. Returns 0, or -ENOMEM and leaves it empty. */
int mdram_prealloc_fill(struct mdram_prealloc *prealloc, const struct mdram_allocation *alloc)
{
	unsigned long lacking = prealloc->wants_pages & ~prealloc->pages;

	if (lacking == MDRAM_ALL_PAGES) {
		if (!prealloc->block)
			prealloc->block = mdram_memory_alloc_block(alloc, &prealloc->fresh);
		if (prealloc->block)
			return 0;
	}
	if (prealloc->wants_map && !prealloc->map) {
		prealloc->map = mdram_map_alloc(alloc);
		if (!prealloc->map)
			goto release;
	}
	if (lacking && !mdram_memory_alloc_pages(alloc, lacking, prealloc->page, &prealloc->fresh))
		goto release;
	prealloc->pages |= lacking;
	return 0;

release:
	mdram_prealloc_release(prealloc);
	return -ENOMEM;
}

struct mdram_map *mdram_prealloc_take_map(struct mdram_prealloc *prealloc)
{
	struct mdram_map *map = prealloc->map;

	prealloc->map = NULL;
	return map;
}

/* Moves the pages that it wants to their places in @map, which nobody else can see. */
void mdram_prealloc_take_pages(struct mdram_prealloc *prealloc, struct mdram_map *map)
{
	unsigned int i;

	for_each_page_in(i, prealloc->wants_pages)
		map->page[i] = (unsigned long)prealloc->page[i];
	prealloc->pages &= ~prealloc->wants_pages;
}

/* Where @prealloc wants all pages and a map. Returns a direct or paged entry. */
unsigned long mdram_prealloc_take_chunk(struct mdram_prealloc *prealloc)
{
	unsigned long block = (unsigned long)prealloc->block;
	struct mdram_map *map;

	prealloc->block = NULL;
	if (block)
		return block;
	map = mdram_prealloc_take_map(prealloc);
	mdram_prealloc_take_pages(prealloc, map);
	return mdram_map_entry(map);
}

/* Frees what was not taken. What it wants stays. */
void mdram_prealloc_release(struct mdram_prealloc *prealloc)
{
	unsigned int i;

	for_each_page_in(i, prealloc->pages)
		mdram_memory_free_page(prealloc->page[i]);
	prealloc->pages = 0;
	if (prealloc->block)
		mdram_memory_free_block(prealloc->block);
	prealloc->block = NULL;
	if (prealloc->map)
		mdram_chunk_free(mdram_map_entry(mdram_prealloc_take_map(prealloc)));
}
