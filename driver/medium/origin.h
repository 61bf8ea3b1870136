/* SPDX-License-Identifier: GPL-2.0 */
/* Where a write comes from, which decides what its failure would cost. */
#ifndef MDRAM_MEDIUM_ORIGIN_H
#define MDRAM_MEDIUM_ORIGIN_H

#include <linux/bio.h>
#include <linux/pagemap.h>

static inline bool mdram_origin_has_pages(const struct bio *bio)
{
	return bio_op(bio) == REQ_OP_WRITE && bio->bi_iter.bi_size && !(bio->bi_opf & REQ_SWAP);
}

/*
 * Whether a bio is a program's direct write. The flags tell, as they do for the block layer's
 * write-back throttling. The journals of ext4 and XFS set them too, along with REQ_META.
 */
static inline bool mdram_origin_is_direct(const struct bio *bio)
{
	const blk_opf_t direct = REQ_SYNC | REQ_IDLE;

	return mdram_origin_has_pages(bio) && (bio->bi_opf & (direct | REQ_META)) == direct;
}

/* Whether a bio carries what a program has been told is written, so that its failure is a loss. */
static inline bool mdram_origin_is_accepted(const struct bio *bio)
{
	return mdram_origin_has_pages(bio) && !mdram_origin_is_direct(bio);
}

static inline struct folio *mdram_origin_folio(const struct bio *bio)
{
	return page_folio(bio->bi_io_vec[bio->bi_iter.bi_idx].bv_page);
}

/*
 * The S_IFMT bits of the inode whose cache holds @folio. A filesystem's private inode may have
 * none. A folio of no cache counts as a regular file's, whose data is encrypted or compressed.
 */
static inline umode_t mdram_origin_type(struct folio *folio)
{
	struct address_space *mapping;
	umode_t type;

	/* The page may be leaving its cache, and an inode is freed after a grace period. */
	rcu_read_lock();
	mapping = folio_mapping(folio);
	type = mapping && mapping->host ? mapping->host->i_mode & S_IFMT : S_IFREG;
	rcu_read_unlock();
	return type;
}

/* Whether a write comes from a block device's own cache, where filesystems keep their metadata. */
static inline bool mdram_origin_is_device_cache(const struct bio *bio)
{
	return S_ISBLK(mdram_origin_type(mdram_origin_folio(bio)));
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
