// SPDX-License-Identifier: GPL-2.0
/* MDRAM_IOC_REPLAY_PARTS: seeded lists of parts against a model, and each refusal. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cuts.h"
#include "recording.h"

#define SIZE (3 * CHUNK)
#define ROUNDS 20
#define MAX_PARTS 70
#define OLD_STAMP 'o'

/* The events of the recording. A flush follows them. */
static const struct {
	uint64_t offset, length, stamp;
} writes[] = {
	{ PAGE, 2 * PAGE, 'a' },
	{ SECTOR, 2 * CHUNK, 'b' },
	{ CHUNK - PAGE, CHUNK + 2 * PAGE, STAMP_ZERO },
	{ SIZE - 3 * SECTOR, 3 * SECTOR, 'c' },
};

static struct {
	int control, recording;
	char *expected, *found;
	uint64_t random;
} test;

static void fill(int fd, uint64_t offset, uint64_t length, uint64_t stamp)
{
	sectors_fill(test.found, offset, length, 0, stamp);
	must(stamp == STAMP_ZERO ? device_clear(fd, BLKDISCARD, offset, length)
				 : pwrite(fd, test.found, length, (off_t)offset) < 0);
}

/* Returns 0 or the errno. */
static int replay(const struct cached_disk *disk, const struct mdram_part *parts, uint64_t count)
{
	struct mdram_replay_parts request = { .number = disk->device.number,
					      .recording = test.recording,
					      .parts = (uintptr_t)parts,
					      .count = count };

	if (!ioctl(test.control, MDRAM_IOC_REPLAY_PARTS, &request))
		return 0;
	require(*request.reason, "a refusal has no reason: %m");
	return errno;
}

static void record(void)
{
	struct cached_disk disk = cached_disk_new(SIZE, SECTOR, 0);
	uint64_t count;

	test.recording = recording_start(&disk.device);
	for (size_t i = 0; i < ARRAY_SIZE(writes); i++)
		fill(disk.fd, writes[i].offset, writes[i].length, writes[i].stamp);
	must(fsync(disk.fd));
	require(replay(&disk, NULL, 0) == EBUSY, "a running recording was taken");
	free(recording_stop(test.recording, &count));
	require(count == ARRAY_SIZE(writes) + 1, "the recording has other events");
	cached_disk_close(&disk);
}

static void check(const struct cached_disk *disk, enum mdram_lose lose, const char *complaint)
{
	cut_read(disk, lose, 0, test.found, SIZE);
	require(!memcmp(test.found, test.expected, SIZE), "%s", complaint);
}

/* Applies it to the model too. */
static struct mdram_part pick_part(void)
{
	uint64_t event = random_below(&test.random, ARRAY_SIZE(writes));
	uint64_t sectors = writes[event].length / SECTOR;
	uint64_t skipped = random_below(&test.random, sectors);
	struct mdram_part part = {
		.event = event,
		.offset = writes[event].offset + skipped * SECTOR,
		.length = (1 + random_below(&test.random, sectors - skipped)) * SECTOR,
	};

	sectors_fill(test.expected + part.offset, part.offset, part.length, 0, writes[event].stamp);
	return part;
}

static void try_parts(const struct cached_disk *disk, size_t count)
{
	struct mdram_part parts[MAX_PARTS];

	fill(disk->fd, 0, SIZE, OLD_STAMP);
	must(fsync(disk->fd));
	sectors_fill(test.expected, 0, SIZE, 0, OLD_STAMP);
	for (size_t i = 0; i < count; i++)
		parts[i] = pick_part();
	require(!replay(disk, parts, count), "the parts were refused");
	check(disk, MDRAM_LOSE_NONE, "the disk differs from the model");
	sectors_fill(test.expected, 0, SIZE, 0, OLD_STAMP);
	check(disk, MDRAM_LOSE_ALL, "the parts did not pass the cache");
}

static void try_wrong_parts(const struct cached_disk *disk)
{
	static const struct mdram_part wrong[] = {
		{ ARRAY_SIZE(writes), 0, SECTOR },
		{ ARRAY_SIZE(writes) + 1, PAGE, SECTOR },
		{ UINT64_C(1) << 32, PAGE, SECTOR },
		{ 0, PAGE, 0 },
		{ 0, PAGE + 1, SECTOR },
		{ 0, PAGE, SECTOR + 1 },
		{ 0, PAGE - SECTOR, PAGE },
		{ 0, 2 * PAGE, PAGE + SECTOR },
		{ 0, 4 * PAGE, SECTOR },
		{ 0, 2 * PAGE, -PAGE },
	};

	device_read(&disk->device, test.expected, SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		require(replay(disk, &wrong[i], 1) == EINVAL, "wrong part %zu was taken", i);
	require(replay(disk, NULL, UINT64_MAX) == EFAULT, "parts at no address were taken");
	check(disk, MDRAM_LOSE_NONE, "a wrong part changed the disk");
}

static void try_small_disks(void)
{
	struct cached_disk small = cached_disk_new(2 * PAGE, SECTOR, 0);
	struct cached_disk readonly = { .fd = -1 };
	struct mdram_clone request = { .flags = MDRAM_CREATE_SCRATCH | MDRAM_CREATE_READONLY };
	const struct mdram_part within = { 0, PAGE, PAGE }, beyond = { 0, PAGE, PAGE + SECTOR };
	struct error err;

	require(!replay(&small, &within, 1), "a part that fits was refused");
	require(replay(&small, &beyond, 1) == EINVAL, "a part beyond the end was taken");
	must_lib(control_clone(&small.device, &request, &readonly.device, &err));
	require(replay(&readonly, &within, 1) == EROFS, "a read-only disk took a part");
	cached_disk_close(&readonly);
	cached_disk_close(&small);
}

void replay_parts_main(char **args)
{
	struct cached_disk disk = cached_disk_new(SIZE, SECTOR, 0);

	test.random = number(args[0]);
	test.control = open(CONTROL_PATH, O_RDWR | O_CLOEXEC);
	test.expected = buffer_new(SIZE);
	test.found = buffer_new(SIZE);
	record();
	for (size_t round = 0; round < ROUNDS; round++)
		try_parts(&disk,
			  round < ROUNDS / 2 ? round : random_below(&test.random, MAX_PARTS));
	try_wrong_parts(&disk);
	try_small_disks();
	cached_disk_close(&disk);
	close(test.recording);
	require(device_count_becomes(0) && !module_memory_used(), "memory is left");
}
