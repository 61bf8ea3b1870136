/* SPDX-License-Identifier: GPL-2.0 */
/* Where a write comes from, which decides what its failure would cost. */
#ifndef MDRAM_MEDIUM_ORIGIN_H
#define MDRAM_MEDIUM_ORIGIN_H

#include <linux/bio.h>
#include <linux/pagemap.h>

/*
 * Whether a bio carries what a program has already been told is written, so that its failure is a
 * loss. The flags tell direct I/O apart, as they do for the block layer's write-back throttling.
 */
static inline bool mdram_origin_is_accepted(const struct bio *bio)
{
	const blk_opf_t direct = REQ_SYNC | REQ_IDLE;

	if (bio_op(bio) != REQ_OP_WRITE || !bio->bi_iter.bi_size || (bio->bi_opf & REQ_SWAP))
		return false;
	return (bio->bi_opf & REQ_META) || (bio->bi_opf & direct) != direct;
}

static inline struct folio *mdram_origin_folio(const struct bio *bio)
{
	return page_folio(bio->bi_io_vec[bio->bi_iter.bi_idx].bv_page);
}

/* Whether a write comes from a block device's own cache, where filesystems keep their metadata. */
static inline bool mdram_origin_is_device_cache(const struct bio *bio)
{
	struct address_space *mapping;
	bool found;

	/* The page may be leaving its cache, and an inode is freed after a grace period. */
	rcu_read_lock();
	mapping = folio_mapping(mdram_origin_folio(bio));
	found = mapping && mapping->host && S_ISBLK(mapping->host->i_mode);
	rcu_read_unlock();
	return found;
}

/*
 * The regular file whose pages a bio writes back, or NULL. A page under write-back stays in its
 * cache, and so keeps the inode, until the bio ends.
 */
static inline struct inode *mdram_origin_file(const struct bio *bio)
{
	struct address_space *mapping;

	if (!mdram_origin_is_accepted(bio) || (bio->bi_opf & REQ_META) ||
	    !folio_test_writeback(mdram_origin_folio(bio)))
		return NULL;
	mapping = folio_mapping(mdram_origin_folio(bio));
	return mapping && mapping->host && S_ISREG(mapping->host->i_mode) ? mapping->host : NULL;
}

#endif
