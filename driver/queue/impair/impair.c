// SPDX-License-Identifier: GPL-2.0

#include <linux/sched/mm.h>

#include "medium/change.h"
#include "queue/impair/impair.h"

/* Covers the list of the devices that have a write cache. */
static DEFINE_MUTEX(caches_lock);
static LIST_HEAD(caches);

/* @impair is zeroed. It needs only mdram_impair_clear() at the end. */
void mdram_impair_init(struct mdram_impair *impair, struct mdram_medium *medium)
{
	mutex_init(&impair->lock);
	INIT_LIST_HEAD(&impair->link);
	mdram_cache_init(&impair->cache);
	mdram_faults_init(&impair->faults, medium);
	impair->medium = medium;
}

/* Frees the cache and the faults. A recording is its owner's to stop. */
void mdram_impair_clear(struct mdram_impair *impair)
{
	mdram_impair_set_cache(impair, false);
	mdram_faults_clear(&impair->faults);
}

static bool has_cache(const struct mdram_impair *impair)
{
	return mdram_medium_test(impair->medium, MDRAM_MEDIUM_CACHED);
}

/* This and end_write() stand on each side of a write. Returns the mark for the recording. */
static u64 begin_write(struct mdram_impair *impair, struct mdram_write *write)
{
	mutex_lock(&impair->lock);
	if (has_cache(impair))
		mdram_cache_add(&impair->cache, impair->medium, write);
	else
		write->durable = true;
	return impair->recording ? mdram_recording_mark(impair->recording) : 0;
}

static void end_write(struct mdram_impair *impair, const struct mdram_write *write, u64 mark,
		      int err)
{
	/* Its range may be part old and part new, which a cut would take for the write's data. */
	if (err)
		mdram_cache_flush(&impair->cache);
	if (impair->recording)
		mdram_recording_add(impair->recording, impair->medium, write, mark);
	mutex_unlock(&impair->lock);
}

static int run_write(struct mdram_impair *impair, struct bio *bio, enum mdram_effort effort,
		     spinlock_t *global_lock, struct mdram_waits *waits)
{
	struct mdram_write write = mdram_write_of(bio, impair->medium);
	u64 mark = begin_write(impair, &write);
	int err = mdram_medium_run(impair->medium, bio, MDRAM_EFFORT_ORDINARY, global_lock, waits);

	/* No write fails for memory that its own cache holds, or goes past a bound for it. */
	if (err == -ENOSPC && (impair->cache.weight || effort)) {
		mdram_cache_flush(&impair->cache);
		err = mdram_medium_run(impair->medium, bio, effort, global_lock, waits);
	}
	end_write(impair, &write, mark, err);
	return err;
}

/* As mdram_medium_run(). A flush that the bio asks for is done already. */
int mdram_impair_run(struct mdram_impair *impair, struct bio *bio, enum mdram_effort effort,
		     spinlock_t *global_lock, struct mdram_waits *waits)
{
	struct mdram_medium *medium = impair->medium;
	bool reads = bio_op(bio) == REQ_OP_READ;
	int err;

	if (!bio->bi_iter.bi_size || !mdram_impair_concerns(medium, bio))
		return mdram_medium_run(medium, bio, effort, global_lock, waits);

	if (mdram_faults_fail(&impair->faults, reads ? MDRAM_FAULT_READ : MDRAM_FAULT_WRITE, bio))
		return -EIO;
	if (!reads && mdram_medium_test_any(medium, MDRAM_MEDIUM_NOTED))
		err = run_write(impair, bio, effort, global_lock, waits);
	else
		err = mdram_medium_run(medium, bio, effort, global_lock, waits);
	return err ?: mdram_faults_conclude(&impair->faults, bio);
}

static void flush(struct mdram_impair *impair)
{
	mutex_lock(&impair->lock);
	if (impair->recording)
		mdram_recording_add_flush(impair->recording);
	mdram_cache_flush(&impair->cache);
	WRITE_ONCE(impair->flushes, impair->flushes + 1);
	mutex_unlock(&impair->lock);
}

