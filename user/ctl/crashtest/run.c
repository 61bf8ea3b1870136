// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/run.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/units.h"

#define MAX_SNAPSHOTS 32
#define LEAST_SNAPSHOT_GAP MIB

/* A discard costs little, however long it is. */
#define LONGEST_WRITE (4 * MIB)

static uint64_t weight(const struct mdram_event *event)
{
	return event->length > LONGEST_WRITE ? DISK_ALIGNMENT : MAX(event->length, DISK_ALIGNMENT);
}

static uint64_t recorded_size(const struct history *history)
{
	uint64_t size = 0;

	for (size_t i = 0; i < history->count; i++)
		size += weight(&history->events[i]);
	return size;
}

uint64_t run_size(const struct run *run)
{
	return recorded_size(&run->history) + run->history.data_bytes;
}

int run_replay(const struct run *run, const struct control_device *disk, size_t first, size_t end,
	       struct error *err)
{
	struct mdram_replay request = { .recording = run->recording,
					.first = first,
					.count = end - first };

	if (request.count && control_replay(disk, &request, err))
		return error_prefix(err, "cannot repeat the command's writes");
	return 0;
}

int run_make_disk(const struct run *run, size_t position, struct control_device *disk,
		  struct error *err)
{
	const struct snapshot *snapshot = &run->snapshots[run->snapshot_count - 1];

	while (snapshot->position > position)
		snapshot--;
	if (disk_copy(&snapshot->disk, disk, err))
		return -1;
	return run_replay(run, disk, snapshot->position, position, err);
}

/* A state starts from a flush, so a snapshot elsewhere might never be used. */
int run_add_snapshots(struct run *run, struct error *err)
{
	const struct history *history = &run->history;
	uint64_t gap = MAX(recorded_size(history) / MAX_SNAPSHOTS, LEAST_SNAPSHOT_GAP), since = 0;

	for (size_t i = history->begin; i + 1 < history->end; i++) {
		struct snapshot snapshot = { DISK_NONE, i + 1 };

		since += weight(&history->events[i]);
		if (since < gap || history->events[i].kind == MDRAM_EVENT_WRITE)
			continue;
		since = 0;
		if (run_make_disk(run, snapshot.position, &snapshot.disk, err)) {
			disk_destroy(&snapshot.disk);
			return -1;
		}
		*ARRAY_APPEND(run->snapshots, run->snapshot_count) = snapshot;
	}
	return 0;
}

void run_release(struct run *run)
{
	if (run->recording >= 0)
		close(run->recording);
	for (size_t i = 0; i < run->snapshot_count; i++)
		disk_destroy(&run->snapshots[i].disk);
	free(run->snapshots);
	history_release(&run->history);
}
