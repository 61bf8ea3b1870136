// SPDX-License-Identifier: GPL-2.0
/*
 * A step has three parts. Each does nothing while memory is plentiful.
 *
 *   1. If overwrites could take more memory than is left, make the filesystem synchronous.
 *   2. If deleted files hold memory that is needed, get it back.
 *   3. Offer only as much free space as there is memory for.
 *
 * Writers go on meanwhile, so every figure is a little out of date. The driver keeps what they
 * slip past a step. A call that fails is tried again at the next one.
 */
#include "ctl/steward/regulator.h"

#include <sys/param.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/units.h"

/* Less than this is noise in the kernel's counters. */
#define LITTLE ((int64_t)MIB)
#define LEAST_CHANGE ((int64_t)(128 * KIB))

/* About what a writer can add before a step has taken effect. */
#define MAX_MARGIN ((int64_t)(32 * MIB))

/* A sync of a filesystem writes its dirty pages about so many times over, if writers go on. */
#define REMOUNT_FLUSHES 4

/* So much fits into the floor of a machine of 256 MiB. */
#define HARMLESS ((int64_t)(8 * MIB))

/* By default the kernel lets one part in so many of the available memory be dirty. */
#define AVAILABLE_PER_DIRTY 5

/* The next step comes before writers or other programs, at this speed, could take all the room. */
#define BYTES_PER_NS 8
#define MS ((int64_t)NS_PER_MS)
#define SECOND ((int64_t)NS_PER_S)
#define BUSY_PAUSE (4 * MS)
#define IDLE_PAUSE (20 * MS)
#define MAX_PAUSE (250 * MS)
/* On a slow machine the writers are slow too, and looking must not take their time. */
#define PAUSE_PER_COST 20

/* Filesystems discard in the background, after the commit. */
#define DISCARD_TRIES 20
#define DISCARD_PAUSE_US 5000

static int64_t now_ns(void)
{
	return (int64_t)clock_ns();
}

/* True at most once a second for each @last. */
static bool is_due(int64_t *last)
{
	if (*last && now_ns() - *last < SECOND)
		return false;
	*last = now_ns();
	return true;
}

static void read_gauges(struct regulator *r)
{
	r->now.size = gauges_read(&r->gauges, GAUGE_SIZE);
	r->now.room = gauges_read(&r->gauges, GAUGE_ROOM);
	r->now.dirty = gauges_read(&r->gauges, GAUGE_DIRTY);
	r->now.used = gauges_read(&r->gauges, GAUGE_USED);
}

static int look(struct regulator *r)
{
	if (r->fs->kind->measure(r->fs, &r->now.space))
		return -1;
	read_gauges(r);
	r->now.room -= r->now.space.dirty;
	r->now.dirty += r->now.space.dirty;
	return 0;
}

static int64_t margin(const struct regulator *r)
{
	return MIN(MAX_MARGIN, (MAX(r->now.room, 0) + r->now.used + r->now.dirty) / 4);
}

/* The memory that the disk holds, less what its files and its journal would take in full. */
static int64_t surplus(const struct regulator *r)
{
	const struct fs_mounted *fs = r->fs;
	int64_t taken = fs->total - fs->own_reserve - r->now.space.free;

	return r->now.used - (taken + fs->journal - r->phantom);
}

/* Space that is given out and has no memory yet, not even in the page cache, as by fallocate(). */
static int64_t promised(const struct regulator *r)
{
	return r->compresses || !r->fs->kind->offer ? 0 : MAX(-surplus(r) - r->now.dirty, 0);
}

static int64_t allowance(const struct regulator *r)
{
	return r->now.room - promised(r);
}

/* The device may have been mounted again, and have another steward. */
static void set_stage(struct regulator *r, enum mdram_stage stage)
{
	if (fs_is_mounted(r->fs) && !gauges_set_stage(&r->gauges, stage))
		r->stage = stage;
}

