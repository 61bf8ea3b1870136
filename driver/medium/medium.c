// SPDX-License-Identifier: GPL-2.0

#include <linux/file.h>

#include "medium/medium.h"
#include "store/swap.h"
#include "store/whole.h"

/* Makes a medium of no size. */
int mdram_medium_init(struct mdram_medium *medium, enum mdram_type type,
		      const struct mdram_policy *policy)
{
	init_rwsem(&medium->gate);
	medium->type = type;
	if (type == MDRAM_TYPE_RAM)
		return mdram_store_init(&medium->store, policy);

	medium->store.policy = *policy;
	medium->flags = BIT(MDRAM_MEDIUM_NOT_RAM);
	if (type == MDRAM_TYPE_SWAP)
		medium->swap = mdram_swap_create();
	return PTR_ERR_OR_ZERO(medium->swap);
}

static int discard_swap(struct mdram_medium *medium, u64 from, u64 to)
{
	struct mdram_span span = { .op = MDRAM_OP_DISCARD, .pos = from, .end = to };

	return mdram_swap_run(medium->swap, &span);
}

void mdram_medium_destroy(struct mdram_medium *medium)
{
	if (medium->type == MDRAM_TYPE_RAM) {
		mdram_store_destroy(&medium->store);
	} else if (medium->type == MDRAM_TYPE_SWAP) {
		/* fput() finishes later, and the memory is to be back when this returns. */
		discard_swap(medium, 0, MDRAM_MAX_SIZE);
		fput(medium->swap);
	}
}

static enum mdram_purpose purpose_of(const struct bio *bio)
{
	if (bio->bi_opf & REQ_SWAP)
		return MDRAM_FOR_SWAP;
	return bio->bi_opf & REQ_META ? MDRAM_FOR_METADATA : MDRAM_FOR_DATA;
}

/*
 * The caller has passed the gate. The block layer only warns of a write to a read-only disk, and
 * lets it through. It has checked the range, but a shrink may have come since.
 */
static int span_of(const struct mdram_medium *medium, const struct bio *bio,
		   struct mdram_span *span)
{
	span->pos = bio->bi_iter.bi_sector << SECTOR_SHIFT;
	span->end = span->pos + bio->bi_iter.bi_size;
	span->cursor = mdram_medium_cursor(bio);
	span->purpose = purpose_of(bio);

	if (bio_op(bio) == REQ_OP_READ)
		span->op = MDRAM_OP_READ;
	else if (mdram_medium_test(medium, MDRAM_MEDIUM_READONLY))
		return -EIO;
	else if (bio_op(bio) == REQ_OP_WRITE)
		span->op = MDRAM_OP_WRITE;
	else if (bio_op(bio) != REQ_OP_DISCARD && bio_op(bio) != REQ_OP_WRITE_ZEROES)
		return -EOPNOTSUPP;
	else if (medium->store.policy.reserve || (bio->bi_opf & REQ_NOUNMAP))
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
	/* Pairs with resume(): what changed during the pause is seen. */
	if (!(smp_load_acquire(&medium->flags) & BIT(MDRAM_MEDIUM_PAUSED)))
		err = try_past_gate(medium, bio);
	rcu_read_unlock();
	return err;
}

/* Carries out any bio, sleeping as it must. The last two are as for mdram_store_run(). */
int mdram_medium_run(struct mdram_medium *medium, struct bio *bio, spinlock_t *global_lock,
		     struct mdram_waits *waits)
{
	struct mdram_span span;
	int err;

	down_read(&medium->gate);
	err = span_of(medium, bio, &span);
	if (err)
		goto unlock;

	if (medium->type == MDRAM_TYPE_RAM)
		err = mdram_store_run(&medium->store, &span, global_lock, waits);
	else if (medium->type == MDRAM_TYPE_SWAP)
		err = run_swap(medium, bio, &span);
	else
		err = run_null(&span);
unlock:
	up_read(&medium->gate);
	return err;
}

/* Says in a phrase why @bio has just failed with -ENOSPC. */
const char *mdram_medium_shortage(const struct mdram_medium *medium, const struct bio *bio)
{
	if (medium->type == MDRAM_TYPE_RAM)
		return mdram_store_shortage(&medium->store, purpose_of(bio));
	return "the machine's memory and swap space are nearly full";
}

/* A hint that @bio is about to be carried out. Only a read gains, as writes bypass the caches. */
void mdram_medium_prefetch(struct mdram_medium *medium, struct bio *bio)
{
	u64 pos = bio->bi_iter.bi_sector << SECTOR_SHIFT;

	if (bio_op(bio) != REQ_OP_READ)
		return;
	rcu_read_lock();
	/* Pairs with resume(). */
	if (likely(!smp_load_acquire(&medium->flags) && pos < medium->size))
		mdram_store_prefetch(&medium->store, pos, bio->bi_iter.bi_size);
	rcu_read_unlock();
}

