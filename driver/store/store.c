// SPDX-License-Identifier: GPL-2.0

#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "store/bytes.h"
#include "store/limit.h"
#include "store/machine.h"
#include "store/memory.h"
#include "store/store.h"
#include "store/update.h"

int mdram_store_init(struct mdram_store *store, const struct mdram_policy *policy)
{
	store->policy = *policy;
	store->size = 0;
	store->purposes = 0;
	atomic64_set(&store->used, 0);
	return mdram_table_init(&store->table);
}

void mdram_store_destroy(struct mdram_store *store)
{
	mdram_store_note_size(store, 0);
	mdram_table_destroy(&store->table);
	mdram_memory_collect();
}

struct mdram_policy mdram_store_policy(const struct mdram_store *store)
{
	return (struct mdram_policy){
		.limit = READ_ONCE(store->policy.limit),
		.node = store->policy.node,
		.reserve = store->policy.reserve,
		.compress = store->policy.compress,
	};
}

/* Chunks that it shares count in full. */
u64 mdram_store_used_bytes(const struct mdram_store *store)
{
	return atomic64_read(&store->used);
}

u64 mdram_store_table_bytes(const struct mdram_store *store)
{
	return atomic64_read(&store->table.bytes);
}

/* Takes the lock only for shared bytes, or after one copy has met a writer: so it cannot starve. */
static void read_chunk(struct mdram_store *store, struct mdram_span *span, size_t len)
{
	struct mdram_slot *slot = mdram_table_find(&store->table, span->pos >> MDRAM_CHUNK_SHIFT);
	size_t offset = span->pos % MDRAM_CHUNK_SIZE;
	struct mdram_cursor start = span->cursor;
	unsigned long entry = MDRAM_CHUNK_HOLE;
	unsigned int seq = 0;

	if (slot)
		entry = mdram_slot_peek(slot, &seq);
	if (!mdram_chunk_needs_lock(entry, mdram_pages_in(offset, len))) {
		span->cursor = mdram_bytes_read(entry, offset, len, start, span->routine);
		if (mdram_chunk_is_fill(entry) || !read_seqretry(&slot->lock, seq))
			return;
	}
	read_seqlock_excl(&slot->lock);
	span->cursor = mdram_bytes_read(mdram_slot_entry(slot), offset, len, start, span->routine);
	read_sequnlock_excl(&slot->lock);
}

/* Reads or updates the span's next chunk, and moves the span past what is done. */
static int step(struct mdram_store *store, struct mdram_span *span, struct mdram_prealloc *prealloc)
{
	size_t len = mdram_update_length(span);
	int err = 0;

	if (span->op == MDRAM_OP_READ)
		read_chunk(store, span, len);
	else
		err = mdram_update_chunk(store, span, len, prealloc);
	if (!err)
		span->pos += len;
	/* Waiting for memory would be waiting for the reclaim that has sent this write. */
	return err == -ENOMEM && span->purpose == MDRAM_FOR_SWAP ? -ENOSPC : err;
}

static void begin(struct mdram_store *store, struct mdram_span *span,
		  struct mdram_prealloc *prealloc)
{
	mdram_prealloc_init(prealloc);
	mdram_store_note_purpose(store, span->purpose);
	if (span->op == MDRAM_OP_READ || span->op == MDRAM_OP_WRITE)
		span->routine = mdram_copy_choose(store, span->op == MDRAM_OP_WRITE, span->pos,
						  span->end - span->pos);
}

/**
 * mdram_store_try() - do an operation without sleeping
 * @store: the store
 * @span: the operation; on failure, what is left of it
 *
 * Context: inside an RCU read-side section.
 * Return: 0, -ENOSPC at the store's limit, or -ENOMEM where mdram_store_run() may do better.
 */
int mdram_store_try(struct mdram_store *store, struct mdram_span *span)
{
	struct mdram_prealloc prealloc __uninitialized;
	int err = 0;

	mdram_table_assert_rcu();
	begin(store, span, &prealloc);
	while (span->pos < span->end && !err)
		err = step(store, span, &prealloc);
	mdram_prealloc_release(&prealloc);
	return err;
}

static int step_rcu(struct mdram_store *store, struct mdram_span *span,
		    struct mdram_prealloc *prealloc)
{
	int err;

	rcu_read_lock();
	err = step(store, span, prealloc);
	rcu_read_unlock();
	return err;
}

