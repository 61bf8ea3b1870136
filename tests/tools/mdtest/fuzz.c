// SPDX-License-Identifier: GPL-2.0
/* Seeded arguments, mostly near the edges of what is valid, for every ioctl and sysfs file. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/mdram/settings.h"
#include "mdtest.h"

#define DEVICES 6
#define MAX_MEMORY CONTROL_MODULE_DIR "/parameters/max_memory"
/* Keeps a reservation of a random size from filling the machine. */
#define MEMORY_CAP "32M"

union argument {
	char reason[MDRAM_REASON_SIZE];
	struct mdram_create create;
	struct mdram_destroy destroy;
	struct mdram_resize resize;
	struct mdram_clone clone;
	struct mdram_rollback rollback;
	struct mdram_set set;
	struct mdram_seek seek;
	struct mdram_fault fault;
	struct mdram_record record;
	struct mdram_progress progress;
	struct mdram_replay replay;
	struct mdram_replay_parts replay_parts;
};

static const unsigned long commands[] = {
	MDRAM_IOC_CREATE,   MDRAM_IOC_DESTROY,	MDRAM_IOC_RESIZE, MDRAM_IOC_CLONE,
	MDRAM_IOC_ROLLBACK, MDRAM_IOC_SET,	MDRAM_IOC_SEEK,	  MDRAM_IOC_FAULT,
	MDRAM_IOC_RECORD,   MDRAM_IOC_PROGRESS, MDRAM_IOC_REPLAY, MDRAM_IOC_REPLAY_PARTS,
};

/* The last counts the writes to sysfs. */
static unsigned int accepted[ARRAY_SIZE(commands) + 1], refused[ARRAY_SIZE(commands) + 1];
static uint64_t state;
/* The latest. Its device may be gone. */
static int recording = -1;

static uint64_t pick(uint64_t bound)
{
	return random_below(&state, bound);
}

static uint64_t wild(void)
{
	uint64_t edge = pick(2) ? UINT64_C(1) << pick(64) : 0;

	return pick(4) ? edge + (pick(3) - 1) * (pick(2) ? 1 : SECTOR)
		       : random_next(&state) >> pick(64);
}

static uint64_t mostly(uint64_t plausible)
{
	return pick(8) ? plausible : wild();
}

static void pick_label(char label[MDRAM_LABEL_SIZE])
{
	static const char *const labels[] = { "",	"",    "",     "a",  "b",   "7",
					      "mdram1", "a/b", "%s%n", "..", "\xff" };

	snprintf(label, MDRAM_LABEL_SIZE, "%s", labels[pick(ARRAY_SIZE(labels))]);
	for (size_t i = 0, count = pick(8) ? 0 : MDRAM_LABEL_SIZE - pick(2); i < count; i++)
		label[i] = (char)(pick(64) ? 'a' + pick(26) : pick(256));
}

static void pick_failure_argument(unsigned long command, union argument *arg)
{
	uint32_t number = mostly(pick(DEVICES)), flag = mostly(pick(2)), zero = mostly(0);
	int32_t fd = (int32_t)mostly(recording);

	if (command == MDRAM_IOC_FAULT) {
		arg->fault = (struct mdram_fault){ .number = number, .flags = zero };
		arg->fault.kind = mostly(pick(MDRAM_FAULT_CORRUPT + 1));
		arg->fault.offset = mostly(pick(2) * PAGE);
		arg->fault.length = mostly(pick(2) * PAGE);
		arg->fault.count = mostly(pick(2));
	} else if (command == MDRAM_IOC_RECORD) {
		arg->record = (struct mdram_record){ .number = number, .flags = flag };
		arg->record.marker = pick(2) ? fd : 0;
		arg->record.limit = mostly(0);
	} else if (command == MDRAM_IOC_PROGRESS) {
		arg->progress = (struct mdram_progress){ .recording = fd, .flags = flag };
		arg->progress.flags |= pick(2) * MDRAM_PROGRESS_HOLD;
	} else if (command == MDRAM_IOC_REPLAY_PARTS) {
		static struct mdram_part part;

		part = (struct mdram_part){ .event = mostly(0) };
		part.offset = mostly(0);
		part.length = mostly(SECTOR);
		arg->replay_parts = (struct mdram_replay_parts){
			.number = number, .flags = zero, .recording = fd, .parts = (uintptr_t)&part
		};
		arg->replay_parts.count = pick(2);
	} else {
		arg->replay = (struct mdram_replay){ .number = number, .recording = fd };
		arg->replay.first = zero;
		arg->replay.count = mostly(0);
	}
}

