// SPDX-License-Identifier: GPL-2.0
/* Programs that acknowledge a change to a directory which they have not synced. */
#include "faulty.h"

static void name_created(bool mended)
{
	int fd = MUST(open("page", O_WRONLY | O_CREAT, 0644));

	MUST(write(fd, data_of(1), PAGE_BYTES));
	MUST(fsync(fd));
	if (mended)
		sync_path(".");
	acknowledge(1);
}

static void check_created(void)
{
	if (acknowledged())
		check_page();
}

static void prepare_year(void)
{
	MUST(mkdir("year", 0755));
}

/* Syncs the file, its directory and the top one, but not the one between. */
static void name_parent(bool mended)
{
	MUST(mkdir("year/month", 0755));
	make_file("year/month/day", 1, RECORD_BYTES);
	sync_path("year/month/day");
	sync_path("year/month");
	sync_path(mended ? "year" : ".");
	acknowledge(1);
}

static void check_day(void)
{
	EXPECT(!acknowledged() || version_in("year/month/day", 0, RECORD_BYTES) == 1,
	       "year/month/day was acknowledged, and is not whole");
}

static void prepare_queue(void)
{
	MUST(mkdir("queue", 0755));
	for (int job = 1; job <= VERSIONS; job++)
		make_file(numbered("queue/", job), job, RECORD_BYTES);
}

/* A job that comes back would be done twice. */
static void name_removed(bool mended)
{
	for (int job = 1; job <= VERSIONS; job++) {
		make_noise();
		MUST(unlink(numbered("queue/", job)));
		if (mended)
			sync_path("queue");
		acknowledge(job);
	}
}

static void check_queue(void)
{
	for (int job = acknowledged(); job > 0; job--)
		EXPECT(size_of(numbered("queue/", job)) < 0, "job %d is back", job);
}

const struct program name_programs[] = {
	{ "name_created", NULL, name_created, check_created },
	{ "name_parent", prepare_year, name_parent, check_day },
	{ "name_removed", prepare_queue, name_removed, check_queue },
	{ 0 },
};
