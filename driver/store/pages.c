// SPDX-License-Identifier: GPL-2.0

#include "store/pages.h"

static atomic_long_t *owners(const void *page)
{
	return (atomic_long_t *)&virt_to_page(page)->private;
}

/* Returns a page with one owner, or NULL. */
void *mdram_page_alloc(int node, gfp_t gfp)
{
	struct page *page = alloc_pages_node(node, gfp, 0);

	if (!page)
		return NULL;
	atomic_long_set(owners(page_address(page)), 1);
	return page_address(page);
}

/* The caller reaches the page through one of its owners. */
void mdram_page_get(void *page)
{
	atomic_long_inc(owners(page));
}

/* Returns true for the last owner, which still has the page, and must free it. */
bool mdram_page_put(void *page)
{
	if (!atomic_long_dec_and_test(owners(page)))
		return false;
	atomic_long_set(owners(page), 1);
	return true;
}

bool mdram_page_is_shared(const void *page)
{
	/* Pairs with the other owner's put: its last read comes before this owner's first write. */
	return atomic_long_read_acquire(owners(page)) > 1;
}

void mdram_page_free(void *page)
{
	atomic_long_set(owners(page), 0);
	__free_page(virt_to_page(page));
}

/* Returns a whole block, or NULL. */
void *mdram_block_alloc(int node, gfp_t gfp)
{
	struct page *page = alloc_pages_node(node, gfp, MDRAM_CHUNK_ORDER);

	return page ? page_address(page) : NULL;
}

bool mdram_block_is_split(const void *block)
{
	return atomic_long_read(owners(block));
}

/* The block's owner becomes that of each page. Callers on one block take turns. */
void mdram_block_split(void *block)
{
	unsigned int i;

	if (mdram_block_is_split(block))
		return;
	split_page(virt_to_page(block), MDRAM_CHUNK_ORDER);
	for (i = 0; i < MDRAM_CHUNK_PAGES; i++)
		atomic_long_set(owners(block + i * PAGE_SIZE), 1);
}

/* Freeing a block writes to each of its struct pages, which are seldom in the cache. */
void mdram_block_prefetch_free(const void *block)
{
	unsigned int i;

	for (i = 0; i < MDRAM_CHUNK_PAGES; i++)
		__builtin_prefetch(virt_to_page(block) + i, 1);
}

/* None of its pages has another owner. */
void mdram_block_free(void *block)
{
	unsigned int i;

	if (!mdram_block_is_split(block)) {
		__free_pages(virt_to_page(block), MDRAM_CHUNK_ORDER);
		return;
	}
	for (i = 0; i < MDRAM_CHUNK_PAGES; i++)
		mdram_page_free(block + i * PAGE_SIZE);
}