static void pick_argument(unsigned long command, union argument *arg)
{
	uint64_t size = mostly(PAGE << pick(12));
	uint32_t first = mostly(pick(DEVICES)), second = mostly(pick(DEVICES));
	uint32_t flag = mostly(pick(2)), zero = mostly(0);

	memset(arg, 0, sizeof(*arg));
	if (command == MDRAM_IOC_CREATE) {
		arg->create = (struct mdram_create){ .size = size, .node = zero };
		arg->create.limit = mostly(0);
		arg->create.flags = mostly(pick(2) ? 0 : pick(32));
		arg->create.type = mostly(pick(2) ? 0 : pick(3));
		arg->create.sector_size = mostly(SECTOR * pick(3));
		pick_label(arg->create.label);
	} else if (command == MDRAM_IOC_DESTROY) {
		arg->destroy =
			(struct mdram_destroy){ .number = first, .flags = pick(4) ? flag : zero };
	} else if (command == MDRAM_IOC_RESIZE) {
		arg->resize = (struct mdram_resize){ .number = first, .flags = flag, .size = size };
	} else if (command == MDRAM_IOC_CLONE) {
		arg->clone =
			(struct mdram_clone){ .source = first, .flags = pick(2) ? flag : pick(64) };
		arg->clone.lose = mostly(pick(MDRAM_LOSE_TORN + 1));
		arg->clone.seed = wild();
		pick_label(arg->clone.label);
	} else if (command == MDRAM_IOC_ROLLBACK) {
		arg->rollback =
			(struct mdram_rollback){ .number = first, .source = second, .flags = zero };
		arg->rollback.reserved = mostly(0);
	} else if (command == MDRAM_IOC_SEEK) {
		arg->seek = (struct mdram_seek){ .number = first, .flags = zero, .offset = wild() };
	} else if (command != MDRAM_IOC_SET) {
		pick_failure_argument(command, arg);
	} else {
		arg->set = (struct mdram_set){ .number = first, .flags = flag, .reserved = zero };
		arg->set.setting = mostly(pick(settings_count));
		arg->set.value = pick(2) ? pick(2) : size;
		pick_label(arg->set.label);
	}
	memset(arg->reason, 'x', sizeof(arg->reason));
}

/* A stall would hold up the partition scan of a later call for ever. */
static void lift_stall(unsigned int number)
{
	file_write("0", CONTROL_SYSFS_DIR "/stall", number);
}

/* Whatever the driver accepted, the device must make sense. */
static void check_device(unsigned int number)
{
	const struct control_device device = { .number = number };
	uint64_t size = device_value(&device, "size_bytes"),
		 sector = device_value(&device, "sector_size"), sectors;

	must(file_read_u64(&sectors, "/sys/block/mdram%u/size", number));
	require(sector == 512 || sector == 1024 || sector == 2048 || sector == 4096,
		"sector size %" PRIu64, sector);
	require(size && size <= MDRAM_MAX_SIZE && size % sector == 0 && size == sectors * SECTOR,
		"size %" PRIu64, size);
}

static void adopt(int control, unsigned int number, int scratch)
{
	check_device(number);
	if (scratch >= 0) {
		unsigned long command = pick(2) ? MDRAM_IOC_KEEP : _IO(MDRAM_IOC_MAGIC, pick(256));

		require(!ioctl(scratch, command, wild()) == (command == MDRAM_IOC_KEEP),
			"scratch ioctl %#lx: %m", command);
		close(scratch);
	}
	if (number >= DEVICES)
		ioctl(control, MDRAM_IOC_DESTROY, &(struct mdram_destroy){ .number = number });
}

static void check_refusal(unsigned long command, const union argument *arg, size_t devices)
{
	static const int codes[] = { EINVAL, ENODEV,	 EBUSY, EEXIST, ENOSPC,
				     ENOMEM, EOPNOTSUPP, EROFS, EBADF };
	int code = errno;
	size_t i = 0;

	while (i < ARRAY_SIZE(codes) && codes[i] != code)
		i++;
	require(i < ARRAY_SIZE(codes), "ioctl %#lx: %s", command, strerror(code));
	require(memchr(arg->reason, 0, sizeof(arg->reason)), "ioctl %#lx: the reason has no end",
		command);
	require(code != EINVAL || *arg->reason, "ioctl %#lx: EINVAL with no reason", command);
	require(device_count() == devices, "ioctl %#lx failed, yet the devices changed", command);
}

static void call_well_formed(int control)
{
	size_t index = pick(ARRAY_SIZE(commands)), devices = device_count();
	unsigned long command = commands[index];
	union argument arg;

	pick_argument(command, &arg);
	if (ioctl(control, command, &arg)) {
		check_refusal(command, &arg, devices);
		refused[index]++;
		return;
	}
	accepted[index]++;
	if (command == MDRAM_IOC_CREATE)
		adopt(control, arg.create.number, arg.create.fd);
	else if (command == MDRAM_IOC_CLONE)
		adopt(control, arg.clone.number, arg.clone.fd);
	else if (command != MDRAM_IOC_DESTROY && command != MDRAM_IOC_PROGRESS)
		check_device(arg.resize.number);
	if (command == MDRAM_IOC_SET)
		lift_stall(arg.set.number);
	if (command == MDRAM_IOC_RECORD) {
		close(recording);
		recording = arg.record.fd;
	}
}

