// SPDX-License-Identifier: GPL-2.0

#include "compat/compat.h"
#include "store/bytes.h"
#include "store/limit.h"
#include "store/memory.h"
#include "store/update.h"

/**
 * struct update - a change to one chunk, made under its slot's lock
 * @store: the store
 * @span: the operation, whose next bytes these are
 * @slot: the chunk's slot
 * @offset: first byte, within the chunk
 * @len: bytes
 * @prealloc: any new memory comes from here
 */
struct update {
	struct mdram_store *store;
	struct mdram_span *span;
	struct mdram_slot *slot;
	size_t offset;
	size_t len;
	struct mdram_prealloc *prealloc;
};

/* The span's next update lies in one chunk. One that zeroes is whole pages, or a part of one. */
size_t mdram_update_length(const struct mdram_span *span)
{
	size_t len = mdram_span_length_within(span, MDRAM_CHUNK_SIZE);

	if (!mdram_span_zeroes(span))
		return len;
	if (!PAGE_ALIGNED(span->pos) || len < PAGE_SIZE)
		return mdram_span_length_within(span, PAGE_SIZE);
	return round_down(len, PAGE_SIZE);
}

static unsigned long entry_of(const struct update *update)
{
	mdram_slot_assert_writer(update->slot);
	return update->slot->entry;
}

/* Sets the word of a slot or a map. Any memory that it leads to holds its contents already. */
static void publish(const struct mdram_slot *slot, unsigned long *word, unsigned long value)
{
	mdram_slot_assert_writer(slot);
	/* Pairs with mdram_slot_peek() and mdram_map_page(). */
	smp_store_release(word, value);
}

/* The caller has charged the store for any memory that @entry adds. */
static void replace(const struct update *update, unsigned long entry)
{
	unsigned long old = entry_of(update);

	publish(update->slot, &update->slot->entry, entry);
	if (mdram_chunk_is_fill(entry) && !mdram_chunk_is_fill(old))
		atomic64_sub(mdram_chunk_bytes(old), &update->store->used);
	mdram_chunk_retire(old);
}

static int preallocate(const struct update *update, enum mdram_purpose purpose, unsigned long pages)
{
	struct mdram_allocation alloc =
		mdram_span_allocation(update->span, update->store->policy.node, MDRAM_GFP_ATOMIC);

	alloc.purpose = purpose;
	update->prealloc->wants_pages = pages;
	update->prealloc->wants_map =
		pages == MDRAM_ALL_PAGES || !mdram_chunk_map(entry_of(update));
	return mdram_prealloc_fill(update->prealloc, &alloc);
}

/* Returns the slot's map. One that has none gets the preallocated one, with the same contents. */
static struct mdram_map *open_map(const struct update *update)
{
	unsigned long old = entry_of(update);
	struct mdram_map *map = mdram_chunk_map(old);

	if (map)
		return map;
	map = mdram_prealloc_take_map(update->prealloc);
	if (old != MDRAM_CHUNK_HOLE)
		mdram_chunk_open(update->slot, map);
	publish(update->slot, &update->slot->entry, mdram_map_entry(map));
	if (mdram_chunk_is_shared(old))
		mdram_chunk_retire(old);
	return map;
}

/* Puts the update's bytes into @entry: the caller's for a write, and otherwise zeros. */
static void put_bytes(const struct update *update, unsigned long entry, bool is_fresh)
{
	struct mdram_span *span = update->span;
	enum mdram_routine routine = span->routine;

	mdram_slot_assert_writer(update->slot);
	if (span->op != MDRAM_OP_WRITE) {
		mdram_bytes_fill(entry, update->offset, update->len, 0);
		return;
	}
	if (is_fresh)
		routine = mdram_routine_for(MDRAM_USE_FRESH_WRITE, update->len);
	span->cursor = mdram_bytes_write(entry, update->offset, update->len, span->cursor, routine);
}

/* Fills @entry. Its pages in @set are new, and take the old bytes that the update leaves. */
static void fill_new(const struct update *update, unsigned long entry, unsigned long set)
{
	size_t first = __ffs(set) * PAGE_SIZE, last = (__fls(set) + 1) * PAGE_SIZE;
	size_t end = update->offset + update->len;

	if (first < update->offset)
		mdram_bytes_copy(entry, entry_of(update), first, update->offset - first);
	put_bytes(update, entry, update->prealloc->fresh);
	if (last > end)
		mdram_bytes_copy(entry, entry_of(update), end, last - end);
}

