// SPDX-License-Identifier: GPL-2.0

#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "store/limit.h"
#include "store/machine.h"
#include "store/memory.h"
#include "store/store.h"

/* Enough for the CPU's own prefetcher to take over. A whole page is no faster. */
#define PREFETCH_BYTES SZ_2K
#define CACHE_LINE_BYTES 64

/**
 * struct piece - a change to one chunk, made under its slot's lock
 * @store: the store
 * @purpose: what any new memory is for
 * @slot: the chunk's slot
 * @offset: first byte, within the chunk
 * @len: bytes
 * @spare: a zeroed chunk to take in place of allocating one, or a hole
 */
struct piece {
	struct mdram_store *store;
	enum mdram_purpose purpose;
	struct mdram_slot *slot;
	size_t offset;
	size_t len;
	unsigned long *spare;
};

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

static struct mdram_allocation allocation_for(const struct mdram_store *store,
					      enum mdram_purpose purpose, gfp_t gfp)
{
	return (struct mdram_allocation){ .node = store->policy.node,
					  .gfp = gfp,
					  .purpose = purpose };
}

/*
 * Finds memory that the piece may write to, holding the chunk's present contents unless the caller
 * @replaces_all of them. If that is new memory, nobody sees it until set_entry().
 */
static int get_writable(const struct piece *piece, bool replaces_all, unsigned long *writable)
{
	struct mdram_store *store = piece->store;
	unsigned long old = piece->slot->entry;
	bool grows = mdram_chunk_is_fill(old);
	bool zeroed = old == MDRAM_CHUNK_HOLE && !replaces_all;
	struct mdram_allocation alloc =
		allocation_for(store, piece->purpose, MDRAM_GFP_ATOMIC | (zeroed ? __GFP_ZERO : 0));
	unsigned long entry = *piece->spare;

	if (!grows && !mdram_chunk_is_shared(old)) {
		*writable = mdram_chunk_simplify(old);
		WRITE_ONCE(piece->slot->entry, *writable);
		return 0;
	}

	if (grows && !mdram_memory_charge(&store->used, MDRAM_CHUNK_SIZE,
					  mdram_store_max_chunk_bytes(store, piece->purpose)))
		return -ENOSPC;
	*piece->spare = MDRAM_CHUNK_HOLE;
	if (!entry)
		entry = mdram_chunk_alloc(&alloc);
	if (!entry) {
		if (grows)
			atomic64_sub(MDRAM_CHUNK_SIZE, &store->used);
		return -ENOMEM;
	}
	if (!replaces_all && !zeroed)
		mdram_chunk_copy(entry, old);
	*writable = entry;
	return 0;
}

/* Makes @entry, a fill or what get_writable() gave, the slot's own. */
static void set_entry(const struct piece *piece, unsigned long entry)
{
	unsigned long old = piece->slot->entry;

	if (entry == old)
		return;
	/* Pairs with mdram_slot_peek(). */
	smp_store_release(&piece->slot->entry, entry);
	if (mdram_chunk_is_fill(entry) && !mdram_chunk_is_fill(old))
		atomic64_sub(MDRAM_CHUNK_SIZE, &piece->store->used);
	mdram_chunk_retire(old);
}

/* Returns true if the piece could be written with no memory at all, and is. */
static bool write_as_fill(const struct piece *piece, struct mdram_cursor *cursor)
{
	bool whole = piece->len == MDRAM_CHUNK_SIZE;
	struct mdram_cursor after = *cursor;
	int byte;

	if (!whole && !mdram_chunk_is_fill(piece->slot->entry))
		return false;
	byte = mdram_cursor_uniform(&after, piece->len);
	if (byte < 0 || (!whole && byte != piece->slot->entry))
		return false;
	set_entry(piece, byte);
	*cursor = after;
	return true;
}

static int write_locked(const struct piece *piece, struct mdram_cursor *cursor)
{
	bool compress = piece->store->policy.compress;
	bool whole = piece->len == MDRAM_CHUNK_SIZE;
	unsigned long entry;
	int err, byte;
	bool stream;

	if (compress && write_as_fill(piece, cursor))
		return 0;
	err = get_writable(piece, whole, &entry);
	if (err)
		return err;
	/* New memory may just have been zeroed, and then it is in the cache already. */
	stream = piece->len >= MDRAM_STREAM_MIN_BYTES && entry == piece->slot->entry;
	*cursor = mdram_chunk_write(entry, piece->offset, piece->len, *cursor, stream);
	set_entry(piece, entry);

	byte = compress ? mdram_chunk_uniform(entry) : -1;
	if (byte >= 0)
		set_entry(piece, byte);
	return 0;
}