/* A flush that fails makes nothing durable. */
int mdram_impair_flush(struct mdram_impair *impair)
{
	if (mdram_faults_fail(&impair->faults, MDRAM_FAULT_FLUSH, NULL))
		return -EIO;
	flush(impair);
	return 0;
}

/* For MDRAM_TYPE_RAM. The block layer must be sending flushes for as long as the cache is on. */
void mdram_impair_set_cache(struct mdram_impair *impair, bool on)
{
	mutex_lock(&caches_lock);
	list_del_init(&impair->link);
	if (on)
		list_add(&impair->link, &caches);
	mutex_unlock(&caches_lock);

	mutex_lock(&impair->lock);
	if (!on)
		mdram_cache_flush(&impair->cache);
	assign_bit(MDRAM_MEDIUM_CACHED, &impair->medium->flags, on);
	mutex_unlock(&impair->lock);
}

/* Makes all writes durable, for when the medium has changed in a way that the cache did not see. */
void mdram_impair_drain_cache(struct mdram_impair *impair)
{
	mutex_lock(&impair->lock);
	mdram_cache_flush(&impair->cache);
	mutex_unlock(&impair->lock);
}

/*
 * For whoever has found no memory: drains the cache of every device but @spared, which may be NULL.
 * Returns false if that cannot have helped.
 */
bool mdram_impair_drain_all(const struct mdram_impair *spared)
{
	struct mdram_impair *impair;

	if (!mdram_cache_held_bytes())
		return false;
	mutex_lock(&caches_lock);
	list_for_each_entry(impair, &caches, link) {
		if (impair != spared)
			mdram_impair_drain_cache(impair);
	}
	mutex_unlock(&caches_lock);
	return true;
}

/* As mdram_medium_copy() from this device, followed by @cut. Writes wait until both are done. */
int mdram_impair_copy(struct mdram_impair *impair, struct mdram_medium *to,
		      const struct mdram_cut *cut)
{
	unsigned int scope;
	int err;

	if (cut->lose == MDRAM_LOSE_NONE)
		return mdram_medium_copy(to, impair->medium);

	if (mutex_lock_killable(&impair->lock))
		return -EINTR;
	scope = memalloc_noio_save();
	err = mdram_medium_copy(to, impair->medium) ?: mdram_cut_apply(cut, &impair->cache, to);
	memalloc_noio_restore(scope);
	mutex_unlock(&impair->lock);
	return err;
}

static void set_recording(struct mdram_impair *impair, struct mdram_recording *recording)
{
	lockdep_assert_held(&impair->lock);
	impair->recording = recording;
	assign_bit(MDRAM_MEDIUM_RECORDED, &impair->medium->flags, recording);
}

/* For MDRAM_TYPE_RAM. Starts @recording, or returns -EBUSY if another is running. */
int mdram_impair_record(struct mdram_impair *impair, struct mdram_recording *recording)
{
	int err = -EBUSY;

	mutex_lock(&impair->lock);
	if (!impair->recording) {
		set_recording(impair, recording);
		err = 0;
	}
	mutex_unlock(&impair->lock);
	return err;
}

/* Stops a recording of this device if asked to. Gives its @count so far, and returns its error. */
int mdram_impair_poll(struct mdram_impair *impair, struct mdram_recording *recording, bool stop,
		      u64 *count)
{
	int err;

	mutex_lock(&impair->lock);
	if (stop && impair->recording == recording)
		set_recording(impair, NULL);
	*count = recording->count;
	err = recording->error;
	mutex_unlock(&impair->lock);
	return err;
}

/* Repeats a recorded flush, or a range of a write, through the cache. It meets no fault. */
int mdram_impair_replay(struct mdram_impair *impair, struct mdram_note *note, u64 pos, u64 end)
{
	struct mdram_write write = note->write;
	u64 mark;
	int err;

	if (mdram_note_is_flush(note)) {
		flush(impair);
		return 0;
	}
	write.pos = pos;
	write.end = end;
	mark = begin_write(impair, &write);
	err = mdram_saved_range_restore(&note->bytes, impair->medium, pos, end);
	end_write(impair, &write, mark, err);
	return err;
}
