/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A position in the caller's pages, and the copies between those and the driver's memory.
 * A cursor is passed and returned by value, so a copy is repeated by starting from the old one.
 */
#ifndef MDRAM_STORE_CURSOR_H
#define MDRAM_STORE_CURSOR_H

#include <linux/bvec.h>
#include <linux/cacheflush.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "store/copy/choice.h"

/* Without high memory a segment of many pages is one run of addresses, and takes one copy. */
static_assert(IS_ENABLED(CONFIG_64BIT), "mdram needs a 64-bit kernel");

struct mdram_cursor {
	const struct bio_vec *vec;
	size_t skip;
};

static __always_inline void *mdram_cursor_address(const struct mdram_cursor *cursor)
{
	return page_address(cursor->vec->bv_page) + cursor->vec->bv_offset + cursor->skip;
}

/* Returns how many bytes are left of the cursor's segment. */
static __always_inline size_t mdram_cursor_left(const struct mdram_cursor *cursor)
{
	return cursor->vec->bv_len - cursor->skip;
}

/*
 * Returns the address of the next bytes, cuts @len to those that are contiguous, and moves on. A
 * buffer that io_uring has registered has a segment for each page, even where those lie in a row.
 */
static __always_inline void *mdram_cursor_take(struct mdram_cursor *cursor, size_t *len)
{
	void *data = mdram_cursor_address(cursor);
	size_t taken = 0;

	do {
		size_t left = mdram_cursor_left(cursor);

		if (*len - taken < left) {
			cursor->skip += *len - taken;
			return data;
		}
		taken += left;
		cursor->vec++;
		cursor->skip = 0;
	} while (taken < *len && mdram_cursor_address(cursor) == data + taken);
	*len = taken;
	return data;
}

/* The caller's pages may be mapped by a process, or be about to run as code. */
static __always_inline void mdram_cursor_written(void *data, size_t len)
{
	void *page;

	if (!ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE)
		return;
	for (page = PTR_ALIGN_DOWN(data, PAGE_SIZE); page < data + len; page += PAGE_SIZE)
		flush_dcache_page(virt_to_page(page));
}

/* Copies @len bytes, at least one, from @from to the caller's pages. */
static __always_inline struct mdram_cursor mdram_cursor_put(struct mdram_cursor cursor,
							    const void *from, size_t len,
							    enum mdram_routine routine)
{
	do {
		size_t run = len;
		void *to = mdram_cursor_take(&cursor, &run);

		mdram_copy(routine, to, from, run);
		mdram_cursor_written(to, run);
		from += run;
		len -= run;
	} while (len);
	return cursor;
}

/* Copies @len bytes, at least one, from the caller's pages to @to. The caller fences them. */
static __always_inline struct mdram_cursor mdram_cursor_get(struct mdram_cursor cursor, void *to,
							    size_t len, enum mdram_routine routine)
{
	do {
		size_t run = len;
		const void *from = mdram_cursor_take(&cursor, &run);

		/* Write-back's pages are cold and scattered, and no CPU foresees the next. */
		if (len > run && mdram_routine_streams(routine))
			mdram_copy_prefetch(mdram_cursor_address(&cursor),
					    min_t(size_t, len - run, SZ_4K));
		mdram_copy(routine, to, from, run);
		to += run;
		len -= run;
	} while (len);
	return cursor;
}

struct mdram_cursor mdram_cursor_fill(struct mdram_cursor cursor, u8 byte, size_t len);
struct mdram_cursor mdram_cursor_flip(struct mdram_cursor cursor, u8 mask, size_t len);
int mdram_cursor_uniform(struct mdram_cursor *cursor, size_t len);

#endif
