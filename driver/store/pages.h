/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two sizes of memory that hold data: pages, and blocks of a chunk's size.
 *
 * A block comes from the allocator whole, and is freed in one call. Once it is split, its pages can
 * go their own ways. Pages that happen to lie in a row make a split block again, with no copy.
 *
 * Each single page, and each page of a split block, counts the chunks that own it. The count is in
 * page->private, since others take brief references to any page. In a whole block it is 0.
 */
#ifndef MDRAM_STORE_PAGES_H
#define MDRAM_STORE_PAGES_H

#include <linux/mm.h>

#define MDRAM_CHUNK_SHIFT (PAGE_SHIFT > 16 ? PAGE_SHIFT : 16)
#define MDRAM_CHUNK_SIZE (1UL << MDRAM_CHUNK_SHIFT)
#define MDRAM_CHUNK_ORDER (MDRAM_CHUNK_SHIFT - PAGE_SHIFT)
#define MDRAM_CHUNK_PAGES (1U << MDRAM_CHUNK_ORDER)

/* A set of a chunk's pages is a word, with a bit for each. */
#define MDRAM_ALL_PAGES (BIT(MDRAM_CHUNK_PAGES) - 1)

#define for_each_page_in(index, set)                                                  \
	for (unsigned long __left = (set); __left && ((index) = __ffs(__left), true); \
	     __left &= __left - 1)

/* The pages that a range of a chunk touches. @len is not 0. */
static inline unsigned long mdram_pages_in(size_t offset, size_t len)
{
	return BIT(DIV_ROUND_UP(offset + len, PAGE_SIZE)) - BIT(offset / PAGE_SIZE);
}

static inline size_t mdram_pages_bytes(unsigned long set)
{
	return hweight_long(set) * PAGE_SIZE;
}

/* Where @page lies in its block, or would. */
static inline unsigned int mdram_page_place(const void *page)
{
	return page_to_pfn(virt_to_page(page)) % MDRAM_CHUNK_PAGES;
}

void *mdram_page_alloc(int node, gfp_t gfp);
void mdram_page_get(void *page);
bool mdram_page_put(void *page);
bool mdram_page_is_shared(const void *page);
void mdram_page_free(void *page);

void *mdram_block_alloc(int node, gfp_t gfp);
bool mdram_block_is_split(const void *block);
void mdram_block_split(void *block);
void mdram_block_prefetch_free(const void *block);
void mdram_block_free(void *block);

#endif
