// SPDX-License-Identifier: GPL-2.0
/*
 * Power cuts, a recording and a reader, all racing writers. Each writer has a chunk of its own for
 * durable writes with rising stamps, and all of them share a last chunk for atomic ones.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuts.h"
#include "lib/mdram/settings.h"
#include "recording.h"

#define WRITERS 3
#define SHARED (WRITERS * CHUNK)
#define SIZE (SHARED + CHUNK)
#define OWN_LENGTH (2 * PAGE)
#define LEAST_ROUNDS 10

static struct cached_disk disk;
static atomic_bool over;

struct writer {
	pthread_t thread;
	uint64_t offset;
	_Atomic uint64_t acknowledged;
};

static void write_stamp(struct rings *rings, struct transfer transfer, uint64_t stamp)
{
	int code;

	sectors_fill(transfer.buffer, transfer.offset, transfer.length, 0, stamp);
	code = transfer_run(rings, transfer.flags & RWF_DSYNC ? WAY_BATCH : WAY_SYNC, &transfer);
	require(!code, "a write failed: %s", strerror(code));
}

static void *write_loop(void *argument)
{
	struct writer *writer = argument;
	struct transfer own = { disk.fd, true, buffer_new(CHUNK), writer->offset, OWN_LENGTH, 0 };
	struct transfer shared = { disk.fd, true, own.buffer, SHARED, CHUNK, RWF_ATOMIC };
	struct rings rings = { 0 };

	for (uint64_t stamp = STAMP_FIRST; !over; stamp++) {
		own.flags = stamp % 4 ? RWF_DSYNC : 0;
		write_stamp(&rings, own, stamp);
		must(!own.flags && fsync(disk.fd));
		writer->acknowledged = stamp;
		write_stamp(&rings, shared, stamp * WRITERS + writer->offset / CHUNK);
	}
	rings_close(&rings);
	free(own.buffer);
	return NULL;
}

static void check_whole(const char *chunk)
{
	sectors_check(chunk, SHARED, CHUNK, 0, sector_stamp(chunk, SHARED, 0));
}

static void cut(struct writer *writers, uint64_t seed, char *buffer)
{
	uint64_t least[WRITERS];

	for (size_t i = 0; i < WRITERS; i++)
		least[i] = writers[i].acknowledged;
	cut_read(&disk, seed % 2 ? MDRAM_LOSE_ALL : MDRAM_LOSE_TORN, seed, buffer, SIZE);
	check_whole(buffer + SHARED);
	for (size_t i = 0; i < WRITERS; i++) {
		for (uint64_t at = i * CHUNK; at < i * CHUNK + OWN_LENGTH; at += SECTOR) {
			uint64_t found = sector_stamp(buffer + at, at, 0);

			require(found != STAMP_BAD && found >= least[i],
				"write %" PRIu64 " was durable, and a cut left %" PRIu64, least[i],
				found);
		}
	}
}

/* Its replay must end in what the disk holds. */
static void check_recording(int recording, char *buffer)
{
	struct mdram_replay request = { .recording = recording };
	struct cached_disk replica = cached_disk_new(SIZE, SECTOR, 0);
	char *replayed = buffer_new(SIZE);
	struct error err;
	uint64_t events;

	must_lib(control_progress(recording, MDRAM_PROGRESS_STOP, &events, &err));
	request.count = events;
	must_lib(control_replay(&replica.device, &request, &err));
	for (enum mdram_lose lose = MDRAM_LOSE_NONE; lose <= MDRAM_LOSE_TORN; lose++) {
		cut_read(&disk, lose, events, buffer, SIZE);
		cut_read(&replica, lose, events, replayed, SIZE);
		require(!memcmp(buffer, replayed, SIZE), "the replay differs, with loss %d", lose);
	}
	cached_disk_close(&replica);
	close(recording);
	free(replayed);
}

/* With @has_cache, each round has a cut. Without, the reads race writes that take no mutex. */
static void race(bool has_cache, uint64_t seconds, char *buffer)
{
	uint64_t end = now_ns() + seconds * NS_PER_S, rounds;
	struct writer writers[WRITERS];

	over = false;
	for (size_t i = 0; i < WRITERS; i++) {
		writers[i] = (struct writer){ .offset = i * CHUNK };
		must(pthread_create(&writers[i].thread, NULL, write_loop, &writers[i]));
	}
	for (rounds = 0; rounds < LEAST_ROUNDS || now_ns() < end; rounds++) {
		must(pread(disk.fd, buffer, CHUNK, SHARED) != CHUNK);
		check_whole(buffer);
		if (has_cache)
			cut(writers, rounds, buffer);
	}
	over = true;
	for (size_t i = 0; i < WRITERS; i++)
		must(pthread_join(writers[i].thread, NULL));
	printf("%" PRIu64 " rounds, %" PRIu64 " writes\n", rounds, writers[0].acknowledged);
}

void race_cut_main(char **args)
{
	char *buffer = buffer_new(SIZE);
	struct error err;
	int recording;

	disk = cached_disk_new(SIZE, SECTOR, 0);
	require(cached_disk_is_atomic(&disk), "the disk offers no atomic writes");
	recording = recording_start(&disk.device);
	race(true, number(args[0]), buffer);
	check_recording(recording, buffer);
	must_lib(settings_write(&disk.device, "cache", "none", &err));
	race(false, number(args[0]), buffer);
	cached_disk_close(&disk);
	free(buffer);
}
