/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels. Each MDRAM_HAVE_NAME says that probes/name.c compiles: version
 * numbers mislead, since distributions carry interfaces back from later kernels.
 */
#ifndef MDRAM_COMPAT_COMPAT_H
#define MDRAM_COMPAT_COMPAT_H

#include <linux/blk-mq.h>
#include <linux/blkdev.h>
#include <linux/fsnotify_backend.h>
#include <linux/hrtimer.h>
#include <linux/shmem_fs.h>
#include <linux/shrinker.h>
#include <linux/swap.h>
#include <linux/workqueue.h>

#include "mdram-features.h"

/* Spares a large variable the zeroing that most kernels give the stack. */
#ifndef __uninitialized
#define __uninitialized
#endif

struct gendisk *mdram_compat_alloc_disk(struct blk_mq_tag_set *tags, struct queue_limits *limits,
					bool poll);
void mdram_compat_offer_atomic_writes(struct queue_limits *limits, unsigned int max);
void mdram_compat_offer_unmapping_zeroes(struct queue_limits *limits);
int mdram_compat_declare_cache(struct gendisk *disk, bool on);

bool mdram_compat_in_swapon(void);

struct shrinker *mdram_compat_shrinker_add(const struct shrinker *model, const char *name);
void mdram_compat_shrinker_remove(struct shrinker *shrinker);

/* The parameters of the open and release methods of a disk. */
#ifdef MDRAM_HAVE_OPEN_GENDISK
#define MDRAM_COMPAT_OPEN_ARGS struct gendisk *target, blk_mode_t mode
#define MDRAM_COMPAT_OPEN_DISK target
#define MDRAM_COMPAT_RELEASE_ARGS struct gendisk *disk
#else
#define MDRAM_COMPAT_OPEN_ARGS struct block_device *target, fmode_t mode
#define MDRAM_COMPAT_OPEN_DISK (target->bd_disk)
#define MDRAM_COMPAT_RELEASE_ARGS struct gendisk *disk, fmode_t mode
#endif

/* Fails if the disk or a partition is mounted or held; else bars that until bd_abort_claiming(). */
static inline int mdram_compat_claim(struct gendisk *disk, void *holder)
{
#ifdef MDRAM_HAVE_HOLDER_OPS
	return bd_prepare_to_claim(disk->part0, holder, NULL);
#else
	return bd_prepare_to_claim(disk->part0, holder);
#endif
}

/* Whether a filesystem has claimed @bdev in the usual way. btrfs in Linux 6.12 does not. */
static inline bool mdram_compat_has_superblock(struct block_device *bdev)
{
#ifdef MDRAM_HAVE_HOLDER_OPS
	return READ_ONCE(bdev->bd_holder_ops);
#else
	return READ_ONCE(bdev->bd_super);
#endif
}

static inline struct address_space *mdram_compat_page_cache(struct gendisk *disk)
{
#ifdef MDRAM_HAVE_BD_MAPPING
	return disk->part0->bd_mapping;
#else
	return disk->part0->bd_inode->i_mapping;
#endif
}

/* As bio_start_io_acct(), for a bio that began at @start, in jiffies. */
static inline void mdram_compat_start_io_acct(struct bio *bio, unsigned long start)
{
#ifdef MDRAM_HAVE_ACCT_TIME
	bio_start_io_acct_time(bio, start);
#else
	bdev_start_io_acct(bio->bi_bdev, bio_op(bio), start);
#endif
}

/* The parameter of the queue_rqs method. */
#ifdef MDRAM_HAVE_RQ_LIST
#define MDRAM_COMPAT_RQ_LIST struct rq_list *list
#else
#define MDRAM_COMPAT_RQ_LIST struct request **list
#endif

static inline struct request *mdram_compat_rq_pop(MDRAM_COMPAT_RQ_LIST)
{
	struct request *rq = rq_list_pop(list);

#ifndef MDRAM_HAVE_RQ_LIST
	/* Older kernels leave this to the driver, and find no request to time out without it. */
	if (rq)
		rq->mq_hctx->tags->rqs[rq->tag] = rq;
#endif
	return rq;
}

/* An unlinked tmpfs file that is charged for its pages, not for its size. */
static inline struct file *mdram_compat_shmem_file(const char *name, loff_t size)
{
#ifdef MDRAM_HAVE_VMA_FLAGS
	return shmem_file_setup(name, size, mk_vma_flags(VMA_NORESERVE_BIT));
#else
	return shmem_file_setup(name, size, VM_NORESERVE);
#endif
}

static inline int mdram_compat_mark_filesystem(struct fsnotify_mark *mark, struct super_block *sb)
{
#if defined(MDRAM_HAVE_MARK_OBJECT)
	return fsnotify_add_mark(mark, sb, FSNOTIFY_OBJ_TYPE_SB, 0);
#elif defined(MDRAM_HAVE_MARK_FSID)
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0, NULL);
#else
	return fsnotify_add_mark(mark, &sb->s_fsnotify_marks, FSNOTIFY_OBJ_TYPE_SB, 0);
#endif
}

/* Whether XFS writes all blocks of a dirty folio, even those that another file shares. */
static inline bool mdram_compat_writes_whole_folios(void)
{
#ifdef MDRAM_HAVE_DIRTY_BLOCKS
	return false;
#else
	return true;
#endif
}

#ifndef MDRAM_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef MDRAM_HAVE_ACCOUNT_RECLAIMED
static inline void mm_account_reclaimed_pages(unsigned long pages)
{
	if (current->reclaim_state)
		current->reclaim_state->reclaimed_slab += pages;
}
#endif

#ifndef MDRAM_HAVE_ITER_OFFSET
#define bi_offset bi_bvec_done
#endif

#ifndef MDRAM_HAVE_ATOMIC_LIMITS
#define REQ_ATOMIC ((__force blk_opf_t)0)
#endif

#ifndef MDRAM_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#endif
