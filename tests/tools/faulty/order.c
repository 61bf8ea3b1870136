// SPDX-License-Identifier: GPL-2.0
/* Programs that take two changes to reach the disk in the order of their calls. */
#include "faulty.h"

static void prepare_index(void)
{
	make_file("data", 0, 0);
	make_file("index", 0, 0);
}

/* The index has a byte for each record. */
static void order_index(bool mended)
{
	int data = MUST(open("data", O_WRONLY | O_APPEND));
	int index = MUST(open("index", O_WRONLY | O_APPEND));

	for (int version = 1; version <= VERSIONS; version++) {
		MUST(write(data, data_of(version), RECORD_BYTES));
		if (mended)
			MUST(fdatasync(data));
		MUST(write(index, data_of(version), 1));
	}
}

static void check_index(void)
{
	for (int version = 1; version <= VERSIONS; version++)
		EXPECT(version_in("index", version - 1, 1) != version ||
			       version_in("data", (version - 1) * RECORD_BYTES, RECORD_BYTES) ==
				       version,
		       "record %d is in the index, and is not whole", version);
}

static void prepare_log_and_page(void)
{
	make_file("log", 0, BLOCK_BYTES);
	prepare_page();
}

/* The syncs are in the right order, but both come after both writes. */
static void order_page(bool mended)
{
	int log = MUST(open("log", O_WRONLY));
	int page = MUST(open("page", O_WRONLY));

	for (int version = 1; version <= VERSIONS; version++) {
		MUST(pwrite(log, data_of(version), BLOCK_BYTES, 0));
		if (mended)
			MUST(fsync(log));
		MUST(pwrite(page, data_of(version), PAGE_BYTES, 0));
		MUST(fsync(log));
		MUST(fsync(page));
	}
}

static void check_page_follows_log(void)
{
	int logged = versions_in("log", 0, BLOCK_BYTES).oldest;
	int stored = versions_in("page", 0, PAGE_BYTES).newest;

	EXPECT(stored <= logged, "the page has version %d, and the log %d", stored, logged);
}

static void prepare_header(void)
{
	make_file("store", 0, BLOCK_BYTES);
}

/* The first byte of a file names the latest block, which lies in space from fallocate(). */
static void order_header(bool mended)
{
	int fd = MUST(open("store", O_WRONLY));

	MUST(fallocate(fd, 0, 0, (VERSIONS + 1) * BLOCK_BYTES));
	MUST(fsync(fd));
	for (int version = 1; version <= VERSIONS; version++) {
		MUST(pwrite(fd, data_of(version), BLOCK_BYTES, version * BLOCK_BYTES));
		if (mended)
			MUST(fdatasync(fd));
		MUST(pwrite(fd, data_of(version), 1, 0));
		MUST(fdatasync(fd));
		acknowledge(version);
	}
}

static void check_header(void)
{
	int named = version_in("store", 0, 1);

	EXPECT(named >= acknowledged(), "the header names block %d, which is stale", named);
	EXPECT(version_in("store", named * BLOCK_BYTES, BLOCK_BYTES) == named,
	       "the header names block %d, which is not whole", named);
}

static void prepare_archive(void)
{
	prepare_page();
	MUST(mkdir("archive", 0755));
	MUST(mkdir("archive/old", 0755));
}

/* Moves a file by copying it, and syncs the copy's name but not its data. */
static void order_unlink(bool mended)
{
	int from = MUST(open("page", O_RDONLY));
	int directory = MUST(open("archive/old", O_RDONLY | O_DIRECTORY));
	int to = MUST(openat(directory, "page", O_WRONLY | O_CREAT, 0644));

	while (MUST(copy_file_range(from, NULL, to, NULL, PAGE_BYTES, 0)))
		;
	if (mended)
		MUST(fsync(to));
	MUST(fsync(directory));
	make_noise();
	MUST(unlink("page"));
	sync_path(".");
}

static void check_archive(void)
{
	EXPECT(version_in("page", 0, PAGE_BYTES) == 0 ||
		       version_in("archive/old/page", 0, PAGE_BYTES) == 0,
	       "neither the page nor its copy is whole");
}

const struct program order_programs[] = {
	{ "order_index", prepare_index, order_index, check_index },
	{ "order_page", prepare_log_and_page, order_page, check_page_follows_log },
	{ "order_header", prepare_header, order_header, check_header },
	{ "order_unlink", prepare_archive, order_unlink, check_archive },
	{ 0 },
};