/* Whether a full disk has taken memory that no space stood for, as a file of zeros in an image does. */
static bool has_outgrown_its_space(const struct regulator *r)
{
	return r->is_full && r->now.used > r->given_out + 4 * LITTLE;
}

/* The answer takes a walk through the driver's table. It is urgent only where writers are stopped. */
static bool shares(struct regulator *r)
{
	int64_t start = now_ns();

	if (start >= r->next_walk) {
		r->shares = gauges_read(&r->gauges, GAUGE_SHARED);
		r->next_walk = start + SECOND;
		if (r->is_synchronous && !r->shares)
			r->next_walk =
				MIN(r->next_walk, start + PAUSE_PER_COST * (now_ns() - start));
	}
	return r->shares;
}

/* Whether writes can take more than @slack beyond the memory that is left, and no free space. */
static bool can_overdraw(struct regulator *r, int64_t slack)
{
	if (!r->fs->kind->offer)
		return r->now.room < r->now.size - r->now.used - r->now.dirty;
	return r->compresses || promised(r) > MAX(r->now.room, 0) + slack ||
	       (r->now.room < 0 && has_outgrown_its_space(r)) || shares(r);
}

/* Dirty pages that keep coming may be mere overwrites, which only their write-back will show. */
static bool is_exposed(struct regulator *r)
{
	return can_overdraw(r, LITTLE) ||
	       (r->now.room < 0 && r->is_full && r->now.dirty > r->dirty_when_full + 4 * LITTLE);
}

/*
 * What was accepted until now is still dirty, and must not be refused. If the remount fails, nothing
 * stops the writers, so the driver must not give them whatever they take.
 */
static void become_synchronous(struct regulator *r)
{
	int was;

	if (r->is_synchronous)
		set_stage(r, MDRAM_STAGE_SYNCING);
	was = fs_set_synchronous(r->fs, true);
	r->is_synchronous = was >= 0;
	r->made_synchronous |= !was;
	r->synchronous_at = r->next_walk = now_ns();
	set_stage(r, r->is_synchronous ? MDRAM_STAGE_SYNCING : MDRAM_STAGE_WARNING);
}

/* The room that writers can take during a remount. Each flush lets them dirty as much again. */
static int64_t lead(const struct regulator *r)
{
	if (r->fs->kind->flushes_to_remount)
		return REMOUNT_FLUSHES * (r->now.dirty + 2 * MAX_MARGIN);
	return r->now.dirty + margin(r);
}

/* Where a remount is slow, it is not repeated for the same writer again and again. */
static bool has_recovered(const struct regulator *r)
{
	int64_t least = r->fs->kind->flushes_to_remount ? r->room_when_synchronous : 0;

	return r->now.room > MAX(lead(r), least) + margin(r);
}

/* The user's own remount may have undone the steward's. */
static bool was_remounted(struct regulator *r)
{
	return r->now.room < 0 && r->now.dirty && is_due(&r->options_at) &&
	       !fs_is_synchronous(r->fs);
}

static void choose_mode(struct regulator *r)
{
	int64_t room = r->now.room;

	if (r->stage == MDRAM_STAGE_PRESENT) {
		r->room_when_synchronous = room;
		if (room < lead(r) && is_exposed(r))
			become_synchronous(r);
	} else if (now_ns() - r->synchronous_at > SECOND && allowance(r) > 2 * LITTLE &&
		   (has_recovered(r) || !is_exposed(r))) {
		set_stage(r, MDRAM_STAGE_PRESENT);
		r->is_synchronous = false;
		if (r->made_synchronous && fs_set_synchronous(r->fs, false) >= 0)
			r->made_synchronous = false;
	} else if (!r->is_synchronous || was_remounted(r)) {
		become_synchronous(r);
	}
}

static int offer_exactly(struct regulator *r, int64_t bytes)
{
	if (!r->fs->kind->offer || r->fs->kind->offer(r->fs, &r->now.space, bytes))
		return -1;
	r->now.space.offered = MIN(MAX(bytes, 0), r->now.space.free);
	r->holds_back = bytes != FS_OFFER_ALL;
	return 0;
}