/* Makes the chunk direct, if the pages of its @map allow that. */
static void join(struct mdram_slot *slot, struct mdram_map *map)
{
	unsigned long joined = mdram_chunk_join(slot);

	if (joined) {
		publish(slot, &slot->entry, joined);
		mdram_map_retire(map);
	}
}

/* Changes the chunk page by page. Those in @fresh get new memory, and the rest are the slot's. */
static void patch(const struct update *update, unsigned long fresh)
{
	unsigned long pages = mdram_pages_in(update->offset, update->len);
	struct mdram_map *map = open_map(update);
	struct mdram_map draft __uninitialized;
	unsigned int i;

	for_each_page_in(i, pages)
		draft.page[i] = map->page[i] & ~MDRAM_PAGE_SHARED;
	if (fresh) {
		mdram_prealloc_take_pages(update->prealloc, &draft);
		fill_new(update, mdram_map_entry(&draft), fresh);
	} else {
		put_bytes(update, mdram_map_entry(&draft), false);
	}
	for_each_page_in(i, pages) {
		unsigned long old = map->page[i];

		if (old != draft.page[i])
			publish(update->slot, &map->page[i], draft.page[i]);
		if (fresh & BIT(i))
			mdram_map_retire_page(old);
	}
	join(update->slot, map);
}

static bool charge(struct mdram_store *store, enum mdram_purpose purpose, size_t bytes)
{
	return mdram_memory_charge(&store->used, bytes,
				   mdram_store_max_chunk_bytes(store, purpose));
}

/* Gets memory for @fresh pages, of which @added are new to the store. */
static int get_memory(const struct update *update, unsigned long fresh, unsigned long added)
{
	enum mdram_purpose purpose = update->span->purpose;
	struct mdram_store *store = update->store;
	size_t bytes = mdram_pages_bytes(added);
	int err;

	if (bytes && !charge(store, purpose, bytes))
		return -ENOSPC;
	err = preallocate(update, purpose, fresh);
	if (err)
		atomic64_sub(bytes, &store->used);
	return err;
}

/* Puts the update's bytes into the chunk, with whatever memory that takes, or changes nothing. */
static int put(const struct update *update)
{
	unsigned long pages = mdram_pages_in(update->offset, update->len);
	unsigned long entry = entry_of(update), added, fresh;
	int err;

	if (mdram_chunk_is_direct(entry)) {
		put_bytes(update, entry, false);
		return 0;
	}

	/* A page with no memory can only hold zeros. */
	if (mdram_chunk_is_fill(entry) && entry != MDRAM_CHUNK_HOLE)
		pages = MDRAM_ALL_PAGES;
	added = pages & ~mdram_chunk_pages(entry);
	fresh = added | mdram_chunk_shared_pages(update->slot, pages);
	if (fresh || !mdram_chunk_map(entry)) {
		err = get_memory(update, fresh, added);
		if (err)
			return err;
	}

	if (fresh == MDRAM_ALL_PAGES) {
		entry = mdram_prealloc_take_chunk(update->prealloc);
		fill_new(update, entry, fresh);
		replace(update, entry);
	} else {
		patch(update, fresh);
	}
	return 0;
}

/* Returns true if the update could be written with no memory at all, and is. */
static bool write_as_fill(const struct update *update)
{
	bool whole = update->len == MDRAM_CHUNK_SIZE;
	struct mdram_cursor after = update->span->cursor;
	int byte;

	if (!whole && !mdram_chunk_is_fill(entry_of(update)))
		return false;
	byte = mdram_cursor_uniform(&after, update->len);
	if (byte < 0 || (!whole && byte != entry_of(update)))
		return false;
	replace(update, byte);
	update->span->cursor = after;
	return true;
}

static int write_locked(const struct update *update)
{
	int err, byte;

	if (!update->store->policy.compress)
		return put(update);
	if (write_as_fill(update))
		return 0;
	err = put(update);
	byte = err ? -1 : mdram_bytes_uniform(entry_of(update), 0, MDRAM_CHUNK_SIZE);
	if (byte >= 0)
		replace(update, byte);
	return err;
}

static void zero_pages(const struct update *update, unsigned long set)
{
	unsigned int i;

	for_each_page_in(i, set)
		mdram_bytes_fill(entry_of(update), i * PAGE_SIZE, PAGE_SIZE, 0);
}

