// SPDX-License-Identifier: GPL-2.0

#include <linux/refcount.h>

#include "store/chunk.h"
#include "store/memory.h"

#define CHUNK_ORDER (MDRAM_CHUNK_SHIFT - PAGE_SHIFT)

/**
 * struct parts - the memory of an indirect chunk
 * @owners: slots that refer to it
 * @order: page order of each part: CHUNK_ORDER for one part, or 0
 * @data: the parts, in order
 */
struct parts {
	refcount_t owners;
	unsigned int order;
	void *data[];
};

static struct parts *parts_of(unsigned long entry)
{
	return (struct parts *)(entry & ~MDRAM_CHUNK_INDIRECT);
}

static unsigned long entry_of(struct parts *parts)
{
	return (unsigned long)parts | MDRAM_CHUNK_INDIRECT;
}

static unsigned int nr_parts(unsigned int order)
{
	return 1U << (CHUNK_ORDER - order);
}

static size_t parts_size(unsigned int order)
{
	return struct_size((struct parts *)NULL, data, nr_parts(order));
}

static struct parts *parts_alloc(const struct mdram_allocation *alloc, unsigned int order)
{
	struct parts *parts = mdram_memory_alloc_small(alloc, parts_size(order));

	if (!parts)
		return NULL;
	refcount_set(&parts->owners, 1);
	parts->order = order;
	return parts;
}

static void parts_free(struct parts *parts)
{
	mdram_memory_free_small(parts, parts_size(parts->order));
}

static void parts_put(struct parts *parts)
{
	unsigned int i;

	if (!refcount_dec_and_test(&parts->owners))
		return;
	for (i = 0; i < nr_parts(parts->order) && parts->data[i]; i++)
		mdram_memory_free(parts->data[i], parts->order);
	parts_free(parts);
}

static unsigned long alloc_scattered(const struct mdram_allocation *alloc)
{
	struct parts *parts = parts_alloc(alloc, 0);
	unsigned int i;

	if (!parts)
		return MDRAM_CHUNK_HOLE;
	for (i = 0; i < nr_parts(0); i++) {
		parts->data[i] = mdram_memory_alloc(alloc, 0);
		if (!parts->data[i]) {
			parts_put(parts);
			return MDRAM_CHUNK_HOLE;
		}
	}
	return entry_of(parts);
}

/* Returns a new chunk, or a hole if there is no memory. It is zeroed only with __GFP_ZERO. */
unsigned long mdram_chunk_alloc(const struct mdram_allocation *alloc)
{
	struct mdram_allocation brief = *alloc;
	void *data;

	/* Single pages will do, so contiguous ones are not worth much reclaim or compaction. */
	brief.gfp = (brief.gfp & ~__GFP_RETRY_MAYFAIL) | __GFP_NORETRY;
	data = mdram_memory_alloc(&brief, CHUNK_ORDER);
	return data ? (unsigned long)data : alloc_scattered(alloc);
}

bool mdram_chunk_is_shared(unsigned long entry)
{
	if (mdram_chunk_is_fill(entry) || mdram_chunk_is_direct(entry))
		return false;
	if (refcount_read(&parts_of(entry)->owners) > 1)
		return true;
	/* Pairs with the other owner's put: its last read comes before this owner's first write. */
	smp_acquire__after_ctrl_dep();
	return false;
}

/*
 * Adds an owner to a chunk that holds memory, and returns the entry that both owners must now use,
 * or a hole if there is no memory. The first owner has no I/O under way.
 */
unsigned long mdram_chunk_share(unsigned long entry, const struct mdram_allocation *alloc)
{
	if (mdram_chunk_is_direct(entry)) {
		struct parts *parts = parts_alloc(alloc, CHUNK_ORDER);

		if (!parts)
			return MDRAM_CHUNK_HOLE;
		parts->data[0] = (void *)entry;
		entry = entry_of(parts);
	}
	refcount_inc(&parts_of(entry)->owners);
	return entry;
}

