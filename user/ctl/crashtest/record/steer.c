// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel may commit its journal, or write any dirty page, between any two system calls. In a short
 * test it seldom does. Each schedule makes it do so in one way, after each call that changes the disk:
 *
 *   kernel    does nothing
 *   names     commits the journal, so that names and sizes come before data
 *   order     writes the file back, and commits
 *   later     does the same, but leaves the file that has been dirty for longest
 *   reverse   waits for a sync, and then writes back the newest file first
 *   mixed     waits for a sync, and then writes back the files in some other order
 *   part      writes back all but the last page of a write, and commits
 *
 * Only the filesystem writes to the disk, so it can leave each state that results by itself too.
 */
#include "ctl/crashtest/record/steer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/crashtest/disk.h"
#include "ctl/crashtest/hash.h"
#include "ctl/crashtest/record/files.h"
#include "ctl/fs/table.h"
#include "lib/base/choice.h"

/* A sequence of calls is steered so often for sure, and then ever more seldom. */
#define SURE_TIMES 12

#define EVEN_PLACES UINT64_C(0x5555555555555555)

static void forget(struct steering *steering, size_t index)
{
	memmove(&steering->dirty[index], &steering->dirty[index + 1],
		(--steering->dirty_count - index) * sizeof(*steering->dirty));
}

static size_t find_dirty(const struct steering *steering, size_t file)
{
	size_t index = 0;

	while (index < steering->dirty_count && steering->dirty[index].file != file)
		index++;
	return index;
}

static uint64_t last_page(const struct call *call)
{
	uint64_t page = getpagesize();

	return (call->offset + call->length - 1) / page * page;
}

static void note_write(struct steering *steering, size_t index)
{
	const struct call *call = &steering->history->calls[index];
	size_t place;

	if (call->is_direct || !call->length)
		return;
	if (call->offset < last_page(call)) {
		steering->long_write = index;
		steering->due |= CHOICE(SCHEDULE_PART);
	}
	if (call->is_synchronous)
		return;
	if (find_dirty(steering, call->file) == STEER_MAX_DIRTY)
		forget(steering, STEER_MAX_DIRTY / 2);
	place = find_dirty(steering, call->file);
	if (place == steering->dirty_count)
		steering->dirty[steering->dirty_count++] =
			(struct dirty_file){ call->file, .first = index };
	steering->dirty[place].last = index;
	steering->dirty[place].has_grown |= call->offset + call->length > call->old_size;
}

static void remember(struct steering *steering, uint64_t likeness)
{
	memmove(steering->recent + 1, steering->recent,
		sizeof(steering->recent) - sizeof(likeness));
	steering->recent[0] = likeness;
}

static void note_call(struct steering *steering, size_t index)
{
	const struct history *history = steering->history;
	const struct call *call = &history->calls[index];
	bool is_same_file = index && call[-1].file == call->file;
	size_t old_file = history->files[call->file].first_entry ? call->file : 0;

	remember(steering,
		 hash_text(hash_number(old_file, call->kind * 2 + is_same_file), call->source));
	if (call->kind == CALL_PRINT)
		return;
	if (call->kind == CALL_SYNC || call->kind == CALL_UNLINK) {
		size_t place = find_dirty(steering, call->file);

		if (!call->file)
			steering->dirty_count = 0;
		else if (place < steering->dirty_count)
			forget(steering, place);
		if (call->kind == CALL_SYNC)
			return;
	}
	if (call_writes(call))
		note_write(steering, index);
	else
		steering->due |= CHOICE(SCHEDULE_NAMES);
	steering->due |= CHOICE(SCHEDULE_ORDER) | CHOICE(SCHEDULE_LATER);
}

static void catch_up(struct steering *steering)
{
	struct history *history = steering->history;

	while (steering->seen < history->call_count) {
		note_call(steering, steering->seen++);
		if (steering->dirty_count > 1)
			history->useful |= CHOICE(SCHEDULE_LATER) | CHOICE(SCHEDULE_REVERSE);
		if (steering->dirty_count > 2)
			history->useful |= CHOICE(SCHEDULE_MIXED);
	}
	history->useful |= steering->due & ~CHOICE(SCHEDULE_LATER);
}

void steer_note_unknown(struct steering *steering, uint64_t likeness)
{
	remember(steering, likeness);
	steering->due |= CHOICE(SCHEDULE_NAMES);
}

