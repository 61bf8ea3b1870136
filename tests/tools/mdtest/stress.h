/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything at once, on a few devices. Each device has three areas:
 *
 *   exact   a thread claims sectors before it touches them, so their contents are known
 *   shared  threads race on the same sectors, which need only be whole and in their place
 *   tail    as shared, while resizes move its end
 */
#ifndef MDTEST_STRESS_H
#define MDTEST_STRESS_H

#include <pthread.h>
#include <stdatomic.h>

#include "sector.h"
#include "transfer.h"

#define SLOTS 4
#define EXACT_SIZE (512 * KIB)
#define EXACT_SECTORS (EXACT_SIZE / SECTOR)
#define TAIL_START (EXACT_SIZE + 2 * CHUNK)
#define TAIL_SIZE MIB

/* A record has a stamp in its upper half, and a count of its changes in its lower. */
#define RECORD_CLAIMED UINT64_MAX
#define RECORD_STAMP(record) ((record) >> 32)
#define RECORD_NEXT(record, stamp) ((stamp) << 32 | (uint32_t)((record) + 1))
/* After a write that failed, part of which may have happened. */
#define STAMP_UNKNOWN UINT64_C(0xfffffffe)

enum tally {
	TALLY_READS,
	TALLY_WRITES,
	TALLY_DISCARDS,
	TALLY_POLLED,
	TALLY_SECTORS,
	TALLY_REFUSED,
	TALLY_RESIZES,
	TALLY_CLONES,
	TALLY_ROLLBACKS,
	TALLY_SETTINGS,
	TALLY_CREATES,
	TALLY_DESTROYS,
	TALLY_HOTPLUGS,
	TALLY_COUNT,
};

struct slot {
	pthread_mutex_t admin; /* held through each administrative step; taken first */
	pthread_rwlock_t replacing; /* read for I/O, written while @fd or @family changes */
	struct control_device device;
	int fd;
	uint64_t family;
	bool is_ram, reserved;
	atomic_uint restriction; /* odd while a limit or read-only lets writes fail */
	_Atomic uint64_t records[EXACT_SECTORS];
};

struct stress {
	struct slot slots[SLOTS];
	atomic_bool over;
	_Atomic uint64_t serial; /* for stamps and families */
	_Atomic uint64_t tallies[TALLY_COUNT];
};

struct worker {
	struct stress *stress;
	void (*step)(struct worker *worker);
	uint64_t random;
	struct rings rings;
	char *buffer; /* of EXACT_SIZE */
};

static inline uint64_t worker_pick(struct worker *worker, uint64_t bound)
{
	return random_below(&worker->random, bound);
}

void stress_io_step(struct worker *worker);
void stress_admin_step(struct worker *worker);

/* For a slot that no other thread can use. */
void stress_create(struct worker *worker, struct slot *slot);
void stress_destroy(struct worker *worker, struct slot *slot);

/* Reads the whole exact area of such a slot, checks it against the records, and completes them. */
void stress_audit(struct worker *worker, struct slot *slot);

#endif