static void offer(struct regulator *r, int64_t bytes)
{
	const struct fs_space *space = &r->now.space;

	if (r->is_synchronous && r->stage > MDRAM_STAGE_SYNCING) {
		if (bytes < 2 * LITTLE) {
			if (space->offered >= LEAST_CHANGE)
				offer_exactly(r, FS_OFFER_NEVER);
			return;
		}
		set_stage(r, MDRAM_STAGE_SYNCING);
	}
	bytes = MAX(bytes, 0);
	if (bytes >= space->free) {
		if (r->holds_back)
			offer_exactly(r, FS_OFFER_ALL);
	} else if (space->offered > bytes + MAX(bytes / 64, LEAST_CHANGE) ||
		   space->offered < bytes - MAX(bytes / 16, LEAST_CHANGE)) {
		offer_exactly(r, bytes);
	}
}

/*
 * Returns false if the memory of deleted files has not come back by itself. There is no time to wait
 * while a writer takes memory that no space stands for.
 */
static bool await_discards(struct regulator *r)
{
	int64_t least_used = INT64_MAX, least_surplus = INT64_MAX;

	for (int tries = 0; !look(r) && surplus(r) - r->overhead >= LITTLE; tries++) {
		least_used = MIN(least_used, r->now.used);
		least_surplus = MIN(least_surplus, surplus(r));
		if (r->needs_trims || tries == DISCARD_TRIES ||
		    (r->now.used > least_used + LITTLE && surplus(r) > least_surplus + LITTLE))
			return false;
		usleep(DISCARD_PAUSE_US);
	}
	return true;
}

/* What even a trim after a wait leaves, of the surplus from before the sync, will stay. */
static void trim(struct regulator *r, int64_t surplus_before)
{
	bool has_waited = !r->needs_trims;
	int64_t used = r->now.used;

	fs_trim(r->fs);
	if (look(r))
		return;
	r->needs_trims = r->now.used <= used - LITTLE;
	if (has_waited && !r->needs_trims)
		r->overhead = MAX(MIN(surplus(r), surplus_before), 0);
}

/*
 * Memory that deleted files hold is as good as free, and so is that of dirty pages which only
 * overwrite. A program that deletes a file and writes the next must not be refused in between.
 */
static void reclaim(struct regulator *r)
{
	int64_t before = surplus(r);
	/* Synchronous writers write their own pages, and hear of an error only if they do. */
	int64_t excess = before + (r->stage == MDRAM_STAGE_PRESENT ? r->now.dirty : 0);

	r->overhead = MIN(r->overhead, MAX(excess, 0));
	excess -= r->overhead;
	if (excess < LITTLE || allowance(r) >= MIN(r->now.space.free, 4 * excess + margin(r)))
		return;
	offer(r, allowance(r) + excess);
	if (!fs_sync(r->fs) && !await_discards(r))
		trim(r, before);
}

/*
 * Space that no program has asked for must not end what the disk is owed. A file that is being
 * written just then keeps its own, so this is tried again.
 */
static void drop_guesses(struct regulator *r)
{
	if (!r->fs->kind->drop_guesses || !r->is_synchronous ||
	    promised(r) <= MAX(r->now.room, 0) + HARMLESS)
		return;
	if (r->stage == MDRAM_STAGE_SYNCING)
		fs_sync(r->fs);
	else if (!is_due(&r->dropped_at))
		return;
	if (!r->fs->kind->drop_guesses(r->fs))
		look(r);
}

/* Where the free space is not known, any change may be a deletion, whose memory a commit frees. */
static void commit(struct regulator *r)
{
	if (r->now.room < margin(r) && r->now.space.activity != r->activity && !fs_sync(r->fs) &&
	    !look(r))
		r->activity = r->now.space.activity;
}

