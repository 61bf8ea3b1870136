// SPDX-License-Identifier: GPL-2.0
/* What the programs share. No bug is here. */
#include <string.h>

#include "faulty.h"

long must(long result, const char *what)
{
	if (result < 0)
		err(EXIT_BROKEN, "%s", what);
	return result;
}

char *data_of(int version)
{
	static _Alignas(BLOCK_BYTES) char data[PAGE_BYTES];

	return memset(data, 'a' + version, sizeof(data));
}

const char *numbered(const char *stem, int number)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s%d", stem, number);
	return name;
}

void make_file(const char *path, int version, long bytes)
{
	int fd = MUST(open(path, O_WRONLY | O_CREAT, 0644));

	MUST(write(fd, data_of(version), bytes));
	close(fd);
}

void sync_path(const char *path)
{
	int fd = MUST(open(path, O_RDONLY));

	MUST(fsync(fd));
	close(fd);
}

void make_noise(void)
{
	int fd = MUST(open("noise/trace", O_WRONLY | O_CREAT | O_APPEND, 0644));

	MUST(write(fd, data_of(0), 100));
	close(fd);
	make_file("noise/cache", 0, RECORD_BYTES);
}

void acknowledge(int version)
{
	MUST(dprintf(STDOUT_FILENO, "%d\n", version));
}

void prepare_log(void)
{
	make_file("log", 0, 0);
}

void prepare_page(void)
{
	make_file("page", 0, PAGE_BYTES);
}