static int zero_locked(const struct piece *piece, bool keep)
{
	bool whole = piece->len == MDRAM_CHUNK_SIZE;
	unsigned long entry = piece->slot->entry;
	int err;

	if (entry == MDRAM_CHUNK_HOLE)
		return 0;
	/* Only memory that the slot has to itself is worth keeping. */
	if (mdram_chunk_is_fill(entry) || mdram_chunk_is_shared(entry))
		keep = false;
	if (whole && !keep) {
		set_entry(piece, MDRAM_CHUNK_HOLE);
		return 0;
	}

	err = get_writable(piece, whole, &entry);
	if (err)
		return err;
	mdram_chunk_fill(entry, piece->offset, piece->len, 0);
	set_entry(piece, entry);
	if (!keep && mdram_chunk_uniform(entry) == 0)
		set_entry(piece, MDRAM_CHUNK_HOLE);
	return 0;
}

static int reserve_locked(const struct piece *piece)
{
	unsigned long entry;
	int err = get_writable(piece, false, &entry);

	if (!err)
		set_entry(piece, entry);
	return err;
}

/* Gets a zeroed chunk into @spare, and only then the table's pages: a failure adds none. */
static int add_slot(struct mdram_store *store, const struct mdram_span *span, gfp_t gfp,
		    unsigned long *spare)
{
	struct mdram_allocation alloc = allocation_for(store, span->purpose, gfp | __GFP_ZERO);
	u64 more = spare ? MDRAM_CHUNK_SIZE : 0;

	if (spare && !*spare)
		*spare = mdram_chunk_alloc(&alloc);
	if (spare && !*spare)
		return -ENOMEM;
	return mdram_table_populate(&store->table, span->pos >> MDRAM_CHUNK_SHIFT, &alloc,
				    mdram_store_max_table_bytes(store, span->purpose, more));
}

/* For a piece that has no slot. Returns 0 once it has one, 1 if it is done without, or an error. */
static int change_without_slot(const struct piece *piece, struct mdram_span *span)
{
	struct mdram_store *store = piece->store;
	struct mdram_cursor after = span->cursor;
	int byte = -1;

	if (span->op == MDRAM_OP_DISCARD || span->op == MDRAM_OP_ZERO)
		return 1;
	if (span->op == MDRAM_OP_WRITE && store->policy.compress)
		byte = mdram_cursor_uniform(&after, piece->len);
	if (!byte) {
		span->cursor = after;
		return 1;
	}
	if (byte > 0 && piece->len == MDRAM_CHUNK_SIZE)
		return add_slot(store, span, MDRAM_GFP_ATOMIC, NULL);
	if (!mdram_store_has_room(store, span->purpose, MDRAM_CHUNK_SIZE))
		return -ENOSPC;
	return add_slot(store, span, MDRAM_GFP_ATOMIC, piece->spare);
}

/* Any change to the span's next @len bytes, in any state of their chunk. */
static int change_piece(struct mdram_store *store, struct mdram_span *span, size_t len,
			unsigned long *spare)
{
	unsigned long index = span->pos >> MDRAM_CHUNK_SHIFT;
	struct piece piece = {
		.store = store,
		.purpose = span->purpose,
		.offset = span->pos % MDRAM_CHUNK_SIZE,
		.len = len,
		.spare = spare,
	};
	int err;

	while (!(piece.slot = mdram_table_find(&store->table, index))) {
		err = change_without_slot(&piece, span);
		if (err)
			return min(err, 0);
	}

	write_seqlock(&piece.slot->lock);
	if (span->op == MDRAM_OP_WRITE)
		err = write_locked(&piece, &span->cursor);
	else if (span->op == MDRAM_OP_RESERVE)
		err = reserve_locked(&piece);
	else
		err = zero_locked(&piece, span->op == MDRAM_OP_ZERO);
	write_sequnlock(&piece.slot->lock);
	return err;
}

/* Reads the span's next @len bytes, with no lock unless the chunk is indirect or being written. */
static void read_piece(struct mdram_store *store, struct mdram_span *span, size_t len)
{
	struct mdram_slot *slot = mdram_table_find(&store->table, span->pos >> MDRAM_CHUNK_SHIFT);
	unsigned long entry = slot ? READ_ONCE(slot->entry) : MDRAM_CHUNK_HOLE;
	size_t offset = span->pos % MDRAM_CHUNK_SIZE;
	struct mdram_cursor start = span->cursor;
	unsigned int seq;
	void *chunk;

	if (mdram_chunk_is_fill(entry)) {
		span->cursor = mdram_cursor_fill(start, entry, len);
		return;
	}
	chunk = mdram_slot_peek(slot, &seq);
	if (chunk) {
		span->cursor = mdram_cursor_put(start, chunk + offset, len);
		if (!read_seqretry(&slot->lock, seq))
			return;
	}
	read_seqlock_excl(&slot->lock);
	span->cursor = mdram_chunk_read(slot->entry, offset, len, start);
	read_sequnlock_excl(&slot->lock);
}