static void shut_out_readers(struct mdram_medium *medium)
{
	lockdep_assert_held_write(&medium->gate);
	set_bit(MDRAM_MEDIUM_PAUSED, &medium->flags);
	synchronize_rcu_expedited();
}

/*
 * Waits for the copies under way; what comes next waits in the workers. Reclaim may be waiting for
 * that I/O, so until resume() the caller allocates only with GFP_NOIO.
 */
static void pause(struct mdram_medium *medium)
{
	down_write(&medium->gate);
	shut_out_readers(medium);
}

/* For a medium that may be of the swap type, whose copies wait for the swap device. */
static int pause_killable(struct mdram_medium *medium)
{
	if (down_write_killable(&medium->gate))
		return -EINTR;
	shut_out_readers(medium);
	return 0;
}

static void resume(struct mdram_medium *medium)
{
	lockdep_assert_held_write(&medium->gate);
	clear_bit_unlock(MDRAM_MEDIUM_PAUSED, &medium->flags);
	up_write(&medium->gate);
}

/* During a pause. */
static void set_size(struct mdram_medium *medium, u64 size)
{
	WRITE_ONCE(medium->size, size);
	if (medium->type == MDRAM_TYPE_RAM)
		mdram_store_note_size(&medium->store, size);
}

/* Changes the size, or nothing. The caller serialises this with every other change to @medium. */
int mdram_medium_resize(struct mdram_medium *medium, u64 size)
{
	u64 old = medium->size;
	int err = 0;

	if (size > old && medium->type == MDRAM_TYPE_RAM) {
		err = mdram_store_grow(&medium->store, old, size);
		if (err)
			return err;
	}

	if (medium->type == MDRAM_TYPE_RAM)
		pause(medium);
	else if (pause_killable(medium))
		return -EINTR;
	if (size < old && medium->type == MDRAM_TYPE_RAM)
		err = mdram_store_shrink(&medium->store, old, size);
	else if (size < old && medium->type == MDRAM_TYPE_SWAP)
		err = discard_swap(medium, size, round_up(old, PAGE_SIZE));
	if (!err)
		set_size(medium, size);
	resume(medium);
	return err;
}

static int duplicate(struct mdram_store *to, struct mdram_medium *from)
{
	int err;

	pause(from);
	err = mdram_store_duplicate(to, &from->store, from->size);
	resume(from);
	return err;
}

/* A reserved medium keeps its memory, so that only growing can fail, and that comes first. */
static int copy_in_place(struct mdram_medium *to, struct mdram_medium *from)
{
	u64 old = to->size;
	int err;

	err = mdram_medium_resize(to, from->size);
	if (!err)
		err = mdram_store_wipe(&to->store, 0, min(old, from->size));
	if (!err)
		err = duplicate(&to->store, from);
	return err;
}

/* Any other builds a second store, and takes its table once that is complete. */
static int copy_aside(struct mdram_medium *to, struct mdram_medium *from)
{
	struct mdram_store store;
	int err;

	err = mdram_store_init(&store, &to->store.policy);
	if (err)
		return err;
	err = duplicate(&store, from);
	if (!err && !mdram_store_has_room(&store, MDRAM_FOR_DATA, 0))
		err = -ENOSPC;
	if (!err) {
		pause(to);
		swap(to->store.table, store.table);
		atomic64_set(&to->store.used, atomic64_read(&store.used));
		set_size(to, from->size);
		resume(to);
	}
	mdram_store_destroy(&store);
	return err;
}

/*
 * Gives @to the size and the contents that @from has at one instant, or changes nothing. Both are
 * of MDRAM_TYPE_RAM, @to has no I/O, and the caller keeps either from being resized.
 */
int mdram_medium_copy(struct mdram_medium *to, struct mdram_medium *from)
{
	return to->store.policy.reserve ? copy_in_place(to, from) : copy_aside(to, from);
}

/* Once this has made a medium read-only, no write is under way. */
int mdram_medium_set_readonly(struct mdram_medium *medium, bool readonly)
{
	if (pause_killable(medium))
		return -EINTR;
	assign_bit(MDRAM_MEDIUM_READONLY, &medium->flags, readonly);
	resume(medium);
	return 0;
}

u64 mdram_medium_used_bytes(struct mdram_medium *medium)
{
	if (medium->type == MDRAM_TYPE_SWAP)
		return mdram_swap_used_bytes(medium->swap);
	return atomic64_read(&medium->store.used);
}

/* For MDRAM_TYPE_RAM. Walks the table, which mdram_medium_copy() must not replace meanwhile. */
u64 mdram_medium_shared_bytes(struct mdram_medium *medium)
{
	return mdram_store_shared_bytes(&medium->store, medium->size);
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
