// SPDX-License-Identifier: GPL-2.0

#include <linux/sizes.h>

#include "store/bytes.h"

/* Enough for the CPU's own prefetcher to take over. A whole page is no faster. */
#define PREFETCH_BYTES SZ_2K

/* What the chunk holds where it has no memory. */
static u8 background(unsigned long entry)
{
	return mdram_chunk_is_fill(entry) ? entry : 0;
}

/* Starts to load the first bytes of a range, unless those are shared. */
void mdram_bytes_prefetch(unsigned long entry, size_t offset, size_t len)
{
	const void *data = mdram_chunk_find(entry, offset, 1);

	if (data)
		mdram_copy_prefetch(data, min_t(size_t, len, PREFETCH_BYTES));
}

/* The CPU cannot foresee a paged chunk's next page, so that loads while this one is copied. */
struct mdram_cursor mdram_bytes_read(unsigned long entry, size_t offset, size_t len,
				     struct mdram_cursor cursor, enum mdram_routine routine)
{
	size_t run;

	for (; len; offset += run, len -= run) {
		const void *data = mdram_chunk_locate(entry, offset, len, &run);

		if (run < len)
			mdram_bytes_prefetch(entry, offset + run, len - run);
		if (data)
			cursor = mdram_cursor_put(cursor, data, run, routine);
		else
			cursor = mdram_cursor_fill(cursor, background(entry), run);
	}
	return cursor;
}

struct mdram_cursor mdram_bytes_write(unsigned long entry, size_t offset, size_t len,
				      struct mdram_cursor cursor, enum mdram_routine routine)
{
	size_t run;

	mdram_copy_fence(routine);
	for (; len; offset += run, len -= run) {
		void *data = mdram_chunk_locate(entry, offset, len, &run);

		cursor = mdram_cursor_get(cursor, data, run, routine);
	}
	mdram_copy_fence(routine);
	return cursor;
}

void mdram_bytes_fill(unsigned long entry, size_t offset, size_t len, u8 byte)
{
	size_t run;

	for (; len; offset += run, len -= run) {
		void *data = mdram_chunk_locate(entry, offset, len, &run);

		memset(data, byte, run);
	}
}

/* Gives a range of the chunk @to the contents that it has in @from. */
void mdram_bytes_copy(unsigned long to, unsigned long from, size_t offset, size_t len)
{
	size_t run;

	for (; len; offset += run, len -= run) {
		const void *source = mdram_chunk_locate(from, offset, len, &run);
		void *target = mdram_chunk_locate(to, offset, run, &run);

		if (source)
			memcpy(target, source, run);
		else
			memset(target, background(from), run);
	}
}

/* Returns the byte that fills the range, which is not empty, or -1 if its bytes differ. */
int mdram_bytes_uniform(unsigned long entry, size_t offset, size_t len)
{
	int byte = -1;
	size_t run;

	for (; len; offset += run, len -= run) {
		const u8 *data = mdram_chunk_locate(entry, offset, len, &run);
		u8 first = data ? *data : background(entry);

		if ((byte >= 0 && first != byte) || (data && memchr_inv(data, first, run)))
			return -1;
		byte = first;
	}
	return byte;
}
