/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of a RAM device: a sparse table of chunks. It knows offsets, never requests. Its
 * caller keeps within the device's size.
 *
 * Any number of CPUs may read, write and discard any ranges at once. The piece of an operation
 * that falls in one chunk is atomic. Pieces in different chunks are not ordered.
 */
#ifndef MDRAM_STORE_STORE_H
#define MDRAM_STORE_STORE_H

#include <linux/cache.h>

#include "store/span.h"
#include "store/table.h"
#include "store/timed_lock.h"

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
 * struct mdram_store - a table, and what it holds
 * @table: the chunks
 * @policy: fixed, but for the limit
 * @size: the most that its chunks can come to. Only the budget looks at this.
 * @purposes: a bit for each enum mdram_purpose that its present users have shown
 * @used: bytes of the chunks with memory, shared ones too. Overwrites do not touch its cache line.
 */
struct mdram_store {
	struct mdram_table table;
	struct mdram_policy policy;
	u64 size;
	unsigned long purposes;
	atomic64_t used ____cacheline_aligned_in_smp;
};

int mdram_store_init(struct mdram_store *store, const struct mdram_policy *policy);
void mdram_store_destroy(struct mdram_store *store);

int mdram_store_try(struct mdram_store *store, struct mdram_span *span);
int mdram_store_run(struct mdram_store *store, struct mdram_span *span, spinlock_t *global_lock,
		    struct mdram_waits *waits);
void mdram_store_prefetch(struct mdram_store *store, u64 pos, size_t len);

/* limit.c: what the store's limit allows. */
void mdram_store_note_size(struct mdram_store *store, u64 size);
void mdram_store_note_purpose(struct mdram_store *store, enum mdram_purpose purpose);
void mdram_store_forget_purposes(struct mdram_store *store);
u64 mdram_store_max_chunk_bytes(const struct mdram_store *store, enum mdram_purpose purpose);
u64 mdram_store_max_table_bytes(const struct mdram_store *store, enum mdram_purpose purpose,
				u64 more);
bool mdram_store_has_room(const struct mdram_store *store, enum mdram_purpose purpose, u64 more);
const char *mdram_store_shortage(const struct mdram_store *store, enum mdram_purpose purpose);

/*
 * The common small I/O: one copy, within a direct chunk and one of the caller's segments.
 * Returns false for anything else. It is inline, as are its callers, because nested calls would
 * double the driver's cost for such an I/O. Runs inside an RCU read-side section.
 */
static __always_inline bool mdram_store_try_fast(struct mdram_store *store, bool write, u64 pos,
						 size_t len, struct mdram_cursor cursor)
{
	size_t offset = pos % MDRAM_CHUNK_SIZE;
	struct mdram_slot *slot;
	void *chunk, *data;
	unsigned int seq;

	/* An empty bio has no segment, and does not pass the first test. */
	if (unlikely(len - 1 >= MDRAM_CHUNK_SIZE - offset || len > mdram_cursor_left(&cursor)))
		return false;
	slot = mdram_table_find(&store->table, pos >> MDRAM_CHUNK_SHIFT);
	if (unlikely(!slot))
		return false;

	if (write) {
		write_seqlock(&slot->lock);
		chunk = store->policy.compress ? NULL : mdram_chunk_address(slot->entry);
		if (likely(chunk))
			mdram_stream_write(chunk + offset, mdram_cursor_address(&cursor), len);
		write_sequnlock(&slot->lock);
		return chunk;
	}

	chunk = mdram_slot_peek(slot, &seq);
	if (unlikely(!chunk))
		return false;
	data = mdram_cursor_address(&cursor);
	memcpy(data, chunk + offset, len);
	mdram_cursor_written(data, len);
	return !read_seqretry(&slot->lock, seq);
}

#endif
