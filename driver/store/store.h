/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of a RAM device: a sparse table of chunks. It knows offsets, never requests. Its
 * caller keeps within the device's size.
 *
 * Any number of CPUs may read, write and discard any ranges at once. The part of a read or a
 * write that falls in one chunk is atomic, and that of any other operation in one page. Different
 * parts need not be ordered.
 */
#ifndef MDRAM_STORE_STORE_H
#define MDRAM_STORE_STORE_H

#include "store/span.h"
#include "store/timed_lock.h"
#include "store/update.h"

int mdram_store_init(struct mdram_store *store, const struct mdram_policy *policy);
void mdram_store_destroy(struct mdram_store *store);

int mdram_store_try(struct mdram_store *store, struct mdram_span *span);
int mdram_store_run(struct mdram_store *store, struct mdram_span *span, spinlock_t *global_lock,
		    struct mdram_waits *waits);
u64 mdram_store_needed_bytes(struct mdram_store *store, u64 pos, u64 end);
void mdram_store_prefetch(struct mdram_store *store, u64 pos, size_t len);

struct mdram_policy mdram_store_policy(const struct mdram_store *store);
u64 mdram_store_used_bytes(const struct mdram_store *store);
u64 mdram_store_table_bytes(const struct mdram_store *store);

static inline bool mdram_store_is_reserved(const struct mdram_store *store)
{
	return store->policy.reserve;
}

/*
 * The fast path, for the common small I/O: one copy, between the store's own memory and one of the
 * caller's segments. A whole page of data may also go into a hole. Returns false for anything else.
 * It is inline, as are its callers, because nested calls would double the driver's cost for such an
 * I/O. Runs in an RCU read-side section.
 */
static __always_inline bool mdram_store_try_fast(struct mdram_store *store, bool write,
						 enum mdram_purpose purpose, u64 pos, size_t len,
						 struct mdram_cursor cursor)
{
	size_t offset = pos % MDRAM_CHUNK_SIZE;
	struct mdram_slot *slot;
	void *own, *data;
	unsigned int seq;

	mdram_table_assert_rcu();
	/* An empty bio has no segment, and does not pass the first test. */
	if (unlikely(len - 1 >= MDRAM_CHUNK_SIZE - offset || len > mdram_cursor_left(&cursor)))
		return false;
	slot = mdram_table_find(&store->table, pos >> MDRAM_CHUNK_SHIFT);
	if (unlikely(!slot))
		return false;

	if (write) {
		bool done = true;

		if (unlikely(store->policy.compress))
			return false;
		data = mdram_cursor_address(&cursor);
		write_seqlock(&slot->lock);
		own = mdram_chunk_find(slot->entry, offset, len);
		if (likely(own))
			mdram_copy_write(store, pos, own, data, len);
		else
			done = len == PAGE_SIZE && PAGE_ALIGNED(pos) && purpose == MDRAM_FOR_DATA &&
			       mdram_update_add_page(store, slot, pos, data);
		write_sequnlock(&slot->lock);
		return done;
	}

	own = mdram_chunk_find(mdram_slot_peek(slot, &seq), offset, len);
	if (unlikely(!own))
		return false;
	data = mdram_cursor_address(&cursor);
	mdram_copy(mdram_copy_choose(store, false, pos, len), data, own, len);
	mdram_cursor_written(data, len);
	return !read_seqretry(&slot->lock, seq);
}

#endif