static int step_locked(struct mdram_store *store, struct mdram_span *span,
		       struct mdram_prealloc *prealloc, spinlock_t *global_lock,
		       struct mdram_waits *waits)
{
	int err;

	mdram_timed_lock(global_lock, waits);
	err = step_rcu(store, span, prealloc);
	spin_unlock(global_lock);
	return err;
}

/* Sleeps for what the span's next update has just lacked: its memory, and its table pages. */
static bool provide(struct mdram_store *store, const struct mdram_span *span,
		    struct mdram_prealloc *prealloc)
{
	struct mdram_allocation alloc =
		mdram_span_allocation(span, store->policy.node, MDRAM_GFP_SLEEP);
	unsigned int sleeps = 0;
	int err;

	mdram_memory_collect();
	do {
		err = mdram_update_provide(store, span, MDRAM_GFP_SLEEP, prealloc);
	} while (err == -ENOMEM && mdram_memory_room(span->purpose) >= MDRAM_STEP_BYTES &&
		 mdram_machine_wait(&alloc, &sleeps));
	return !err;
}

static void prune(struct mdram_store *store, const struct mdram_span *span)
{
	u64 bytes = mdram_table_prune(&store->table, DIV_ROUND_UP(span->pos, MDRAM_CHUNK_SIZE),
				      span->end >> MDRAM_CHUNK_SHIFT);

	atomic64_sub(bytes, &store->used);
}

/* Moves a span that zeroes past the leaves that are missing. Returns false if nothing is left. */
static bool skip_holes(const struct mdram_store *store, struct mdram_span *span)
{
	u64 index = mdram_table_next(&store->table, span->pos >> MDRAM_CHUNK_SHIFT,
				     DIV_ROUND_UP(span->end, MDRAM_CHUNK_SIZE));

	span->pos = clamp(index << MDRAM_CHUNK_SHIFT, span->pos, span->end);
	return span->pos < span->end;
}

/**
 * mdram_store_run() - do an operation of any length, sleeping for memory
 * @store: the store
 * @span: the operation; on failure, what is left of it
 * @global_lock: a lock to hold across each copy, or NULL
 * @waits: takes the waits for @global_lock
 *
 * When a discard returns, its memory is in the pool or back with the system.
 *
 * Return: 0, -ENOSPC, or -EINTR if the caller is killed while it reserves.
 */
int mdram_store_run(struct mdram_store *store, struct mdram_span *span, spinlock_t *global_lock,
		    struct mdram_waits *waits)
{
	bool zeroes = mdram_span_zeroes(span);
	struct mdram_prealloc prealloc;
	bool exhausted = false;
	int err = 0;

	begin(store, span, &prealloc);
	if (span->op == MDRAM_OP_DISCARD)
		prune(store, span);
	while (!err && (zeroes ? skip_holes(store, span) : span->pos < span->end)) {
		err = global_lock ? step_locked(store, span, &prealloc, global_lock, waits)
				  : step_rcu(store, span, &prealloc);
		/* Even a failure earns one more try: another writer may have filled the hole. */
		if (err == -ENOMEM) {
			err = exhausted ? -ENOSPC : 0;
			exhausted = exhausted || !provide(store, span, &prealloc);
		} else {
			exhausted = false;
		}
		if (span->op == MDRAM_OP_RESERVE && fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	mdram_prealloc_release(&prealloc);
	if (span->op == MDRAM_OP_DISCARD)
		mdram_memory_collect();
	return err;
}

/* The memory that a write to a range would take. Runs inside an RCU read-side section. */
u64 mdram_store_needed_bytes(struct mdram_store *store, u64 pos, u64 end)
{
	u64 next, bytes = 0;

	for (; pos < end; pos = next) {
		next = min(end, round_up(pos + 1, MDRAM_CHUNK_SIZE));
		bytes += mdram_update_needed_bytes(store, pos, next - pos);
	}
	return bytes;
}

/* Starts to load the first bytes of a read. Runs inside an RCU read-side section. */
void mdram_store_prefetch(struct mdram_store *store, u64 pos, size_t len)
{
	struct mdram_slot *slot = mdram_table_find(&store->table, pos >> MDRAM_CHUNK_SHIFT);

	mdram_table_assert_rcu();
	if (slot)
		mdram_bytes_prefetch(READ_ONCE(slot->entry), pos % MDRAM_CHUNK_SIZE, len);
}