/* Does the part of the span that lies in its first chunk, and moves the span past that. */
static int step(struct mdram_store *store, struct mdram_span *span, unsigned long *spare)
{
	size_t len = mdram_span_piece(span, MDRAM_CHUNK_SIZE);
	int err = 0;

	if (span->op == MDRAM_OP_READ)
		read_piece(store, span, len);
	else
		err = change_piece(store, span, len, spare);
	if (!err)
		span->pos += len;
	/* Waiting for memory would be waiting for the reclaim that has sent this write. */
	return err == -ENOMEM && span->purpose == MDRAM_FOR_SWAP ? -ENOSPC : err;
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
	unsigned long spare = MDRAM_CHUNK_HOLE;
	int err = 0;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "mdram: store used outside RCU");
	mdram_store_note_purpose(store, span->purpose);
	while (span->pos < span->end && !err)
		err = step(store, span, &spare);
	if (unlikely(spare))
		mdram_chunk_free(spare);
	return err;
}

static int step_rcu(struct mdram_store *store, struct mdram_span *span, unsigned long *spare)
{
	int err;

	rcu_read_lock();
	err = step(store, span, spare);
	rcu_read_unlock();
	return err;
}

static int step_locked(struct mdram_store *store, struct mdram_span *span, unsigned long *spare,
		       spinlock_t *global_lock, struct mdram_waits *waits)
{
	int err;

	mdram_timed_lock(global_lock, waits);
	err = step_rcu(store, span, spare);
	spin_unlock(global_lock);
	return err;
}

/* Sleeps for all that the span's next piece can need: a chunk in @spare, and its table pages. */
static bool provide(struct mdram_store *store, const struct mdram_span *span, unsigned long *spare)
{
	struct mdram_allocation alloc = allocation_for(store, span->purpose, MDRAM_GFP_SLEEP);
	unsigned int sleeps = 0;
	int err;

	mdram_memory_collect();
	do {
		err = add_slot(store, span, MDRAM_GFP_SLEEP, spare);
	} while (err == -ENOMEM && mdram_memory_room(span->purpose) >= MDRAM_CHUNK_SIZE &&
		 mdram_machine_wait(&alloc, &sleeps));
	return !err;
}

static void prune(struct mdram_store *store, const struct mdram_span *span)
{
	u64 chunks = mdram_table_prune(&store->table, DIV_ROUND_UP(span->pos, MDRAM_CHUNK_SIZE),
				       span->end >> MDRAM_CHUNK_SHIFT);

	atomic64_sub(chunks << MDRAM_CHUNK_SHIFT, &store->used);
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
 * When a discard returns, its memory is back with the system.
 *
 * Return: 0, -ENOSPC, or -EINTR if the caller is killed while it reserves.
 */
int mdram_store_run(struct mdram_store *store, struct mdram_span *span, spinlock_t *global_lock,
		    struct mdram_waits *waits)
{
	bool zeroes = span->op == MDRAM_OP_DISCARD || span->op == MDRAM_OP_ZERO;
	unsigned long spare = MDRAM_CHUNK_HOLE;
	bool exhausted = false;
	int err = 0;

	mdram_store_note_purpose(store, span->purpose);
	if (span->op == MDRAM_OP_DISCARD)
		prune(store, span);
	while (!err && (zeroes ? skip_holes(store, span) : span->pos < span->end)) {
		err = global_lock ? step_locked(store, span, &spare, global_lock, waits)
				  : step_rcu(store, span, &spare);
		/* Even a failure earns one more try: another writer may have filled the hole. */
		if (err == -ENOMEM) {
			err = exhausted ? -ENOSPC : 0;
			exhausted = exhausted || !provide(store, span, &spare);
		} else {
			exhausted = false;
		}
		if (span->op == MDRAM_OP_RESERVE && fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	mdram_chunk_free(spare);
	if (span->op == MDRAM_OP_DISCARD)
		mdram_memory_collect();
	return err;
}

/* Starts to load the first bytes of a read. Runs inside an RCU read-side section. */
void mdram_store_prefetch(struct mdram_store *store, u64 pos, size_t len)
{
	struct mdram_slot *slot = mdram_table_find(&store->table, pos >> MDRAM_CHUNK_SHIFT);
	void *chunk = slot ? mdram_chunk_address(READ_ONCE(slot->entry)) : NULL;
	size_t i;

	if (!chunk)
		return;
	len = min_t(size_t, len, PREFETCH_BYTES);
	for (i = 0; i < len; i += CACHE_LINE_BYTES)
		__builtin_prefetch(chunk + pos % MDRAM_CHUNK_SIZE + i);
}
