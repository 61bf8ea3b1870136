/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a device's bios act on: the store of its type, its size, and a gate that stops all I/O for
 * a moment.
 *
 * I/O that does not sleep passes the gate inside an RCU read-side section, and so writes to
 * nothing that is shared. I/O that sleeps holds @gate for reading. A pause shuts out both.
 */
#ifndef MDRAM_QUEUE_MEDIUM_H
#define MDRAM_QUEUE_MEDIUM_H

#include <linux/bio.h>
#include <linux/rwsem.h>
#include <linux/sizes.h>

#include "store/store.h"
#include "uapi/mdram.h"

/* The most to copy or zero with no chance to reschedule: about half a millisecond. */
#define MDRAM_ATOMIC_BYTES SZ_4M

/* Bit numbers. With none set, a bio goes straight to the store. */
enum mdram_detour {
	MDRAM_DETOUR_PAUSED,
	MDRAM_DETOUR_READONLY,
	MDRAM_DETOUR_NOT_RAM,
};

/**
 * struct mdram_medium - the contents of a device
 * @detours: enum mdram_detour
 * @size: bytes. It changes only during a pause.
 * @type: which of the next two holds the data; a null device has neither
 * @swap: for MDRAM_TYPE_SWAP
 * @store: for MDRAM_TYPE_RAM
 * @gate: held for writing throughout a pause
 */
struct mdram_medium {
	unsigned long detours;
	u64 size;
	enum mdram_type type;
	struct file *swap;
	struct mdram_store store;
	struct rw_semaphore gate;
};

int mdram_medium_init(struct mdram_medium *medium, enum mdram_type type,
		      const struct mdram_policy *policy);
void mdram_medium_destroy(struct mdram_medium *medium);

int mdram_medium_try(struct mdram_medium *medium, struct bio *bio);
int mdram_medium_run(struct mdram_medium *medium, struct bio *bio, spinlock_t *serial);
void mdram_medium_prefetch(struct mdram_medium *medium, struct bio *bio);

int mdram_medium_resize(struct mdram_medium *medium, u64 size);
int mdram_medium_copy(struct mdram_medium *to, struct mdram_medium *from);
void mdram_medium_set_readonly(struct mdram_medium *medium, bool readonly);
u64 mdram_medium_used_bytes(struct mdram_medium *medium);
u64 mdram_medium_shared_bytes(struct mdram_medium *medium);

static inline bool mdram_medium_is_readonly(const struct mdram_medium *medium)
{
	return test_bit(MDRAM_DETOUR_READONLY, &medium->detours);
}

#endif