/*
 * A page is freed only once the whole write that carries it has ended, and XFS sends a file as one.
 * So that write needs its size in free memory, and races any program that is taking the memory. The
 * kernel is slow to notice such a program. To enforce its limit at once lets the program take three
 * bytes for each one written. Returns how much memory can be taken before that is due.
 */
static int64_t flush_while_it_fits(struct regulator *r)
{
	/* The dirty pages are part of the available memory, but not of the room. */
	int64_t slack = r->now.room - (AVAILABLE_PER_DIRTY - 1) * r->now.dirty;
	uint64_t available;

	if (r->now.dirty <= HARMLESS)
		return INT64_MAX;
	/* The room may be small only because of a limit. */
	if (slack >= 0 || file_read_field(&available, "MemAvailable", "/proc/meminfo"))
		return slack;
	slack = (int64_t)available - AVAILABLE_PER_DIRTY * r->now.dirty;
	if (slack < 0)
		fs_sync(r->fs);
	return slack;
}

static void note_fullness(struct regulator *r)
{
	int64_t given_out = r->now.used + r->now.dirty + promised(r) + r->unwritten_journal;
	bool is_full = allowance(r) < LITTLE;

	if (is_full && !r->is_full)
		r->dirty_when_full = r->now.dirty;
	r->given_out = r->is_full ? MIN(r->given_out, given_out) : given_out;
	r->is_full = is_full;
}

/* Most stewards never come to this, and are spared its cost. */
static int prepare_refusals(struct regulator *r, bool is_strict)
{
	int root;

	if (!r->consent.fs) {
		r->consent = (struct consent){ .fs = r->fs, .gauges = &r->gauges };
		if (consent_start(&r->consent)) {
			r->consent.fs = NULL;
			return -1;
		}
	}
	if (!is_strict)
		r->consent.is_strict = false;
	root = fs_open_root(r->fs);
	if (root < 0)
		return -1;
	return file_close_after(root, gauges_note_filesystem(&r->gauges, root, is_strict));
}

/* The driver spares a file in which a call has left something, until a scan has come after that. */
static bool needs_scan(const struct regulator *r)
{
	if (r->stage < MDRAM_STAGE_WARNING)
		return true;
	if (now_ns() < r->next_scan)
		return false;
	return r->stage == MDRAM_STAGE_WARNING ||
	       (uint64_t)gauges_read(&r->gauges, GAUGE_LEFTOVERS) != r->settled ||
	       fs_hides_first_writes(r->fs) != r->consent.is_strict;
}

/*
 * Lets the driver fail writes, once that can neither lose accepted data nor uncover old data. A
 * store to a hole of a mapped file is accepted for as long as there is free space, so that goes first.
 */
static void allow_refusals(struct regulator *r)
{
	const struct fs_kind *kind = r->fs->kind;
	uint64_t leftovers;
	bool is_strict, is_safe;

	if (!needs_scan(r))
		return;
	if (kind->offer && (!r->is_full || offer_exactly(r, FS_OFFER_NEVER)))
		return;
	is_strict = fs_hides_first_writes(r->fs);
	/* First, so that each call leaves its dirty pages either to the sync or to the driver. */
	is_safe = !prepare_refusals(r, is_strict);
	leftovers = gauges_read(&r->gauges, GAUGE_LEFTOVERS);
	if (fs_sync(r->fs))
		return;
	is_safe &= fs_can_fail_safely(r->fs, FS_ANY_INODE);
	/* A first write that the scan could not see may still be on its way. */
	if (is_safe && is_strict && fs_sync(r->fs))
		return;
	set_stage(r, is_safe ? MDRAM_STAGE_REFUSING : MDRAM_STAGE_WARNING);
	gauges_settle(&r->gauges, leftovers);
	r->settled = leftovers;
	r->consent.is_strict = is_strict && is_safe;
	r->next_scan = now_ns() + MAX_PAUSE;
}

/*
 * A disk that is no longer owed memory can lose a store to a mapping, and can lose it because of
 * another disk's writers. So it stays owed while the lack of free space is enough to stop its own.
 */
