/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carries out I/O as a disk that can fail: with faults, a volatile cache and a recording. Each has
 * a flag in the medium, and I/O that meets none of those never looks at this struct. All calls may
 * sleep, but for mdram_impair_concerns().
 *
 * An I/O meets the files of this folder in the order hold, faults, cache, recording, throttle.
 */
#ifndef MDRAM_QUEUE_IMPAIR_IMPAIR_H
#define MDRAM_QUEUE_IMPAIR_IMPAIR_H

#include "queue/impair/cut.h"
#include "queue/impair/faults.h"
#include "queue/impair/recording.h"

/**
 * struct mdram_impair - the ways in which one device can fail
 * @lock: covers @cache, @recording, MDRAM_MEDIUM_CACHED and MDRAM_MEDIUM_RECORDED. With either
 *        flag, each write holds it from start to end, so that all agree on the order of the writes.
 *        Reclaim may be waiting for one of those, so its holder allocates only with GFP_NOIO.
 * @cache: empty unless the cache is on
 * @recording: the one that is running, or NULL
 * @flushes: how many have succeeded. sysfs reads it with no lock.
 * @faults: have a lock of their own
 * @medium: the device's
 * @link: in the list of the devices that have a cache
 */
struct mdram_impair {
	struct mutex lock; /* cache, recording, the order of writes */
	struct mdram_cache cache;
	struct mdram_recording *recording;
	u64 flushes;
	struct mdram_faults faults;
	struct mdram_medium *medium;
	struct list_head link;
};

void mdram_impair_init(struct mdram_impair *impair, struct mdram_medium *medium);
void mdram_impair_clear(struct mdram_impair *impair);

int mdram_impair_run(struct mdram_impair *impair, struct bio *bio, enum mdram_effort effort,
		     spinlock_t *global_lock, struct mdram_waits *waits);
int mdram_impair_flush(struct mdram_impair *impair);

void mdram_impair_set_cache(struct mdram_impair *impair, bool on);
void mdram_impair_drain_cache(struct mdram_impair *impair);
bool mdram_impair_drain_all(const struct mdram_impair *spared);
int mdram_impair_copy(struct mdram_impair *impair, struct mdram_medium *to,
		      const struct mdram_cut *cut);

int mdram_impair_record(struct mdram_impair *impair, struct mdram_recording *recording);
int mdram_impair_poll(struct mdram_impair *impair, struct mdram_recording *recording, bool stop,
		      u64 *count);
int mdram_impair_replay(struct mdram_impair *impair, struct mdram_note *note, u64 pos, u64 end);

/* Whether a bio needs mdram_impair_run(), and so a worker. */
static inline bool mdram_impair_concerns(const struct mdram_medium *medium, const struct bio *bio)
{
	return mdram_medium_test_any(medium, bio_op(bio) == REQ_OP_READ ? BIT(MDRAM_MEDIUM_FAULTY)
									: MDRAM_MEDIUM_FALLIBLE);
}

#endif
