// SPDX-License-Identifier: GPL-2.0
/* A digest is the exclusive or of a hash for each sector, so a write's effect can be taken out again. */
#include "ctl/crashtest/plan/contents.h"

#include <stdlib.h>
#include <unistd.h>

#include "ctl/crashtest/hash.h"
#include "lib/base/alloc.h"
#include "lib/base/units.h"

#define SECTOR 512
#define SECTORS_PER_PAGE 8

/* Only a discard is longer. It counts as one sector that nothing else touches. */
#define LONGEST_READ (8 * MIB)

struct sector_change {
	size_t slot; /* in the visits */
	uint64_t difference; /* that it makes to the digest */
};

/* Slot 0 is for the long ranges. */
static size_t slot_of(struct contents *contents, uint64_t sector)
{
	size_t *page = map_at(&contents->pages, sector / SECTORS_PER_PAGE);

	if (!*page)
		*page = ++contents->page_count;
	return *page * SECTORS_PER_PAGE + sector % SECTORS_PER_PAGE;
}

void contents_add(struct contents *contents, size_t event, const char *before, const char *after)
{
	static const char zeros[SECTOR];
	const struct mdram_event *write = &contents->history->events[event];
	struct write_effect *effect = &contents->writes[event];
	uint64_t digest = effect->digest;
	size_t slot = 0;

	if (!before && write->length) {
		effect->changed = (struct span){ write->offset, write->offset + write->length };
		*ARRAY_APPEND(contents->changes, contents->change_count) =
			(struct sector_change){ 0, hash_number(0, event) };
		digest ^= hash_number(0, event);
	}
	for (uint64_t done = 0; before && done < write->length; done += SECTOR) {
		uint64_t sector = (write->offset + done) / SECTOR, difference = 0;

		slot = done && sector % SECTORS_PER_PAGE ? slot + 1 : slot_of(contents, sector);
		if (memcmp(before + done, after + done, SECTOR) != 0) {
			difference = hash_bytes(sector, before + done, SECTOR) ^
				     hash_bytes(sector, after + done, SECTOR);
			if (!effect->changed.end)
				effect->changed.start = sector * SECTOR;
			effect->changed.end = (sector + 1) * SECTOR;
			effect->overwrites |= memcmp(before + done, zeros, SECTOR) != 0;
		}
		*ARRAY_APPEND(contents->changes, contents->change_count) =
			(struct sector_change){ slot, difference };
		digest ^= difference;
	}
	effect[1].digest = digest;
	effect[1].first_sector = contents->change_count;
	if (event + 1 == contents->history->count)
		contents->visits = alloc_zeroed((contents->page_count + 1) * SECTORS_PER_PAGE,
						sizeof(*contents->visits));
}

static int read_span(int fd, struct span span, char *buffer, struct error *err)
{
	size_t length = span.end - span.start;

	if (pread(fd, buffer, length, (off_t)span.start) != (ssize_t)length)
		return error_errno(err, "cannot read the command's writes");
	return 0;
}

/* Writes that follow each other on the disk, as in a journal, are read together. Returns their end. */
static size_t gather(const struct history *history, size_t first, struct span *span)
{
	size_t end = first + 1;

	span->start = history->events[first].offset;
	span->end = span->start + history->events[first].length;
	for (; span->end > span->start && end < history->count; end++) {
		const struct mdram_event *next = &history->events[end];

		if (next->length && (next->offset != span->end ||
				     span->end - span->start + next->length > LONGEST_READ))
			break;
		span->end += next->length;
	}
	return end;
}

static int read_events(const struct run *run, const struct control_device *disk, int fd,
		       struct contents *contents, struct error *err)
{
	const struct history *history = &run->history;
	char *before = alloc_check(aligned_alloc(DISK_ALIGNMENT, 2 * LONGEST_READ));
	char *after = before + LONGEST_READ;
	int result = 0;

	for (size_t i = history->begin; !result && i < history->count;) {
		struct span span;
		size_t end = gather(history, i, &span);
		bool reads = span.end > span.start && span.end - span.start <= LONGEST_READ;

		result = (reads && read_span(fd, span, before, err)) ||
			 (span.end > span.start && run_replay(run, disk, i, end, err)) ||
			 (reads && read_span(fd, span, after, err));
		for (size_t done = 0; !result && i < end; done += history->events[i++].length)
			contents_add(contents, i, reads ? before + done : NULL,
				     reads ? after + done : NULL);
	}
	free(before);
	return result ? -1 : 0;
}

int contents_read(const struct run *run, struct contents *contents, struct error *err)
{
	const struct history *history = &run->history;
	struct control_device disk = DISK_NONE;
	int fd = -1, result = -1;

	*contents = (struct contents){
		.history = history,
		.writes = alloc_zeroed(history->count + 1, sizeof(*contents->writes)),
	};
	if (!run_make_disk(run, history->begin, &disk, err) && (fd = disk_open(&disk, err)) >= 0) {
		result = read_events(run, &disk, fd, contents, err);
		close(fd);
	}
	disk_destroy(&disk);
	return result;
}

void contents_release(struct contents *contents)
{
	free(contents->writes);
	free(contents->changes);
	free(contents->visits);
	map_release(&contents->pages);
}

/* Takes out each change that is lost, newest first, until one that is kept settles its sector. */
uint64_t contents_digest(struct contents *contents, const struct crash_state *state)
{
	const struct history *history = contents->history;
	size_t end = state->position + (state->position < history->count), left = state->kept_count;
	uint64_t digest = contents->writes[end].digest;
	size_t visit = ++contents->digests;

	for (size_t event = end; event-- > state->durable;) {
		const struct write_effect *effect = &contents->writes[event];

		for (size_t i = effect[1].first_sector; i-- > effect->first_sector;) {
			const struct sector_change *change = &contents->changes[i];
			uint64_t offset =
				history->events[event].offset + (i - effect->first_sector) * SECTOR;
			const struct mdram_part *part = NULL;

			while (left && ((part = &state->kept[left - 1])->event > event ||
					(part->event == event && part->offset > offset)))
				left--;
			if (change->slot && contents->visits[change->slot] == visit)
				continue;
			if (left && part->event == event && offset < part->offset + part->length)
				contents->visits[change->slot] = visit;
			else
				digest ^= change->difference;
		}
	}
	return digest;
}
