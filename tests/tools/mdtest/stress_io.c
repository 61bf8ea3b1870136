// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <string.h>

#include "stress.h"

#define MAX_SECTORS (3 * CHUNK / SECTOR)

enum action {
	READ,
	WRITE,
	DISCARD
};

struct job {
	struct slot *slot;
	enum action action;
	uint64_t first, count; /* in sectors */
	uint64_t stamp;
};

static int perform(struct worker *worker, const struct job *job)
{
	struct transfer transfer = {
		job->slot->fd,	     job->action == WRITE, worker->buffer,
		job->first * SECTOR, job->count * SECTOR,  0,
	};
	enum way way = worker_pick(worker, WAY_COUNT);
	int code;

	if (job->action == DISCARD)
		return device_clear(transfer.fd, worker_pick(worker, 4) ? BLKDISCARD : BLKZEROOUT,
				    transfer.offset, transfer.length);
	if (transfer.write)
		sectors_fill(transfer.buffer, transfer.offset, transfer.length, job->slot->family,
			     job->stamp);
	else
		memset(transfer.buffer, 0xee, transfer.length);
	code = transfer_run(&worker->rings, way, &transfer);
	worker->stress->tallies[TALLY_POLLED] += way == WAY_POLL && !code;
	/* Neither way may sleep, and io_uring does not always try a polled request again. */
	if (code == EAGAIN && (way == WAY_NOWAIT || way == WAY_POLL))
		code = transfer_run(NULL, WAY_SYNC, &transfer);
	return code;
}

/* Returns whether the job succeeded, and dies of a failure that has no excuse. */
static bool attempt(struct worker *worker, const struct job *job)
{
	static const char *const names[] = { "read", "write", "discard" };
	unsigned int restriction = job->slot->restriction;
	int code = perform(worker, job);
	bool restricted = restriction % 2 || restriction != job->slot->restriction;

	worker->stress->tallies[code ? TALLY_REFUSED : TALLY_READS + job->action]++;
	require(!code || job->first * SECTOR >= TAIL_START || (restricted && job->action != READ),
		"%s: %s of %" PRIu64 " sectors at %" PRIu64 ": %s", job->slot->device.path,
		names[job->action], job->count, job->first, strerror(code));
	return !code;
}

/* Returns the stamp of the job's sector @index, which must be @expected if that is known. */
static uint64_t verify(struct worker *worker, const struct job *job, uint64_t index,
		       uint64_t expected)
{
	uint64_t sector = job->first + index;
	uint64_t stamp =
		sector_stamp(worker->buffer + index * SECTOR, sector * SECTOR, job->slot->family);

	require(stamp != STAMP_BAD, "%s: bad sector %" PRIu64 ": torn, misplaced or foreign",
		job->slot->device.path, sector);
	require(expected == STAMP_UNKNOWN || stamp == expected,
		"%s: bad sector %" PRIu64 ": stamp %" PRIu64 ", not %" PRIu64,
		job->slot->device.path, sector, stamp, expected);
	return stamp;
}

/* Claims the job's sectors, or as many of the first as are free. */
static void run_exact(struct worker *worker, struct job *job)
{
	_Atomic uint64_t *records = job->slot->records + job->first;
	uint64_t held[EXACT_SECTORS], count = 0;
	bool done;

	while (count < job->count &&
	       (held[count] = atomic_exchange(&records[count], RECORD_CLAIMED)) != RECORD_CLAIMED)
		count++;
	if (!count)
		return;
	job->count = count;
	done = attempt(worker, job);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t stamp = done ? job->stamp : STAMP_UNKNOWN;

		if (job->action == READ)
			stamp = verify(worker, job, i, RECORD_STAMP(held[i]));
		records[i] = RECORD_NEXT(held[i], stamp);
	}
	worker->stress->tallies[TALLY_SECTORS] += job->action == READ ? count : 0;
}

static void run_shared(struct worker *worker, const struct job *job)
{
	if (!attempt(worker, job) || job->action != READ)
		return;
	for (uint64_t i = 0; i < job->count; i++)
		verify(worker, job, i, STAMP_UNKNOWN);
	worker->stress->tallies[TALLY_SECTORS] += job->count;
}

static void pick_range(struct worker *worker, struct job *job)
{
	static const struct {
		uint64_t start, end;
	} areas[] = {
		{ 0, EXACT_SIZE },
		{ 0, EXACT_SIZE },
		{ EXACT_SIZE, TAIL_START },
		{ TAIL_START, TAIL_START + TAIL_SIZE },
	};
	static const uint64_t units[] = { 1, 1, PAGE / SECTOR, CHUNK / SECTOR };
	size_t area = worker_pick(worker, ARRAY_SIZE(areas));
	uint64_t start = areas[area].start / SECTOR, end = areas[area].end / SECTOR;
	uint64_t unit = units[worker_pick(worker, ARRAY_SIZE(units))];

	job->first = start + worker_pick(worker, end - start) / unit * unit;
	job->count =
		(worker_pick(worker, worker_pick(worker, 4) ? 16 : MAX_SECTORS) / unit + 1) * unit;
	if (job->count > end - job->first)
		job->count = end - job->first;
}

void stress_io_step(struct worker *worker)
{
	static const enum action actions[] = { READ, READ, WRITE, WRITE, DISCARD };
	struct job job = {
		.slot = &worker->stress->slots[worker_pick(worker, SLOTS)],
		.action = actions[worker_pick(worker, ARRAY_SIZE(actions))],
	};

	if (job.action == WRITE)
		job.stamp = worker_pick(worker, 5)
				    ? STAMP_FIRST + worker->stress->serial++ % INT32_MAX
				    : worker_pick(worker, STAMP_FIRST);
	pick_range(worker, &job);
	pthread_rwlock_rdlock(&job.slot->replacing);
	if (job.first < EXACT_SECTORS)
		run_exact(worker, &job);
	else
		run_shared(worker, &job);
	pthread_rwlock_unlock(&job.slot->replacing);
}

void stress_audit(struct worker *worker, struct slot *slot)
{
	run_exact(worker, &(struct job){ .slot = slot, .action = READ, .count = EXACT_SECTORS });
}