/* Returns the entry that replaces that of an unshared chunk: direct, where it is contiguous. */
unsigned long mdram_chunk_simplify(unsigned long entry)
{
	struct parts *parts = parts_of(entry);

	if (mdram_chunk_is_direct(entry) || parts->order != CHUNK_ORDER)
		return entry;
	entry = (unsigned long)parts->data[0];
	parts_free(parts);
	return entry;
}

/* Gives up an entry that lockless readers may have seen. */
void mdram_chunk_retire(unsigned long entry)
{
	if (mdram_chunk_is_direct(entry))
		mdram_memory_retire((void *)entry, CHUNK_ORDER);
	else
		mdram_chunk_free(entry);
}

/* Freeing a chunk writes to each of its struct pages, which are seldom in the cache. */
void mdram_chunk_prefetch_free(unsigned long entry)
{
	const void *data = mdram_chunk_address(entry);
	unsigned int i;

	for (i = 0; data && i < nr_parts(0); i++)
		__builtin_prefetch(virt_to_page(data) + i, 1);
}

/* Gives up an entry that no reader can hold. */
void mdram_chunk_free(unsigned long entry)
{
	if (mdram_chunk_is_direct(entry))
		mdram_memory_free((void *)entry, CHUNK_ORDER);
	else if (!mdram_chunk_is_fill(entry))
		parts_put(parts_of(entry));
}

/* Returns the address of @offset in a chunk with memory, and in @run how many of @len follow it. */
static void *locate(unsigned long entry, size_t offset, size_t len, size_t *run)
{
	const struct parts *parts = parts_of(entry);
	size_t part_size, within;

	if (mdram_chunk_is_direct(entry)) {
		*run = len;
		return (void *)entry + offset;
	}
	part_size = PAGE_SIZE << parts->order;
	within = offset & (part_size - 1);
	*run = min(len, part_size - within);
	return parts->data[offset >> (PAGE_SHIFT + parts->order)] + within;
}

struct mdram_cursor mdram_chunk_read(unsigned long entry, size_t offset, size_t len,
				     struct mdram_cursor cursor)
{
	size_t run;

	if (mdram_chunk_is_fill(entry))
		return mdram_cursor_fill(cursor, entry, len);
	for (; len; offset += run, len -= run) {
		const void *data = locate(entry, offset, len, &run);

		cursor = mdram_cursor_put(cursor, data, run);
	}
	return cursor;
}

struct mdram_cursor mdram_chunk_write(unsigned long entry, size_t offset, size_t len,
				      struct mdram_cursor cursor, bool stream)
{
	size_t run;

	for (; len; offset += run, len -= run) {
		void *data = locate(entry, offset, len, &run);

		cursor = mdram_cursor_get(cursor, data, run, stream);
	}
	return cursor;
}

void mdram_chunk_fill(unsigned long entry, size_t offset, size_t len, u8 byte)
{
	size_t run;

	for (; len; offset += run, len -= run) {
		void *data = locate(entry, offset, len, &run);

		memset(data, byte, run);
	}
}

/* Gives the chunk @to the contents of @from, which may be a fill. */
void mdram_chunk_copy(unsigned long to, unsigned long from)
{
	size_t offset, run;

	if (mdram_chunk_is_fill(from)) {
		mdram_chunk_fill(to, 0, MDRAM_CHUNK_SIZE, from);
		return;
	}
	for (offset = 0; offset < MDRAM_CHUNK_SIZE; offset += run) {
		const void *source = locate(from, offset, MDRAM_CHUNK_SIZE - offset, &run);
		void *target = locate(to, offset, run, &run);

		memcpy(target, source, run);
	}
}

/* Returns the byte that fills the whole chunk, or -1 if its bytes differ. */
int mdram_chunk_uniform(unsigned long entry)
{
	size_t offset, run;
	u8 byte;

	if (mdram_chunk_is_fill(entry))
		return entry;
	byte = *(u8 *)locate(entry, 0, 1, &run);
	for (offset = 0; offset < MDRAM_CHUNK_SIZE; offset += run) {
		const void *data = locate(entry, offset, MDRAM_CHUNK_SIZE - offset, &run);

		if (memchr_inv(data, byte, run))
			return -1;
	}
	return byte;
}
