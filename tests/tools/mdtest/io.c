// SPDX-License-Identifier: GPL-2.0
/*
 * Runs steps on a device or a file, many for one program start. A step is one argument:
 *
 *   write OFFSET LENGTH DATA     DATA is a letter, which names a pattern, or zeros, or uniform
 *   check OFFSET LENGTH DATA
 *   store OFFSET LENGTH DATA     writes through a mapping, with no msync
 *   discard | zero | punch | unmap OFFSET LENGTH
 *   flood OFFSET LENGTH DATA     writes until an error, checks what it wrote, prints the bytes
 *   flush
 *   block SIZE                   bytes for each call from here on; 1M at first
 *   buffered | sync | nowait | batch | poll      the way from here on; direct and sync at first
 *   fua | atomic                 likewise, for writes alone
 *
 * A step that ends with "gives ENOSPC" must fail so. "gives ok/EAGAIN" allows either.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sector.h"
#include "transfer.h"

#define MAX_BLOCK (16 * MIB)

#ifndef FALLOC_FL_WRITE_ZEROES
#define FALLOC_FL_WRITE_ZEROES 0x80
#endif

struct session {
	int fd;
	enum way way;
	int write_flags;
	struct rings rings;
	char *buffer;
	size_t block;
};

struct range {
	uint64_t offset, length, stamp;
};

/* Stops at the first error, with the bytes before it in @range->length. */
static int move(struct session *session, struct range *range, bool write)
{
	for (uint64_t done = 0; done < range->length; done += session->block) {
		struct transfer transfer = {
			.fd = session->fd,
			.write = write,
			.buffer = session->buffer,
			.offset = range->offset + done,
			.length = session->block < range->length - done ? session->block
									: range->length - done,
			.flags = write ? session->write_flags : 0,
		};
		int code;

		/* Before a read, so that a sector that the driver leaves alone cannot pass. */
		if (write)
			sectors_fill(transfer.buffer, transfer.offset, transfer.length, 0,
				     range->stamp);
		else
			memset(transfer.buffer, 0xee, transfer.length);
		code = transfer_run(&session->rings, session->way, &transfer);
		if (code) {
			range->length = done;
			return code;
		}
		if (!write)
			sectors_check(transfer.buffer, transfer.offset, transfer.length, 0,
				      range->stamp);
	}
	return 0;
}

static int flood(struct session *session, struct range *range)
{
	int code = move(session, range, true);

	require(!move(session, range, false), "cannot read back what was written");
	printf("%" PRIu64 "\n", range->length);
	return code;
}

static int store(const struct session *session, const struct range *range)
{
	char *map = mmap(NULL, range->length, PROT_READ | PROT_WRITE, MAP_SHARED, session->fd,
			 (off_t)range->offset);

	if (map == MAP_FAILED)
		return errno;
	sectors_fill(map, range->offset, range->length, 0, range->stamp);
	return munmap(map, range->length) ? errno : 0;
}

static uint64_t parse_stamp(const char *word)
{
	if (!word || !strcmp(word, "zeros"))
		return STAMP_ZERO;
	if (!strcmp(word, "uniform"))
		return STAMP_UNIFORM;
	require(!word[1], "unknown data '%s'", word);
	return (unsigned char)*word;
}

static int run_on_range(struct session *session, char **words)
{
	struct range range = { number(words[1]), number(words[2]), parse_stamp(words[3]) };
	bool is_unmap = !strcmp(words[0], "unmap");

	if (!strcmp(words[0], "write") || !strcmp(words[0], "check"))
		return move(session, &range, !strcmp(words[0], "write"));
	if (!strcmp(words[0], "store"))
		return store(session, &range);
	if (!strcmp(words[0], "flood"))
		return flood(session, &range);
	if (!strcmp(words[0], "discard"))
		return device_clear(session->fd, BLKDISCARD, range.offset, range.length);
	if (!strcmp(words[0], "zero"))
		return device_clear(session->fd, BLKZEROOUT, range.offset, range.length);
	require(is_unmap || !strcmp(words[0], "punch"), "unknown step '%s'", words[0]);
	return fallocate(session->fd,
			 is_unmap ? FALLOC_FL_WRITE_ZEROES
				  : FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			 (off_t)range.offset, (off_t)range.length)
		       ? errno
		       : 0;
}

static void set_block(struct session *session, size_t block)
{
	require(block && block <= MAX_BLOCK, "the block size is out of range");
	free(session->buffer);
	session->buffer = buffer_new(block);
	session->block = block;
}

static int run_words(struct session *session, char **words)
{
	static const char *const ways[WAY_COUNT] = { "sync", "nowait", "batch", "poll" };

	for (enum way way = 0; way < WAY_COUNT; way++) {
		if (!strcmp(words[0], ways[way])) {
			session->way = way;
			session->write_flags = 0;
			return 0;
		}
	}
	if (!strcmp(words[0], "fua") || !strcmp(words[0], "atomic")) {
		session->way = WAY_BATCH;
		session->write_flags = !strcmp(words[0], "fua") ? RWF_DSYNC : RWF_ATOMIC;
		return 0;
	}
	if (!strcmp(words[0], "buffered"))
		return fcntl(session->fd, F_SETFL, 0) ? errno : 0;
	if (!strcmp(words[0], "flush"))
		return fsync(session->fd) ? errno : 0;
	if (strcmp(words[0], "block") != 0)
		return run_on_range(session, words);
	set_block(session, number(words[1]));
	return 0;
}

static void run_step(struct session *session, const char *step)
{
	char text[128], *words[5] = { 0 }, *rest = text, *expected;
	const char *outcome;
	int code;

	snprintf(text, sizeof(text), "%s", step);
	expected = strstr(text, " gives ");
	if (expected)
		*expected++ = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strsep(&rest, " ");
	code = run_words(session, words);
	outcome = code ? strerrorname_np(code) : "ok";
	require(expected ? !!strstr(expected, outcome) : !code, "'%s' gave %s", step, outcome);
}

void io_main(char **args)
{
	int flags = O_RDWR | (strncmp(*args, "/dev/", strlen("/dev/")) ? O_CREAT : 0);
	struct session session = { .fd = open(*args, flags, 0600) };

	if (session.fd < 0 && errno == EROFS)
		session.fd = open(*args, O_RDONLY);
	require(session.fd >= 0, "%s: %m", *args);
	if (strcmp(args[1], "buffered") != 0)
		must(fcntl(session.fd, F_SETFL, O_DIRECT));
	set_block(&session, MIB);
	while (*++args)
		run_step(&session, *args);
	rings_close(&session.rings);
	free(session.buffer);
	must(close(session.fd));
}
