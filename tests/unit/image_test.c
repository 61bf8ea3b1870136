// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "ctl/draft.h"
#include "ctl/image.h"
#include "lib/file.h"
#include "lib/units.h"

static struct image_file memory_file(uint64_t size)
{
	struct image_file file = { .fd = memfd_create("image", 0), .name = "image" };

	assert_int_equal(ftruncate(file.fd, (off_t)size), 0);
	return file;
}

static void data_is_copied_and_zeros_and_holes_are_not(UNUSED_STATE)
{
	static const off_t places[] = { 0, 4095, MIB - 1, 3 * MIB, TIB - 2 };
	struct image_file from = memory_file(TIB), to = memory_file(TIB);
	char found[3] = "";

	assert_int_equal(pwrite(from.fd, found, 1, 8 * MIB), 1);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		assert_int_equal(pwrite(from.fd, "ab", 2, places[i]), 2);
	assert_int_equal(image_copy(&from, &to, TIB, NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		assert_int_equal(pread(to.fd, found, 2, places[i]), 2);
		assert_string_equal(found, "ab");
	}
	assert_true(lseek(to.fd, 7 * MIB, SEEK_DATA) > (off_t)GIB);
}

static void nothing_is_written_past_the_capacity(UNUSED_STATE)
{
	struct image_file from = memory_file(0), to = memory_file(512);
	struct error err;

	assert_int_equal(pwrite(from.fd, "a", 1, 100), 1);
	assert_int_equal(image_copy(&from, &to, 512, NULL), 0);
	assert_int_equal(lseek(to.fd, 0, SEEK_END), 512);
	assert_int_equal(ftruncate(from.fd, MIB), 0);
	assert_refused(image_copy(&from, &to, 512, &err), EFBIG, "larger than the device");
}

static void assert_alone_with(const char *expected)
{
	char text[16];
	glob_t hidden;

	assert_int_equal(file_read(text, sizeof(text), "image"), 0);
	assert_string_equal(text, expected);
	assert_int_equal(glob(".??*", 0, NULL, &hidden), GLOB_NOMATCH);
}

static void start_draft(struct draft *draft, const char *path)
{
	make_file("image", "old");
	assert_int_equal(chmod("image", 0640), 0);
	assert_int_equal(draft_init(draft, path, NULL), 0);
	assert_int_equal(draft_open(draft, NULL), 0);
	assert_int_equal(write(draft->fd, "new", 3), 3);
}

static void a_draft_that_is_dropped_changes_nothing(UNUSED_STATE)
{
	struct draft draft;

	start_draft(&draft, "image");
	draft_close(&draft);
	assert_alone_with("old");
}

static void a_draft_replaces_the_target_of_a_link_and_keeps_its_mode(UNUSED_STATE)
{
	struct draft draft;
	struct stat st;

	assert_int_equal(symlink("image", "link"), 0);
	start_draft(&draft, "link");
	assert_int_equal(draft_commit(&draft, NULL), 0);
	draft_close(&draft);
	assert_alone_with("new");
	assert_int_equal(stat("image", &st), 0);
	assert_int_equal(st.st_mode & 0777, 0640);
}

static int begin_draft(struct draft *draft, const char *path, struct error *err)
{
	return draft_init(draft, path, err) ? -1 : draft_open(draft, err);
}

static void only_a_regular_file_is_replaced(UNUSED_STATE)
{
	struct draft draft;
	struct error err;

	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_int_equal(symlink("nowhere", "dangling"), 0);
	assert_refused(begin_draft(&draft, "fifo", &err), EINVAL, "not a regular file");
	assert_refused(begin_draft(&draft, "dangling", &err), ENOENT, "symbolic link");
	assert_refused(begin_draft(&draft, "missing/image", &err), ENOENT, "cannot create");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(data_is_copied_and_zeros_and_holes_are_not),
		cmocka_unit_test(nothing_is_written_past_the_capacity),
		cmocka_unit_test(a_draft_that_is_dropped_changes_nothing),
		cmocka_unit_test(a_draft_replaces_the_target_of_a_link_and_keeps_its_mode),
		cmocka_unit_test(only_a_regular_file_is_replaced),
	};

	return cmocka_run_group_tests(tests, enter_empty_dir, remove_empty_dir);
}
