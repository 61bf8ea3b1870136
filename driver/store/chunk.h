/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A chunk is the unit of allocation. One word, its entry, says where its bytes are:
 *
 *   fill      0 to 255: every byte has this value, and no memory is held. A hole is fill 0.
 *   direct    the address of contiguous memory that one slot owns. RCU protects its readers.
 *   indirect  a tagged pointer to a counted list of parts, for a chunk that clones share, or that
 *             is made of single pages because memory was fragmented. Whoever touches it holds
 *             the lock of a slot that refers to it, so it needs no grace period, and no reader
 *             is left behind when its last owner starts to write in place.
 */
#ifndef MDRAM_STORE_CHUNK_H
#define MDRAM_STORE_CHUNK_H

#include "store/allocation.h"
#include "store/cursor.h"

#define MDRAM_CHUNK_SHIFT (PAGE_SHIFT > 16 ? PAGE_SHIFT : 16)
#define MDRAM_CHUNK_SIZE (1UL << MDRAM_CHUNK_SHIFT)

#define MDRAM_CHUNK_HOLE 0UL
#define MDRAM_CHUNK_INDIRECT 1UL

static inline bool mdram_chunk_is_fill(unsigned long entry)
{
	return entry <= U8_MAX;
}

static inline bool mdram_chunk_is_direct(unsigned long entry)
{
	return !mdram_chunk_is_fill(entry) && !(entry & MDRAM_CHUNK_INDIRECT);
}

/* Returns the memory of a direct chunk, and NULL for any other. */
static inline void *mdram_chunk_address(unsigned long entry)
{
	return likely(mdram_chunk_is_direct(entry)) ? (void *)entry : NULL;
}

bool mdram_chunk_is_shared(unsigned long entry);

unsigned long mdram_chunk_alloc(const struct mdram_allocation *alloc);
unsigned long mdram_chunk_share(unsigned long entry, const struct mdram_allocation *alloc);
unsigned long mdram_chunk_simplify(unsigned long entry);
void mdram_chunk_retire(unsigned long entry);
void mdram_chunk_prefetch_free(unsigned long entry);
void mdram_chunk_free(unsigned long entry);

struct mdram_cursor mdram_chunk_read(unsigned long entry, size_t offset, size_t len,
				     struct mdram_cursor cursor);
struct mdram_cursor mdram_chunk_write(unsigned long entry, size_t offset, size_t len,
				      struct mdram_cursor cursor, bool stream);
void mdram_chunk_fill(unsigned long entry, size_t offset, size_t len, u8 byte);
void mdram_chunk_copy(unsigned long to, unsigned long from);
int mdram_chunk_uniform(unsigned long entry);

#endif