static void choose_stage(struct regulator *r)
{
	if (!r->is_synchronous)
		return;
	if (can_overdraw(r, HARMLESS))
		allow_refusals(r);
	else if (r->stage > MDRAM_STAGE_SYNCING)
		set_stage(r, MDRAM_STAGE_SYNCING);
}

static void follow_growth(struct regulator *r)
{
	int64_t before = r->fs->total;

	if (r->now.size == r->size || (r->now.space.free <= before && !is_due(&r->total_at)) ||
	    fs_update_total(r->fs))
		return;
	/* Growing takes a while, and leaves some of the device to the filesystem's own tables. */
	if (r->fs->total > r->now.size / 4 * 3 && r->fs->total == before)
		r->size = r->now.size;
	r->phantom = (int64_t)((double)r->phantom * (double)r->fs->total / (double)before);
}

static bool is_plentiful(const struct regulator *r)
{
	return r->stage == MDRAM_STAGE_PRESENT && !r->holds_back &&
	       r->now.room >= r->now.size - r->now.used + r->now.dirty + MAX_MARGIN;
}

static int64_t pause_after(struct regulator *r, const struct reading *before, int64_t slack)
{
	int64_t least;

	if (r->now.used != before->used || r->now.dirty != before->dirty)
		r->changed_at = now_ns();
	least = now_ns() - r->changed_at < SECOND ? BUSY_PAUSE : IDLE_PAUSE;
	least = MAX(least, PAUSE_PER_COST * r->least_cost);
	return MIN(MAX(MIN(r->now.room, slack) / BYTES_PER_NS, least), MAX_PAUSE);
}

static void regulate(struct regulator *r)
{
	if (look(r)) {
		/* Nothing stops the writers, so the driver must not give them whatever they take. */
		set_stage(r, MAX(r->stage, MDRAM_STAGE_WARNING));
		return;
	}
	if (r->fs->kind->offer)
		follow_growth(r);
	choose_mode(r);
	if (r->fs->kind->offer) {
		reclaim(r);
		drop_guesses(r);
		offer(r, allowance(r));
	} else {
		commit(r);
	}
	note_fullness(r);
	choose_stage(r);
}

int64_t regulator_step(struct regulator *r)
{
	struct reading before = r->now;
	int64_t cost;

	if (is_due(&r->reported_at)) {
		set_stage(r, r->stage);
		gauges_note_journal(&r->gauges, r->fs->journal_start, r->fs->journal);
		r->unwritten_journal = gauges_read(&r->gauges, GAUGE_JOURNAL);
	}
	cost = now_ns();
	read_gauges(r);
	cost = now_ns() - cost;
	r->least_cost = r->least_cost ? MIN(r->least_cost, cost) : cost;
	if (!is_plentiful(r))
		regulate(r);
	return pause_after(r, &before, flush_while_it_fits(r));
}

/* An earlier steward may have been killed, and have left the filesystem in any state. */
static void take_over(struct regulator *r, enum mdram_stage left)
{
	offer_exactly(r, r->now.space.offered);
	r->made_synchronous = left >= MDRAM_STAGE_SYNCING;
	if (r->made_synchronous)
		become_synchronous(r);
}

int regulator_begin(struct regulator *r)
{
	struct fs_mounted *fs = r->fs;
	enum mdram_stage left;

	if (gauges_open(&r->gauges, &fs->device) || (fs->kind->inspect && fs->kind->inspect(fs)))
		return -1;
	left = gauges_stage(&r->gauges);
	r->stage = MDRAM_STAGE_PRESENT;
	if (gauges_set_stage(&r->gauges, r->stage) || look(r))
		return -1;
	if (left) {
		take_over(r, left);
		if (look(r))
			return -1;
	}
	r->size = r->now.size;
	r->compresses = gauges_read(&r->gauges, GAUGE_COMPRESS);
	r->phantom = MAX(-surplus(r) - r->now.dirty, 0);
	regulator_step(r);
	return 0;
}
