// SPDX-License-Identifier: GPL-2.0
/* Programs that add records to a log. */
#include "faulty.h"

/* Takes one write() to be atomic. The mended one writes a longer log, and renames it. */
static void append_torn(bool mended)
{
	for (int version = 1; version <= VERSIONS; version++) {
		int fd = MUST(open(mended ? "new" : "log", O_WRONLY | O_CREAT | O_APPEND, 0644));

		for (int record = mended ? 1 : version; record <= version; record++)
			MUST(write(fd, data_of(record), RECORD_BYTES));
		MUST(fsync(fd));
		close(fd);
		if (mended) {
			MUST(rename("new", "log"));
			sync_path(".");
		}
		acknowledge(version);
	}
}

static void check_whole_records(void)
{
	long size = size_of("log");

	EXPECT(size % RECORD_BYTES == 0, "the log has %ld bytes", size);
	check_log();
}

/* Of 20 commits, the 13th alone is acknowledged before its sync. */
static void append_one_early(bool mended)
{
	int fd = MUST(open("log", O_WRONLY | O_APPEND));

	for (int version = 1; version <= 20; version++) {
		bool early = !mended && version == 13;

		MUST(write(fd, data_of(version), RECORD_BYTES));
		if (early)
			acknowledge(version);
		MUST(fdatasync(fd));
		if (!early)
			acknowledge(version);
	}
}

/* Syncs while the end of the record is still in stdio's buffer. */
static void append_stdio(bool mended)
{
	for (int version = 1; version <= VERSIONS; version++) {
		FILE *log = fopen("log", "a");

		if (!log || !fwrite(data_of(version), RECORD_BYTES, 1, log))
			err(EXIT_BROKEN, "log");
		if (mended)
			MUST(fflush(log));
		MUST(fsync(fileno(log)));
		MUST(fclose(log));
		make_noise();
		acknowledge(version);
	}
}

static void prepare_rotation(void)
{
	make_file("current", 0, 0);
}

/* Writes to a file that was renamed while open, and syncs the one that has taken its name. */
static void append_rotated(bool mended)
{
	int fd = MUST(open("current", O_WRONLY | O_APPEND));

	MUST(rename("current", "log"));
	prepare_rotation();
	sync_path(".");
	for (int version = 1; version <= VERSIONS; version++) {
		MUST(write(fd, data_of(version), RECORD_BYTES));
		sync_path(mended ? "log" : "current");
		acknowledge(version);
	}
}

const struct program append_programs[] = {
	{ "append_torn", prepare_log, append_torn, check_whole_records },
	{ "append_one_early", prepare_log, append_one_early, check_log },
	{ "append_stdio", prepare_log, append_stdio, check_log },
	{ "append_rotated", prepare_rotation, append_rotated, check_log },
	{ 0 },
};
