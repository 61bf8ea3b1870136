// SPDX-License-Identifier: GPL-2.0
/*
 * Fails the first allocation of an operation, then the second, and so on until none is left.
 * The caller has set up the kernel's fault injection.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/mdram/settings.h"
#include "sector.h"

#define DATA (2 * CHUNK)
#define SIZE (4 * CHUNK)

static struct {
	const char *parameters;
	int control, nth_fd;
	struct control_device source, target;
	char *buffer;
	unsigned int nth;
	bool injected;
} trial;

static void arm(void)
{
	must(dprintf(trial.nth_fd, "%u", trial.nth) < 0);
}

/* Returns the errno value of the call that gave @result, or 0. */
static int disarm(long result)
{
	int code = result < 0 ? errno : 0;
	char left[16] = "";

	must(pread(trial.nth_fd, left, sizeof(left) - 1, 0) < 0 || write(trial.nth_fd, "0", 1) < 0);
	trial.injected = *left == '0';
	require(!code || trial.injected, "it failed with no fault injected: %s", strerror(code));
	return code;
}

static int armed_ioctl(unsigned long command, void *argument)
{
	arm();
	return disarm(ioctl(trial.control, command, argument));
}

static void make(struct control_device *device, uint32_t flags, uint64_t stamp)
{
	struct mdram_create request = { .size = SIZE, .flags = MDRAM_CREATE_SCRATCH | flags };
	struct error err;
	int fd;

	must_lib(control_create(&request, device, &err));
	fd = device_open(device->path);
	sectors_fill(trial.buffer, 0, DATA, 0, stamp);
	must(pwrite(fd, trial.buffer, DATA, 0) != DATA);
	close(fd);
}

static void check(const struct control_device *device, uint64_t size, uint64_t stamp)
{
	int fd = device_open(device->path);

	require(lseek(fd, 0, SEEK_END) == (off_t)size, "allocation %u: %s has the wrong size",
		trial.nth, device->path);
	must(pread(fd, trial.buffer, SIZE, 0) != SIZE);
	sectors_check(trial.buffer, 0, DATA, 0, stamp);
	sectors_check(trial.buffer + DATA, DATA, SIZE - DATA, 0, STAMP_ZERO);
	close(fd);
}

static int try_load(void)
{
	int code;

	arm();
	errno = module_load(trial.parameters);
	code = disarm(errno ? -1 : 0);
	if (!code)
		must(module_unload());
	require(access(CONTROL_MODULE_DIR, F_OK) && access(CONTROL_PATH, F_OK) &&
			access("/sys/block/mdram0", F_OK),
		"allocation %u: something of the module is left", trial.nth);
	return code;
}

static int try_create(void)
{
	struct mdram_create request = { .size = DATA,
					.flags = MDRAM_CREATE_SCRATCH | MDRAM_CREATE_RESERVE,
					.label = "trial" };
	int code = armed_ioctl(MDRAM_IOC_CREATE, &request);

	if (!code)
		close(request.fd);
	return code;
}

static int try_resize(void)
{
	struct mdram_resize request = { .size = 4 * SIZE };
	int code;

	make(&trial.target, MDRAM_CREATE_RESERVE, 'a');
	request.number = trial.target.number;
	code = armed_ioctl(MDRAM_IOC_RESIZE, &request);
	check(&trial.target, code ? SIZE : 4 * SIZE, 'a');
	require(device_value(&trial.target, "used_bytes") == (code ? SIZE : 4 * SIZE),
		"allocation %u: the reservation is wrong", trial.nth);
	return code;
}

/* Makes the target. */
static int armed_clone(enum mdram_lose lose)
{
	struct mdram_clone request = { .source = trial.source.number,
				       .flags = MDRAM_CREATE_SCRATCH,
				       .lose = lose };
	int code = armed_ioctl(MDRAM_IOC_CLONE, &request);
	struct error err;
	char name[16];

	if (code)
		return code;
	snprintf(name, sizeof(name), "%u", request.number);
	must_lib(control_find(name, &trial.target, &err));
	trial.target.scratch_fd = request.fd;
	return 0;
}

static int try_clone(void)
{
	int code;

	make(&trial.source, 0, 'a');
	code = armed_clone(MDRAM_LOSE_NONE);
	check(&trial.source, SIZE, 'a');
	if (!code)
		check(&trial.target, SIZE, 'a');
	return code;
}

/* Writes the same bytes again, in parts, so that every cut and every replay has one right result. */
static void rewrite(const struct control_device *device)
{
	struct error err;
	int fd;

	must_lib(settings_write(device, "cache", "writeback", &err));
	fd = device_open(device->path);
	sectors_fill(trial.buffer, 0, DATA, 0, 'a');
	for (uint64_t at = 0; at < DATA; at += CHUNK / 2)
		must(pwrite(fd, trial.buffer + at, 2 * PAGE, (off_t)at) < 0);
	close(fd);
}

