// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>

#include "medium/origin.h"
#include "queue/impair/note.h"
#include "store/memory.h"

/* Bounds the work of tearing one write. Up to 4 MiB, each sector is still a unit. */
#define MAX_UNITS 8192

/* Bits for what a write holds. f2fs puts directories and small files in one bio. */
enum {
	HOLDS_DATA = BIT(0),
	HOLDS_METADATA = BIT(1),
};

/* A filesystem on a mapped device leaves the claim to that, and shows only by its REQ_META. */
static bool is_mounted(struct block_device *bdev, const struct mdram_medium *medium)
{
	return mdram_compat_has_superblock(bdev) ||
	       (READ_ONCE(bdev->bd_holder) && mdram_medium_has_filesystem(medium));
}

/*
 * Much metadata lacks REQ_META: ext4's superblock, f2fs's inodes and directories, and all of FAT's.
 * So whatever a mounted filesystem writes is metadata, unless it comes from a regular file.
 */
static unsigned int contents_of(struct bio *bio, const struct mdram_medium *medium)
{
	unsigned int contents = 0;
	struct bvec_iter iter;
	struct bio_vec vec;

	if (bio->bi_opf & REQ_META)
		return HOLDS_METADATA;
	if (!is_mounted(bio->bi_bdev, medium))
		return HOLDS_DATA;
	if (!bio_has_data(bio))
		return HOLDS_METADATA;
	if (!mdram_origin_is_accepted(bio))
		return HOLDS_DATA;
	bio_for_each_segment(vec, bio, iter) {
		umode_t type = mdram_origin_type(page_folio(vec.bv_page));

		contents |= S_ISREG(type) ? HOLDS_DATA : HOLDS_METADATA;
	}
	return contents;
}

/* Filesystems trust the physical block size with their metadata. */
static u32 unit_of(const struct bio *bio, unsigned int contents)
{
	u32 unit = bdev_logical_block_size(bio->bi_bdev);

	if (bio->bi_opf & REQ_ATOMIC)
		return MDRAM_CHUNK_SIZE;
	if (contents & HOLDS_METADATA)
		unit = bdev_physical_block_size(bio->bi_bdev);
	while (bio->bi_iter.bi_size / unit > MAX_UNITS)
		unit *= 2;
	return unit;
}

struct mdram_write mdram_write_of(struct bio *bio, const struct mdram_medium *medium)
{
	unsigned int contents = contents_of(bio, medium);

	return (struct mdram_write){
		.pos = bio->bi_iter.bi_sector << SECTOR_SHIFT,
		.end = bio_end_sector(bio) << SECTOR_SHIFT,
		.unit = unit_of(bio, contents),
		.durable = bio->bi_opf & REQ_FUA,
		.zeroes = bio_op(bio) != REQ_OP_WRITE,
		.metadata = contents == HOLDS_METADATA,
	};
}

/* It counts against max_memory. Returns NULL if there is none. */
struct mdram_note *mdram_note_new(const struct mdram_write *write)
{
	struct mdram_note *note = mdram_memory_alloc_small(MDRAM_ANY_MEMORY, sizeof(*note));

	if (!note)
		return NULL;
	note->write = *write;
	mdram_saved_range_init(&note->bytes, write->pos, write->end);
	return note;
}

/* Its share of a bound. That covers its pages, and data counts in full even if it needs none. */
u64 mdram_note_weight(const struct mdram_note *note)
{
	const struct mdram_write *write = &note->write;

	if (write->zeroes)
		return max_t(u64, note->bytes.bytes, PAGE_SIZE);
	return round_up(write->end, PAGE_SIZE) - round_down(write->pos, PAGE_SIZE);
}

/* NULL is fine. */
void mdram_note_free(struct mdram_note *note)
{
	if (!note)
		return;
	mdram_saved_range_destroy(&note->bytes);
	kfree(note);
	mdram_memory_uncharge_small(sizeof(*note));
	cond_resched();
}
