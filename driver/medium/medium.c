// SPDX-License-Identifier: GPL-2.0

#include "medium/medium.h"
#include "medium/origin.h"
#include "store/bulk.h"
#include "store/limit.h"
#include "store/pool.h"
#include "store/swap.h"

/* Makes a medium of no size in a zeroed struct. @policy is for MDRAM_TYPE_RAM. */
int mdram_medium_init(struct mdram_medium *medium, enum mdram_type type,
		      const struct mdram_policy *policy)
{
	init_rwsem(&medium->gate);
	medium->type = type;
	if (type == MDRAM_TYPE_RAM)
		return mdram_store_init(&medium->store, policy);

	medium->flags = BIT(MDRAM_MEDIUM_NOT_RAM);
	if (type == MDRAM_TYPE_SWAP)
		medium->swap = mdram_swap_create();
	return PTR_ERR_OR_ZERO(medium->swap);
}

void mdram_medium_destroy(struct mdram_medium *medium)
{
	if (medium->type == MDRAM_TYPE_RAM) {
		mdram_store_destroy(&medium->store);
		/* Whoever destroys a device expects to have its memory back. */
		mdram_pool_trim(0);
	} else if (medium->type == MDRAM_TYPE_SWAP) {
		mdram_swap_destroy(medium->swap);
	}
}

/*
 * The caller has passed the gate. The block layer only warns of a write to a read-only disk, and
 * lets it through. It has checked the range, but a shrink may have come since. An empty write is a
 * flush that finds nothing to do.
 */
static int span_of(const struct mdram_medium *medium, const struct bio *bio,
		   struct mdram_span *span)
{
	span->pos = bio->bi_iter.bi_sector << SECTOR_SHIFT;
	span->end = span->pos + bio->bi_iter.bi_size;
	span->cursor = mdram_medium_cursor(bio);
	span->purpose = mdram_medium_purpose(bio);
	span->urgency = MDRAM_ORDINARY;

	if (bio_op(bio) == REQ_OP_READ)
		span->op = MDRAM_OP_READ;
	else if (mdram_medium_test(medium, MDRAM_MEDIUM_READONLY) && bio->bi_iter.bi_size)
		return -EIO;
	else if (bio_op(bio) == REQ_OP_WRITE)
		span->op = MDRAM_OP_WRITE;
	else if (bio_op(bio) != REQ_OP_DISCARD && bio_op(bio) != REQ_OP_WRITE_ZEROES)
		return -EOPNOTSUPP;
	else if (mdram_store_is_reserved(&medium->store) || (bio->bi_opf & REQ_NOUNMAP))
		span->op = MDRAM_OP_ZERO;
	else
		span->op = MDRAM_OP_DISCARD;

	return span->end > medium->size ? -EIO : 0;
}

static int run_null(const struct mdram_span *span)
{
	if (span->op == MDRAM_OP_READ)
		mdram_cursor_fill(span->cursor, 0, span->end - span->pos);
	return 0;
}

/* Reclaim could send the device one of its own pages, whose write would then wait for itself. */
static int run_swap(struct mdram_medium *medium, const struct bio *bio, struct mdram_span *span)
{
	if (bio->bi_opf & REQ_SWAP) {
		pr_warn_ratelimited("%pg: the swap type cannot be swap space\n", bio->bi_bdev);
		return -EIO;
	}
	return mdram_swap_run(medium->swap, span);
}

static int try_past_gate(struct mdram_medium *medium, struct bio *bio)
{
	struct mdram_span span;
	int err = span_of(medium, bio, &span);

	if (err)
		return err;
	if (medium->type == MDRAM_TYPE_NULL)
		return run_null(&span);
	return mdram_store_try(&medium->store, &span);
}

/**
 * mdram_medium_try() - carry out a bio without sleeping
 * @medium: the medium
 * @bio: the bio, which is neither changed nor ended
 *
 * Return: 0; -ENOMEM for want of memory or -EAGAIN for any other need to sleep, after which
 * mdram_medium_run() starts the bio over; or the error that it ends with.
 */
