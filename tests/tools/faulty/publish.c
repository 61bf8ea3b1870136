// SPDX-License-Identifier: GPL-2.0
/* Programs that give data its final name before they have synced it. */
#include <sys/uio.h>

#include "faulty.h"

/* ext4 hides this one: it writes a file's data before a rename that replaces another. */
static void publish_replace(bool mended)
{
	for (int version = 1; version <= VERSIONS; version++) {
		int fd = MUST(open("page.tmp", O_WRONLY | O_CREAT | O_EXCL, 0644));

		MUST(write(fd, data_of(version), PAGE_BYTES));
		if (mended)
			MUST(fsync(fd));
		close(fd);
		MUST(rename("page.tmp", "page"));
		sync_path(".");
	}
}

static void check_replaced(void)
{
	EXPECT(version_in("page", 0, PAGE_BYTES) >= 0, "the page is not whole");
}

static void prepare_mailbox(void)
{
	MUST(mkdir("tmp", 0755));
	MUST(mkdir("new", 0755));
}

/* Delivers mail. The name under which it was written differs in each run, and is gone at the end. */
static void publish_link(bool mended)
{
	for (int version = 1; version <= VERSIONS; version++) {
		char name[] = "tmp/XXXXXX", *data = data_of(version);
		struct iovec parts[] = { { data, 100 }, { data, RECORD_BYTES - 100 } };
		int fd = MUST(mkstemp(name));

		MUST(writev(fd, parts, 2));
		if (mended)
			MUST(fsync(fd));
		close(fd);
		MUST(link(name, numbered("new/", version)));
		sync_path("new");
		MUST(unlink(name));
	}
}

static void check_mailbox(void)
{
	for (int version = 1; version <= VERSIONS; version++) {
		const char *name = numbered("new/", version);

		EXPECT(size_of(name) < 0 || version_in(name, 0, RECORD_BYTES) == version,
		       "%s is not whole", name);
	}
}

/* Renames a directory of three files, of which the second was not synced. */
static void publish_directory(bool mended)
{
	MUST(mkdir("staging", 0755));
	for (int part = 1; part <= VERSIONS; part++) {
		int fd = MUST(open(numbered("staging/", part), O_WRONLY | O_CREAT, 0644));

		make_noise();
		MUST(write(fd, data_of(part), RECORD_BYTES));
		if (mended || part != 2)
			MUST(fsync(fd));
		close(fd);
	}
	sync_path("staging");
	MUST(rename("staging", "release"));
	sync_path(".");
}

static void check_release(void)
{
	if (size_of("release") < 0)
		return;
	for (int part = 1; part <= VERSIONS; part++)
		EXPECT(version_in(numbered("release/", part), 0, RECORD_BYTES) == part,
		       "release/%d is not whole", part);
}

const struct program publish_programs[] = {
	{ "publish_replace", prepare_page, publish_replace, check_replaced },
	{ "publish_link", prepare_mailbox, publish_link, check_mailbox },
	{ "publish_directory", NULL, publish_directory, check_release },
	{ 0 },
};
