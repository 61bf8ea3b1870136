// SPDX-License-Identifier: GPL-2.0

#include "store/cursor.h"

/* Sets the next @len bytes of the caller's pages to @byte. */
struct mdram_cursor mdram_cursor_fill(struct mdram_cursor cursor, u8 byte, size_t len)
{
	while (len) {
		size_t run = len;
		void *to = mdram_cursor_take(&cursor, &run);

		memset(to, byte, run);
		mdram_cursor_written(to, run);
		len -= run;
	}
	return cursor;
}

/* If the next @len bytes are all the same, moves past them and returns that byte. Otherwise -1. */
int mdram_cursor_uniform(struct mdram_cursor *cursor, size_t len)
{
	int byte = -1;

	while (len) {
		size_t run = len;
		const u8 *data = mdram_cursor_take(cursor, &run);

		if (!run)
			continue;
		if (byte < 0)
			byte = data[0];
		if (memchr_inv(data, byte, run))
			return -1;
		len -= run;
	}
	return byte;
}

/* Inverts the bits of @mask in each of the next @len bytes of the caller's pages. */
struct mdram_cursor mdram_cursor_flip(struct mdram_cursor cursor, u8 mask, size_t len)
{
	while (len) {
		size_t i, run = len;
		u8 *data = mdram_cursor_take(&cursor, &run);

		for (i = 0; mask && i < run; i++)
			data[i] ^= mask;
		mdram_cursor_written(data, run);
		len -= run;
	}
	return cursor;
}