static int try_crash(void)
{
	int code;

	make(&trial.source, 0, 'a');
	rewrite(&trial.source);
	code = armed_clone(MDRAM_LOSE_TORN);
	check(&trial.source, SIZE, 'a');
	if (!code)
		check(&trial.target, SIZE, 'a');
	return code;
}

/* A replay makes the allocations of a cached and recorded write in the caller's own task. */
static int try_record(void)
{
	struct mdram_record first = { 0 }, second = { 0 };
	struct mdram_replay replay = { 0 };
	struct error err;
	uint64_t events;
	int code;

	make(&trial.source, 0, 'a');
	must_lib(control_record(&trial.source, &first, &err));
	rewrite(&trial.source);
	must_lib(control_progress(first.fd, MDRAM_PROGRESS_STOP, &events, &err));
	second.number = replay.number = trial.source.number;
	replay.recording = first.fd;
	replay.count = events;
	arm();
	code = disarm(ioctl(trial.control, MDRAM_IOC_RECORD, &second)
			      ?: ioctl(trial.control, MDRAM_IOC_REPLAY, &replay));
	check(&trial.source, SIZE, 'a');
	if (second.fd > 0)
		close(second.fd);
	close(first.fd);
	return code;
}

static int try_rollback(void)
{
	int code;

	make(&trial.source, 0, 'a');
	make(&trial.target, 0, 'b');
	code = armed_ioctl(MDRAM_IOC_ROLLBACK,
			   &(struct mdram_rollback){ .number = trial.target.number,
						     .source = trial.source.number });
	check(&trial.source, SIZE, 'a');
	check(&trial.target, SIZE, code ? 'b' : 'a');
	return code;
}

/* Over a chunk that a clone shares, and on into a hole. */
static int try_write(void)
{
	const uint64_t start = DATA - PAGE, end = DATA + CHUNK + PAGE;
	struct mdram_clone request = { .flags = MDRAM_CREATE_SCRATCH };
	struct error err;
	int fd, code;

	make(&trial.source, 0, 'a');
	must_lib(control_clone(&trial.source, &request, &trial.target, &err));
	fd = device_open(trial.target.path);
	sectors_fill(trial.buffer, start, end - start, 0, 'b');
	arm();
	code = disarm(pwrite(fd, trial.buffer, end - start, (off_t)start));
	must(pread(fd, trial.buffer, SIZE, 0) != SIZE);
	close(fd);
	for (uint64_t at = 0; at < SIZE; at += SECTOR) {
		uint64_t found = sector_stamp(trial.buffer + at, at, 0),
			 old = at < DATA ? 'a' : STAMP_ZERO;
		bool inside = at >= start && at < end;

		require((inside && found == 'b') || ((!inside || code) && found == old),
			"allocation %u: the sector at byte %" PRIu64 " is wrong", trial.nth, at);
	}
	check(&trial.source, SIZE, 'a');
	return code;
}

static void check_nothing_left(void)
{
	control_release(&trial.target);
	control_release(&trial.source);
	require(device_count_becomes(0), "allocation %u: a device is left", trial.nth);
	/* Any call waits for a removal that is under way. */
	ioctl(trial.control, MDRAM_IOC_DESTROY, &(struct mdram_destroy){ 0 });
	require(trial.control < 0 || !module_memory_used(), "allocation %u: memory is left",
		trial.nth);
}

void fail_main(char **args)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} operations[] = {
		{ "load", try_load },	{ "create", try_create },     { "resize", try_resize },
		{ "clone", try_clone }, { "rollback", try_rollback }, { "write", try_write },
		{ "crash", try_crash }, { "record", try_record },
	};
	unsigned int failures = 0;
	size_t i = 0;

	while (strcmp(args[0], operations[i].name) != 0)
		require(++i < ARRAY_SIZE(operations), "unknown operation '%s'", args[0]);
	trial.parameters = args[1] ? args[1] : "";
	trial.control = open(CONTROL_PATH, O_RDWR);
	trial.nth_fd = open("/proc/self/fail-nth", O_RDWR);
	require(trial.nth_fd >= 0, "this kernel has no fault injection");
	trial.buffer = buffer_new(SIZE);
	trial.source.scratch_fd = trial.target.scratch_fd = -1;
	do {
		trial.nth++;
		failures += !!operations[i].run();
		check_nothing_left();
	} while (trial.injected);
	printf("%s: %u allocations failed in turn; %u made it fail\n", args[0], trial.nth - 1,
	       failures);
	require(trial.nth > 1, "no allocation was reached");
}
