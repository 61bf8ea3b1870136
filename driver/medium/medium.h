/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a device's bios act on: the store of its type, its size, and a gate that stops all I/O for
 * a moment.
 *
 * I/O that does not sleep passes the gate inside an RCU read-side section, and so writes to
 * nothing that is shared. I/O that sleeps holds @gate for reading. A pause shuts out both.
 */
#ifndef MDRAM_MEDIUM_MEDIUM_H
#define MDRAM_MEDIUM_MEDIUM_H

#include <linux/bio.h>
#include <linux/rwsem.h>
#include <linux/sizes.h>

#include "compat/compat.h"
#include "store/store.h"
#include "uapi/mdram.h"

/* The most to copy or zero with no chance to reschedule: about half a millisecond. */
#define MDRAM_ATOMIC_BYTES SZ_4M

/* Bit numbers. Any one of them keeps all bios off the fast path. */
enum mdram_medium_flag {
	MDRAM_MEDIUM_PAUSED,
	MDRAM_MEDIUM_READONLY,
	MDRAM_MEDIUM_NOT_RAM,
	/* The rest concern the queues. They are here so that the fast path tests one word. */
	MDRAM_MEDIUM_THROTTLED,
	MDRAM_MEDIUM_GLOBAL_LOCK,
	MDRAM_MEDIUM_CACHED,
	MDRAM_MEDIUM_RECORDED,
	MDRAM_MEDIUM_FAULTY,
	MDRAM_MEDIUM_STALLED,
	MDRAM_MEDIUM_SLOW_FLUSH,
	MDRAM_MEDIUM_REFUSING,
};

/* Sets of flags, each within the next. Writes are noted; I/O can fail; I/O can end late. */
#define MDRAM_MEDIUM_NOTED (BIT(MDRAM_MEDIUM_CACHED) | BIT(MDRAM_MEDIUM_RECORDED))
#define MDRAM_MEDIUM_FALLIBLE (MDRAM_MEDIUM_NOTED | BIT(MDRAM_MEDIUM_FAULTY))
#define MDRAM_MEDIUM_IMPAIRED                                                              \
	(MDRAM_MEDIUM_FALLIBLE | BIT(MDRAM_MEDIUM_THROTTLED) | BIT(MDRAM_MEDIUM_STALLED) | \
	 BIT(MDRAM_MEDIUM_SLOW_FLUSH))

/* How hard to try for memory. A bio gets the first, and after a failure perhaps one of the rest. */
enum mdram_effort {
	MDRAM_EFFORT_ORDINARY,
	/* Go below the machine's floor. An accepted write that still fails is lost. */
	MDRAM_EFFORT_BELOW_FLOOR,
	/* The same, and go past the device's limit and max_memory too. */
	MDRAM_EFFORT_PAST_BOUNDS,
	/* The same, where a lost write can safely leave the old bytes. */
	MDRAM_EFFORT_OLD_OR_NEW,
	/* Go past all bounds, however far below the floor the machine is. */
	MDRAM_EFFORT_UTMOST,
};

/**
 * struct mdram_medium - the contents of a device
 * @flags: enum mdram_medium_flag
 * @size: bytes. It changes only during a pause.
 * @type: which of the next two holds the data; a null device has neither
 * @swap: for MDRAM_TYPE_SWAP
 * @store: for MDRAM_TYPE_RAM. Otherwise it is zeroed, which reads as empty and not reserved.
 * @gate: held for writing throughout a pause
 * @lost: bytes of accepted writes that the contents lack. It goes wherever they are copied.
 */
struct mdram_medium {
	unsigned long flags;
	u64 size;
	enum mdram_type type;
	struct file *swap;
	struct mdram_store store;
	struct rw_semaphore gate;
	atomic64_t lost;
};

int mdram_medium_init(struct mdram_medium *medium, enum mdram_type type,
		      const struct mdram_policy *policy);
void mdram_medium_destroy(struct mdram_medium *medium);

int mdram_medium_try(struct mdram_medium *medium, struct bio *bio);
int mdram_medium_run(struct mdram_medium *medium, struct bio *bio, enum mdram_effort effort,
		     spinlock_t *global_lock, struct mdram_waits *waits);
u64 mdram_medium_needed_bytes(struct mdram_medium *medium, u64 pos, u64 end);
bool mdram_medium_is_at_limit(const struct mdram_medium *medium, const struct bio *bio);
const char *mdram_medium_shortage(const struct mdram_medium *medium, const struct bio *bio);
void mdram_medium_prefetch(struct mdram_medium *medium, struct bio *bio);
bool mdram_medium_has_filesystem(const struct mdram_medium *medium);

struct mdram_policy mdram_medium_policy(const struct mdram_medium *medium);
u64 mdram_medium_used_bytes(const struct mdram_medium *medium);
u64 mdram_medium_seek(struct mdram_medium *medium, u64 pos, int whence);

static inline bool mdram_medium_test(const struct mdram_medium *medium, enum mdram_medium_flag flag)
{
	return test_bit(flag, &medium->flags);
}

static inline bool mdram_medium_test_any(const struct mdram_medium *medium, unsigned long set)
{
	return READ_ONCE(medium->flags) & set;
}

/* Whether it is a ram device that runs at full speed. */
static inline bool mdram_medium_is_plain(const struct mdram_medium *medium)
{
	return !READ_ONCE(medium->flags);
}

static __always_inline enum mdram_purpose mdram_medium_purpose(const struct bio *bio)
{
	if (bio->bi_opf & REQ_SWAP)
		return MDRAM_FOR_SWAP;
	return bio->bi_opf & REQ_META ? MDRAM_FOR_METADATA : MDRAM_FOR_DATA;
}

static __always_inline struct mdram_cursor mdram_medium_cursor(const struct bio *bio)
{
	return (struct mdram_cursor){ bio->bi_io_vec + bio->bi_iter.bi_idx,
				      bio->bi_iter.bi_offset };
}

/*
 * The fast path for a small read or write, inside an RCU read-side section. Returns false if the
 * bio needs mdram_medium_try().
 */
static __always_inline bool mdram_medium_try_fast(struct mdram_medium *medium,
						  const struct bio *bio, bool write)
{
	u64 pos = bio->bi_iter.bi_sector << SECTOR_SHIFT;
	size_t len = bio->bi_iter.bi_size;

	/* Pairs with resume() in change.c. */
	if (unlikely(smp_load_acquire(&medium->flags) || pos + len > medium->size))
		return false;
	return mdram_store_try_fast(&medium->store, write, mdram_medium_purpose(bio), pos, len,
				    mdram_medium_cursor(bio));
}

#endif