int mdram_medium_try(struct mdram_medium *medium, struct bio *bio)
{
	int err = -EAGAIN;

	if (medium->type == MDRAM_TYPE_SWAP || bio->bi_iter.bi_size > MDRAM_ATOMIC_BYTES)
		return err;

	rcu_read_lock();
	/* Pairs with resume() in change.c: what changed during the pause is seen. */
	if (!(smp_load_acquire(&medium->flags) & BIT(MDRAM_MEDIUM_PAUSED)))
		err = try_past_gate(medium, bio);
	rcu_read_unlock();
	return err;
}

static int run_span(struct mdram_medium *medium, const struct bio *bio, struct mdram_span *span,
		    spinlock_t *global_lock, struct mdram_waits *waits)
{
	if (medium->type == MDRAM_TYPE_RAM)
		return mdram_store_run(&medium->store, span, global_lock, waits);
	if (medium->type == MDRAM_TYPE_SWAP)
		return run_swap(medium, bio, span);
	return run_null(span);
}

/* Not all metadata is marked, such as ext4's superblock. */
static void make_urgent(const struct mdram_medium *medium, const struct bio *bio,
			enum mdram_effort effort, struct mdram_span *span)
{
	if (span->op != MDRAM_OP_WRITE ||
	    (mdram_medium_has_filesystem(medium) && mdram_origin_is_device_cache(bio)))
		span->purpose = MDRAM_FOR_METADATA;
	if (effort == MDRAM_EFFORT_UTMOST ||
	    (effort >= MDRAM_EFFORT_PAST_BOUNDS && (bio->bi_opf & REQ_META)))
		span->urgency = MDRAM_OWED;
	else
		span->urgency = span->purpose == MDRAM_FOR_METADATA ? MDRAM_VITAL : MDRAM_ACCEPTED;
	if (effort >= MDRAM_EFFORT_PAST_BOUNDS || bio_op(bio) == REQ_OP_WRITE_ZEROES)
		span->purpose = MDRAM_FOR_UNBOUNDED;
}

/*
 * Zeroes a range, and returns the bytes that it had to take. To zero a part of a shared page takes
 * a page, and a part of a shared chunk a map. If the machine has not even those, whole ones go.
 */
static u64 erase(struct mdram_medium *medium, const struct bio *bio, u64 pos, u64 end)
{
	static const u64 units[] = { SECTOR_SIZE, PAGE_SIZE, MDRAM_CHUNK_SIZE };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		struct mdram_span span = {
			.op = MDRAM_OP_DISCARD,
			.purpose = MDRAM_FOR_UNBOUNDED,
			.urgency = MDRAM_VITAL,
			.pos = pos = round_down(pos, units[i]),
			.end = end = round_up(end, units[i]),
		};

		if (!run_span(medium, bio, &span, NULL, NULL))
			break;
	}
	return end - pos;
}

/*
 * Gives up what is left of an accepted write. ext3, FAT and some modes of ext4 go on to show those
 * blocks as the file's, and they may hold another user's deleted file, so they are zeroed. Metadata
 * stays as it was, since a repair starts from that.
 */
static void lose(struct mdram_medium *medium, const struct bio *bio, enum mdram_effort effort,
		 const struct mdram_span *span)
{
	bool is_metadata = span->op == MDRAM_OP_WRITE &&
			   ((bio->bi_opf & REQ_META) || mdram_origin_is_device_cache(bio));
	u64 bytes = span->end - span->pos;

	if (effort != MDRAM_EFFORT_OLD_OR_NEW && !is_metadata)
		bytes = erase(medium, bio, span->pos, span->end);
	atomic64_add(bytes, &medium->lost);
}