/* @page is followed by one that is not mapped. Each of these calls is wrong in some way. */
static void call_malformed(int control, char *page)
{
	unsigned long command = commands[pick(ARRAY_SIZE(commands))],
		      bare = command & ~IOCSIZE_MASK;
	size_t size = _IOC_SIZE(command), devices = device_count();
	struct mdram_create *valid = (struct mdram_create *)page;

	for (size_t i = 0; i < PAGE; i++)
		page[i] = (char)(1 + pick(255));
	require(ioctl(control, command, page) && errno != EFAULT, "noise was accepted");
	require(ioctl(control, command, page + PAGE - pick(size)) && errno == EFAULT,
		"a cut struct: %m");
	require(ioctl(control, bare | pick(MDRAM_REASON_SIZE + 8) << IOCSIZE_SHIFT, page) &&
			errno == EINVAL,
		"a short struct: %m");
	require(ioctl(control, bare | (size + 1 + pick(1000)) << IOCSIZE_SHIFT, page) &&
			errno == E2BIG,
		"unknown fields: %m");
	require(ioctl(control, _IOWR(MDRAM_IOC_MAGIC, 0x50 + pick(0xb0), struct mdram_set), page) &&
			errno == ENOTTY,
		"an unknown ioctl: %m");

	/* A device whose number cannot be returned must not stay. */
	*valid = (struct mdram_create){ .size = MIB, .flags = pick(2) ? MDRAM_CREATE_SCRATCH : 0 };
	must(mprotect(page, PAGE, PROT_READ));
	require(ioctl(control, MDRAM_IOC_CREATE, page) && errno == EFAULT,
		"a read-only struct: %m");
	must(mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	require(device_count_becomes(devices), "a malformed call changed the devices");
}

static size_t pick_text(char text[2 * PAGE])
{
	static const char *const words[] = { "",      "",	"",  "\n", "K",	 "GiB", "TB",
					     "queue", "global", "-", " ",  "0x", "%s" };
	size_t length = 0;

	if (!pick(6)) {
		length = 1 + pick(pick(4) ? 80 : 2 * PAGE);
		for (size_t i = 0; i < length; i++)
			text[i] = (char)(pick(4) ? '0' + pick(10) : pick(256));
		return length;
	}
	if (pick(4))
		length = sprintf(text, "%s%" PRIu64, pick(8) ? "" : words[pick(ARRAY_SIZE(words))],
				 pick(3) ? wild() : pick(2));
	return length + sprintf(text + length, "%s", words[pick(ARRAY_SIZE(words))]);
}

static void write_to_file(const char *path)
{
	char text[2 * PAGE], before[PAGE], after[PAGE];
	size_t length = pick_text(text);
	int fd = open(path, O_WRONLY);
	bool taken;

	must(file_read(before, sizeof(before), "%s", path));
	if (fd < 0) {
		require(errno == EACCES, "%s: %m", path);
		return;
	}
	taken = write(fd, text, length) >= 0;
	close(fd);
	must(file_read(after, sizeof(after), "%s", path));
	require(taken || !strcmp(before, after), "%s: a refused write changed '%s' to '%s'", path,
		before, after);
	(taken ? accepted : refused)[ARRAY_SIZE(commands)]++;
}

static void write_to_sysfs(void)
{
	unsigned int number = pick(DEVICES);
	char pattern[64];
	glob_t files;

	snprintf(pattern, sizeof(pattern), CONTROL_SYSFS_DIR "/*", number);
	glob(pick(4) ? pattern : CONTROL_MODULE_DIR "/parameters/*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		write_to_file(files.gl_pathv[i]);
	globfree(&files);
	lift_stall(number);
	must(file_write(MEMORY_CAP, MAX_MEMORY));
}

static bool has_all_outcomes(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++) {
		if (!accepted[i] || !refused[i])
			return false;
	}
	return true;
}

/* A rollback is seldom valid by chance, so a seed may need more than the calls that are asked for. */
void fuzz_main(char **args)
{
	char *page =
		mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int control = open(CONTROL_PATH, O_RDWR);

	must(control < 0 || page == MAP_FAILED || mprotect(page + PAGE, PAGE, PROT_NONE));
	must(file_write(MEMORY_CAP, MAX_MEMORY));
	state = number(args[0]);
	for (uint64_t calls = 1, least = number(args[1]);
	     calls <= least || (calls <= 10 * least && !has_all_outcomes()); calls++) {
		call_well_formed(control);
		if (calls % 16 == 0)
			write_to_sysfs();
		if (calls % 64 == 0)
			call_malformed(control, page);
	}
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++)
		printf("%s %zu: %u accepted, %u refused\n",
		       i < ARRAY_SIZE(commands) ? "ioctl" : "sysfs", i, accepted[i], refused[i]);
	require(has_all_outcomes(), "the arguments do not reach both outcomes");
}