/* Half of the budget is kept for sequences of calls that have not come before. */
static bool takes_chance(struct steering *steering)
{
	struct history *history = steering->history;
	size_t times = ++*map_at(&steering->habits,
				 hash_bytes(0, steering->recent, sizeof(steering->recent)));

	if (hash_number(steering->seed, history->chances++) % times >= SURE_TIMES ||
	    steering->spent >= (times == 1 ? steering->budget : steering->budget / 2))
		return false;
	history->steered++;
	steering->spent++;
	return true;
}

/* A failure is the program's to find, if it has given the disk a fault. */
static void commit(const struct steering *steering)
{
	int (*commit_dir)(int) = fs_kind_of(steering->fs)->commit ?: fsync;
	int dir = open(DISK_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0)
		return;
	commit_dir(dir);
	close(dir);
}

static void write_back(struct steering *steering, size_t index, bool flushes)
{
	int fd = files_open(steering->history, steering->dirty[index].file);

	steering->spent++;
	forget(steering, index);
	if (fd < 0)
		return;
	if (flushes)
		fdatasync(fd);
	else
		sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT);
	close(fd);
}

static void write_back_part(struct steering *steering)
{
	const struct call *call = &steering->history->calls[steering->long_write];
	int fd = files_open(steering->history, call->file);

	if (fd < 0)
		return;
	sync_file_range(fd, 0, (off_t)last_page(call), SYNC_FILE_RANGE_WRITE_AND_WAIT);
	/* ext4 writes the rest when a file that was emptied is closed. */
	commit(steering);
	close(fd);
}

void steer(struct steering *steering)
{
	enum schedule schedule = steering->history->schedule;
	size_t left = schedule == SCHEDULE_LATER;
	bool is_due;

	catch_up(steering);
	is_due = steering->due & CHOICE(schedule);
	steering->due = 0;
	if (!is_due || !takes_chance(steering))
		return;
	if (schedule == SCHEDULE_PART) {
		write_back_part(steering);
		return;
	}
	while (schedule != SCHEDULE_NAMES && steering->dirty_count > left)
		write_back(steering, left, true);
	commit(steering);
}

static bool is_alive(pid_t tid)
{
	return tid && !kill(tid, 0);
}

/* The file that was written last, of those that @synced may have to come before; or the count. */
static size_t find_overtaker(const struct steering *steering, struct dirty_file synced)
{
	const struct call *calls = steering->history->calls;
	size_t newest = steering->dirty_count, after = synced.first;
	pid_t writer = calls[synced.last].tid;

	for (size_t i = 0; i < steering->dirty_count; i++) {
		size_t last = steering->dirty[i].last;

		if (last > after && (calls[last].tid == writer || !is_alive(calls[last].tid) ||
				     !is_alive(writer))) {
			newest = i;
			after = last;
		}
	}
	return newest;
}

/* An older file stays dirty, for later ones to overtake. So does one that another thread is at. */
static void write_back_in_reverse(struct steering *steering, struct dirty_file synced)
{
	size_t next;

	while (steering->dirty_count > 1 &&
	       (next = find_overtaker(steering, synced)) < steering->dirty_count) {
		write_back(steering, next, true);
		commit(steering);
	}
}

/*
 * The first two times, every other file goes first, which gives the sets that the other schedules
 * lack. Later times go by lot. A file that has only been overwritten needs no commit to show, so those
 * come last with no flush between them, and the cut can keep any of them.
 */
static void write_back_mixed(struct steering *steering)
{
	bool overwrites_in_place = !fs_kind_of(steering->fs)->copies_on_write;
	size_t mix = steering->mixes++;
	uint64_t early = mix < 2 ? EVEN_PLACES << mix : hash_number(steering->seed, mix);

	for (int round = 0; round < 2; round++, early = UINT64_MAX) {
		for (size_t i = 0, place = 0; i < steering->dirty_count; place++) {
			if (!(early >> place & 1) ||
			    (overwrites_in_place && !steering->dirty[i].has_grown)) {
				i++;
				continue;
			}
			write_back(steering, i, true);
			commit(steering);
		}
	}
	while (steering->dirty_count)
		write_back(steering, 0, false);
}

void steer_before_sync(struct steering *steering, size_t file)
{
	bool is_mixed = steering->history->schedule == SCHEDULE_MIXED;
	size_t place;

	catch_up(steering);
	place = file ? find_dirty(steering, file) : 0;
	if (!steer_waits_for_syncs(steering) || place >= steering->dirty_count ||
	    steering->dirty_count < (is_mixed ? 3 : 2) || !takes_chance(steering))
		return;
	if (is_mixed)
		write_back_mixed(steering);
	else
		write_back_in_reverse(steering, steering->dirty[place]);
}

void steer_release(struct steering *steering)
{
	map_release(&steering->habits);
}