/* Makes holes of the pages in @set, which have memory. It can fail only for a shared chunk. */
static int drop_pages(const struct update *update, unsigned long set)
{
	unsigned long entry = entry_of(update);
	struct mdram_map *map;
	unsigned int i;

	if (!set)
		return 0;
	if (set == mdram_chunk_pages(entry)) {
		replace(update, MDRAM_CHUNK_HOLE);
		return 0;
	}
	if (mdram_chunk_is_shared(entry)) {
		if (preallocate(update, update->span->purpose, 0))
			return -ENOMEM;
	} else if (preallocate(update, MDRAM_FOR_UNBOUNDED, 0)) {
		zero_pages(update, set);
		return 0;
	}

	map = open_map(update);
	for_each_page_in(i, set) {
		unsigned long old = map->page[i];

		publish(update->slot, &map->page[i], MDRAM_CHUNK_HOLE);
		mdram_map_retire_page(old);
	}
	atomic64_sub(mdram_pages_bytes(set), &update->store->used);
	return 0;
}

static int zero_whole_pages(const struct update *update, bool keep)
{
	unsigned long entry = entry_of(update);
	unsigned long pages =
		mdram_pages_in(update->offset, update->len) & mdram_chunk_pages(entry);
	/* Only memory that the slot has to itself is worth keeping. */
	unsigned long kept = keep && !mdram_chunk_is_shared(entry) ? pages : 0;

	kept &= ~mdram_chunk_shared_pages(update->slot, kept);
	zero_pages(update, kept);
	return drop_pages(update, pages & ~kept);
}

static int zero_within_page(const struct update *update, bool keep)
{
	unsigned long page = mdram_pages_in(update->offset, update->len);
	int err;

	if (!(mdram_chunk_pages(entry_of(update)) & page))
		return 0;
	err = put(update);
	if (err || keep ||
	    mdram_bytes_uniform(entry_of(update), round_down(update->offset, PAGE_SIZE), PAGE_SIZE))
		return err;
	return drop_pages(update, page);
}

static int zero_locked(const struct update *update, bool keep)
{
	unsigned long entry = entry_of(update);
	int err = 0;

	if (entry == MDRAM_CHUNK_HOLE)
		return 0;
	if (mdram_chunk_is_fill(entry)) {
		if (update->len == MDRAM_CHUNK_SIZE) {
			replace(update, MDRAM_CHUNK_HOLE);
			return 0;
		}
		keep = false;
		err = put(update);
	}
	if (!err)
		err = update->len < PAGE_SIZE ? zero_within_page(update, keep)
					      : zero_whole_pages(update, keep);
	if (!err && !keep && !mdram_bytes_uniform(entry_of(update), 0, MDRAM_CHUNK_SIZE))
		replace(update, MDRAM_CHUNK_HOLE);
	return err;
}

/* Where chunks are reserved, each is a hole or has all its memory. */
static int reserve_locked(struct update *update)
{
	update->offset = 0;
	update->len = MDRAM_CHUNK_SIZE;
	return entry_of(update) == MDRAM_CHUNK_HOLE ? put(update) : 0;
}

/**
 * mdram_update_add_page() - the short way to write a whole page of file data into a hole
 * @store: the store, which does not compress
 * @slot: locked for writing
 * @pos: of the page in the device
 * @data: its contents
 *
 * Return: false if nothing has changed, and the write needs mdram_update_chunk().
 */
bool mdram_update_add_page(struct mdram_store *store, struct mdram_slot *slot, u64 pos,
			   const void *data)
{
	const struct mdram_allocation alloc = { .node = store->policy.node,
						.gfp = MDRAM_GFP_ATOMIC };
	unsigned int place = pos % MDRAM_CHUNK_SIZE / PAGE_SIZE;
	struct mdram_map *map = mdram_chunk_map(slot->entry), *new_map = NULL;
	bool fresh;
	void *page;

	if (MDRAM_CHUNK_PAGES == 1 || (map ? map->page[place] : slot->entry) != MDRAM_CHUNK_HOLE ||
	    !charge(store, alloc.purpose, PAGE_SIZE))
		return false;
	if (!map) {
		new_map = mdram_map_alloc(&alloc);
		if (!new_map)
			goto uncharge;
		map = new_map;
	}
	page = mdram_memory_alloc_page(&alloc, place, &fresh);
	if (!page)
		goto free_map;

	if (fresh)
		mdram_copy_fenced(mdram_routine_for(MDRAM_USE_FRESH_WRITE, PAGE_SIZE), page, data,
				  PAGE_SIZE);
	else
		mdram_copy_write(store, pos, page, data, PAGE_SIZE);
	publish(slot, &map->page[place], (unsigned long)page);
	if (new_map)
		publish(slot, &slot->entry, mdram_map_entry(map));
	else
		join(slot, map);
	return true;

free_map:
	if (new_map)
		mdram_chunk_free(mdram_map_entry(new_map));
uncharge:
	atomic64_sub(PAGE_SIZE, &store->used);
	return false;
}