/* Carries out any bio, sleeping as it must. The last two are as for mdram_store_run(). */
int mdram_medium_run(struct mdram_medium *medium, struct bio *bio, enum mdram_effort effort,
		     spinlock_t *global_lock, struct mdram_waits *waits)
{
	struct mdram_span span;
	int err;

	down_read(&medium->gate);
	err = span_of(medium, bio, &span);
	if (err)
		goto unlock;

	if (effort)
		make_urgent(medium, bio, effort, &span);
	err = run_span(medium, bio, &span, global_lock, waits);
	if (err == -ENOSPC && effort && bio_op(bio) != REQ_OP_DISCARD)
		lose(medium, bio, effort, &span);
unlock:
	up_read(&medium->gate);
	return err;
}

/* The memory that a write to a range would take. It does not sleep, and so gives 0 in a pause. */
u64 mdram_medium_needed_bytes(struct mdram_medium *medium, u64 pos, u64 end)
{
	u64 bytes = 0;

	rcu_read_lock();
	/* Pairs with resume() in change.c. */
	if (!(smp_load_acquire(&medium->flags) & BIT(MDRAM_MEDIUM_PAUSED)) && end <= medium->size) {
		if (medium->type == MDRAM_TYPE_RAM)
			bytes = mdram_store_needed_bytes(&medium->store, pos, end);
		else if (medium->type == MDRAM_TYPE_SWAP)
			bytes = mdram_swap_needed_bytes(medium->swap, pos, end);
	}
	rcu_read_unlock();
	return bytes;
}

/* Whether the device's own limit is why @bio has just failed with -ENOSPC. */
bool mdram_medium_is_at_limit(const struct mdram_medium *medium, const struct bio *bio)
{
	return !mdram_store_has_room(&medium->store, mdram_medium_purpose(bio), MDRAM_STEP_BYTES);
}

/* Says in a phrase why @bio has just failed with -ENOSPC. */
const char *mdram_medium_shortage(const struct mdram_medium *medium, const struct bio *bio)
{
	if (medium->type == MDRAM_TYPE_RAM)
		return mdram_store_shortage(&medium->store, mdram_medium_purpose(bio));
	return "the machine's memory and swap space are nearly full";
}

/* A hint that @bio is about to be carried out. Only a read gains. */
void mdram_medium_prefetch(struct mdram_medium *medium, struct bio *bio)
{
	u64 pos = bio->bi_iter.bi_sector << SECTOR_SHIFT;

	if (bio_op(bio) != REQ_OP_READ)
		return;
	rcu_read_lock();
	/* Pairs with resume() in change.c. */
	if (likely(!smp_load_acquire(&medium->flags) && pos < medium->size))
		mdram_store_prefetch(&medium->store, pos, bio->bi_iter.bi_size);
	rcu_read_unlock();
}

/* Whether a ram device has had a request for metadata since it was last unused. */
bool mdram_medium_has_filesystem(const struct mdram_medium *medium)
{
	return mdram_store_has_purpose(&medium->store, MDRAM_FOR_METADATA);
}

/* The other types have the policy that asks for nothing. */
struct mdram_policy mdram_medium_policy(const struct mdram_medium *medium)
{
	if (medium->type == MDRAM_TYPE_RAM)
		return mdram_store_policy(&medium->store);
	return (struct mdram_policy){ .node = NUMA_NO_NODE };
}

u64 mdram_medium_used_bytes(const struct mdram_medium *medium)
{
	if (medium->type == MDRAM_TYPE_SWAP)
		return mdram_swap_used_bytes(medium->swap);
	return mdram_store_used_bytes(&medium->store);
}

/* As lseek() with SEEK_DATA or SEEK_HOLE, but gives the size if there is none. Walks the table. */
u64 mdram_medium_seek(struct mdram_medium *medium, u64 pos, int whence)
{
	if (pos >= medium->size)
		return medium->size;
	if (medium->type == MDRAM_TYPE_NULL)
		return whence == SEEK_HOLE ? pos : medium->size;
	if (medium->type == MDRAM_TYPE_SWAP)
		return min(mdram_swap_seek(medium->swap, pos, whence), medium->size);
	return mdram_store_seek(&medium->store, pos, medium->size, whence);
}
