// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that take an overwrite to be atomic. The mended ones first save a spare copy, from which
 * a torn page can be restored.
 */
#include "faulty.h"

#define HALF_BYTES (PAGE_BYTES / 2)

static void prepare_spare(void)
{
	prepare_page();
	make_file("spare", 0, 0);
}

static void save_spare(int version)
{
	make_file("spare", version, PAGE_BYTES);
	sync_path("spare");
}

static bool has_spare(void)
{
	return version_in("spare", 0, PAGE_BYTES) >= acknowledged();
}

static void overwrite_8k(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));

	for (int version = 1; version <= VERSIONS; version++) {
		if (mended)
			save_spare(version);
		MUST(pwrite(fd, data_of(version), HALF_BYTES, 0));
		MUST(fsync(fd));
		acknowledge(version);
	}
}

static void check_first_half(void)
{
	EXPECT(version_in("page", 0, HALF_BYTES) >= acknowledged() || has_spare(),
	       "the page is torn or stale, and has no spare");
}

static void overwrite_halves(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));

	if (mended)
		save_spare(1);
	for (int half = 0; half < 2; half++)
		MUST(write(fd, data_of(1), HALF_BYTES));
	MUST(fsync(fd));
}

/* Fails for one shape of tear alone. */
static void check_halves(void)
{
	EXPECT(version_in("page", 0, HALF_BYTES) != 1 ||
		       version_in("page", HALF_BYTES, HALF_BYTES) != 0 || has_spare(),
	       "the first half is new, and the second old");
}

/* On a disk that has it, this is one write with the FUA flag. */
static void overwrite_direct(bool mended)
{
	int fd = MUST(open("page", O_WRONLY | O_DIRECT | O_DSYNC));

	if (mended)
		save_spare(1);
	MUST(write(fd, data_of(1), PAGE_BYTES));
	acknowledge(1);
}

static void check_whole_page(void)
{
	EXPECT(version_in("page", 0, PAGE_BYTES) >= acknowledged() || has_spare(),
	       "the page is torn or stale, and has no spare");
}

const struct program overwrite_programs[] = {
	{ "overwrite_8k", prepare_spare, overwrite_8k, check_first_half },
	{ "overwrite_halves", prepare_spare, overwrite_halves, check_halves },
	{ "overwrite_direct", prepare_spare, overwrite_direct, check_whole_page },
	{ 0 },
};