/* The memory that a write to a range of one chunk would take, at least. */
size_t mdram_update_needed_bytes(struct mdram_store *store, u64 pos, size_t len)
{
	struct mdram_slot *slot = mdram_table_find(&store->table, pos >> MDRAM_CHUNK_SHIFT);
	unsigned long pages = mdram_pages_in(pos % MDRAM_CHUNK_SIZE, len);

	mdram_table_assert_rcu();
	if (slot) {
		read_seqlock_excl(&slot->lock);
		pages = (pages & ~mdram_chunk_pages(slot->entry)) |
			mdram_chunk_shared_pages(slot, pages);
		read_sequnlock_excl(&slot->lock);
	}
	return mdram_pages_bytes(pages);
}

/* Fills @prealloc, and only then adds the table's pages for the span: a failure adds none. */
int mdram_update_provide(struct mdram_store *store, const struct mdram_span *span, gfp_t gfp,
			 struct mdram_prealloc *prealloc)
{
	struct mdram_allocation alloc = mdram_span_allocation(span, store->policy.node, gfp);
	u64 more = mdram_pages_bytes(prealloc->wants_pages);

	return mdram_prealloc_fill(prealloc, &alloc)
		       ?: mdram_table_populate(
				  &store->table, span->pos >> MDRAM_CHUNK_SHIFT, &alloc,
				  mdram_store_max_table_bytes(store, span->purpose, more));
}

/* For a chunk with no slot. Returns 0 once it has one, 1 if the update needs none, or an error. */
static int change_without_slot(const struct update *update)
{
	unsigned long pages = mdram_pages_in(update->offset, update->len);
	struct mdram_store *store = update->store;
	struct mdram_span *span = update->span;
	struct mdram_cursor after = span->cursor;
	int byte = -1;

	if (mdram_span_zeroes(span))
		return 1;
	if (span->op == MDRAM_OP_WRITE && store->policy.compress)
		byte = mdram_cursor_uniform(&after, update->len);
	if (!byte) {
		span->cursor = after;
		return 1;
	}
	if (byte > 0 && update->len == MDRAM_CHUNK_SIZE)
		pages = 0;
	else if (span->op == MDRAM_OP_RESERVE)
		pages = MDRAM_ALL_PAGES;
	if (pages && !mdram_store_has_room(store, span->purpose, mdram_pages_bytes(pages)))
		return -ENOSPC;
	update->prealloc->wants_pages = pages;
	update->prealloc->wants_map = pages;
	return mdram_update_provide(store, span, MDRAM_GFP_ATOMIC, update->prealloc);
}

/**
 * mdram_update_chunk() - write, zero or reserve the next bytes of a span
 * @store: the store
 * @span: the operation. On success its cursor moves on, but its position does not.
 * @len: from mdram_update_length()
 * @prealloc: may hold memory already
 *
 * Context: inside an RCU read-side section.
 * Return: 0, -ENOSPC at the store's limit, or -ENOMEM if @prealloc could not get what it wants.
 */
int mdram_update_chunk(struct mdram_store *store, struct mdram_span *span, size_t len,
		       struct mdram_prealloc *prealloc)
{
	struct update update = {
		.store = store,
		.span = span,
		.offset = span->pos % MDRAM_CHUNK_SIZE,
		.len = len,
		.prealloc = prealloc,
	};
	int err;

	mdram_table_assert_rcu();
	while (!(update.slot = mdram_table_find(&store->table, span->pos >> MDRAM_CHUNK_SHIFT))) {
		err = change_without_slot(&update);
		if (err)
			return min(err, 0);
	}

	write_seqlock(&update.slot->lock);
	if (unlikely(mdram_chunk_is_shared(update.slot->entry)))
		publish(update.slot, &update.slot->entry, mdram_chunk_take_over(update.slot));
	if (span->op == MDRAM_OP_WRITE)
		err = write_locked(&update);
	else if (span->op == MDRAM_OP_RESERVE)
		err = reserve_locked(&update);
	else
		err = zero_locked(&update, span->op == MDRAM_OP_ZERO);
	write_sequnlock(&update.slot->lock);
	return err;
}
