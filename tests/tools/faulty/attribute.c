// SPDX-License-Identifier: GPL-2.0
/* Programs that lose a change to a file's size, extents or mode. They write no data that is at risk. */
#include "faulty.h"

/* O_SYNC covers writes alone. */
static void attribute_size(bool mended)
{
	int fd = MUST(open("page", O_WRONLY | O_SYNC));

	MUST(ftruncate(fd, BLOCK_BYTES));
	if (mended)
		MUST(fsync(fd));
	acknowledge(1);
}

static void check_size(void)
{
	long size = size_of("page");

	EXPECT(!acknowledged() || size == BLOCK_BYTES, "the page still has %ld bytes", size);
}

/* Erases a block by punching a hole. */
static void attribute_hole(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));

	MUST(fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, BLOCK_BYTES, BLOCK_BYTES));
	if (mended)
		MUST(fsync(fd));
	acknowledge(1);
}

static void check_hole(void)
{
	EXPECT(!acknowledged() || versions_in("page", BLOCK_BYTES, BLOCK_BYTES).newest < 0,
	       "the erased block is back");
}

/* fdatasync() need not save the mode. */
static void attribute_mode(bool mended)
{
	int fd = MUST(open("page", O_WRONLY));

	MUST(fchmod(fd, 0400));
	MUST(mended ? fsync(fd) : fdatasync(fd));
	acknowledge(1);
}

static void check_mode(void)
{
	struct stat status;

	MUST(stat("page", &status));
	EXPECT(!acknowledged() || (status.st_mode & 0777) == 0400, "the page still has mode %o",
	       status.st_mode & 0777);
}

const struct program attribute_programs[] = {
	{ "attribute_size", prepare_page, attribute_size, check_size },
	{ "attribute_hole", prepare_page, attribute_hole, check_hole },
	{ "attribute_mode", prepare_page, attribute_mode, check_mode },
	{ 0 },
};
