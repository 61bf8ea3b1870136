// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a direct write of FILE and an unlinked sync of SYNCED in one io_uring batch, under a hold or
 * a stall. All that the sync sends must be recorded before that write. If SYNCED is another file,
 * it grows first, so that its sync needs write-back and the journal.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/mdram/settings.h"
#include "recording.h"
#include "transfer.h"

/* No other write of data has this length. */
#define DIRECT_BYTES (3 * PAGE)

/* A busy machine may not get to the sync in time, so one round in these is enough. */
#define ROUNDS 50
#define STALL_US 200000

/* The driver's timer may be early by a quarter of a millisecond. */
#define LEAST_HOLD_NS (MDRAM_HOLD_NS - NS_PER_S / 1000)

struct trial {
	struct control_device device;
	struct io_uring ring;
	int direct, synced;
	bool stalls, grows;
	unsigned int sync_flags;
	char *buffer;
};

static void submit_batch(struct trial *trial)
{
	io_uring_prep_write(io_uring_get_sqe(&trial->ring), trial->direct, trial->buffer,
			    DIRECT_BYTES, 0);
	io_uring_prep_fsync(io_uring_get_sqe(&trial->ring), trial->synced, trial->sync_flags);
	require(io_uring_submit(&trial->ring) == 2, "cannot submit to the ring");
}

static void await_batch(struct trial *trial)
{
	for (int i = 0; i < 2; i++) {
		struct io_uring_cqe *cqe;

		require(!io_uring_wait_cqe(&trial->ring, &cqe), "cannot wait for the ring");
		require(cqe->res >= 0, "the batch failed: %s", strerror(-cqe->res));
		io_uring_cqe_seen(&trial->ring, cqe);
	}
}

static void run_held(struct trial *trial, int recording)
{
	uint64_t start = now_ns(), count;
	struct error err;

	must_lib(control_progress(recording, MDRAM_PROGRESS_HOLD, &count, &err));
	submit_batch(trial);
	await_batch(trial);
	require(now_ns() - start >= LEAST_HOLD_NS, "the write was not held");
}

static void run_stalled(struct trial *trial)
{
	struct error err;

	must_lib(settings_write(&trial->device, "stall", "1", &err));
	submit_batch(trial);
	usleep(STALL_US);
	must_lib(settings_write(&trial->device, "stall", "0", &err));
	await_batch(trial);
}

/* The filesystem may write metadata of its own accord afterwards. */
static bool is_overtaken(const struct mdram_event *events, uint64_t count)
{
	bool has_flush = false, is_last = false;

	for (const struct mdram_event *event = events; event < events + count; event++) {
		has_flush |= event->kind == MDRAM_EVENT_FLUSH;
		if (!(event->flags & MDRAM_EVENT_METADATA))
			is_last = event->length == DIRECT_BYTES;
	}
	return has_flush && is_last;
}

static bool run_round(struct trial *trial)
{
	struct mdram_event *events;
	bool overtaken;
	uint64_t count;
	int recording;

	must(pwrite(trial->direct, trial->buffer, DIRECT_BYTES, 0) < 0 || fsync(trial->direct));
	must(trial->grows && write(trial->synced, trial->buffer, PAGE) < 0);
	recording = recording_start(&trial->device);
	if (trial->stalls)
		run_stalled(trial);
	else
		run_held(trial, recording);
	events = recording_stop(recording, &count);
	overtaken = is_overtaken(events, count);
	free(events);
	close(recording);
	return overtaken;
}

void overtake_main(char **args)
{
	struct trial trial = {
		.stalls = !strcmp(args[1], "stall"),
		.direct = device_open(args[2]),
		.sync_flags = strcmp(args[3], "fsync") != 0 ? IORING_FSYNC_DATASYNC : 0,
		.synced = open(args[4], O_WRONLY | O_APPEND | O_CLOEXEC),
		.grows = strcmp(args[2], args[4]) != 0,
		.buffer = buffer_new(DIRECT_BYTES),
	};
	struct error err;

	must(trial.synced < 0);
	must_lib(control_find(args[0], &trial.device, &err));
	require(!io_uring_queue_init(2, &trial.ring, 0), "cannot make a ring");
	for (int round = 1; !run_round(&trial); round++)
		require(round < ROUNDS, "the sync never overtook the write");
	io_uring_queue_exit(&trial.ring);
	free(trial.buffer);
}
