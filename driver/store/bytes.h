/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of a chunk of any kind, by its entry. A range that is written to has memory, which is
 * the caller's alone.
 */
#ifndef MDRAM_STORE_BYTES_H
#define MDRAM_STORE_BYTES_H

#include "store/chunk.h"

void mdram_bytes_prefetch(unsigned long entry, size_t offset, size_t len);
struct mdram_cursor mdram_bytes_read(unsigned long entry, size_t offset, size_t len,
				     struct mdram_cursor cursor, enum mdram_routine routine);
struct mdram_cursor mdram_bytes_write(unsigned long entry, size_t offset, size_t len,
				      struct mdram_cursor cursor, enum mdram_routine routine);
void mdram_bytes_fill(unsigned long entry, size_t offset, size_t len, u8 byte);
void mdram_bytes_copy(unsigned long to, unsigned long from, size_t offset, size_t len);
int mdram_bytes_uniform(unsigned long entry, size_t offset, size_t len);

#endif
