// SPDX-License-Identifier: GPL-2.0
/* What the checks share. */
#include <errno.h>
#include <limits.h>

#include "faulty.h"

int acknowledged(void)
{
	const char *path = getenv("MDRAM_OUTPUT");
	FILE *output = path ? fopen(path, "r") : NULL;
	char line[16];
	int last = 0;

	if (!output)
		err(EXIT_BROKEN, "$MDRAM_OUTPUT");
	while (fgets(line, sizeof(line), output))
		last = strtol(line, NULL, 10);
	fclose(output);
	return last;
}

long size_of(const char *path)
{
	struct stat status;

	if (!stat(path, &status))
		return status.st_size;
	if (errno != ENOENT)
		err(EXIT_BROKEN, "%s", path);
	return -1;
}

struct versions versions_in(const char *path, long offset, long bytes)
{
	struct versions found = { .oldest = INT_MAX, .newest = -1 };
	char data[PAGE_BYTES] = { 0 };

	if (size_of(path) > 0) {
		int fd = MUST(open(path, O_RDONLY));

		MUST(pread(fd, data, bytes, offset));
		close(fd);
	}
	for (long i = 0; i < bytes; i++) {
		int version = data[i] >= 'a' && data[i] <= 'z' ? data[i] - 'a' : -1;

		if (version < found.oldest)
			found.oldest = version;
		if (version > found.newest)
			found.newest = version;
	}
	return found;
}

int version_in(const char *path, long offset, long bytes)
{
	struct versions found = versions_in(path, offset, bytes);

	return found.oldest == found.newest ? found.oldest : -1;
}

void check_log(void)
{
	for (int version = acknowledged(); version > 0; version--)
		EXPECT(version_in("log", (version - 1) * RECORD_BYTES, RECORD_BYTES) == version,
		       "record %d was acknowledged, and is not whole", version);
}

void check_page(void)
{
	int oldest = versions_in("page", 0, PAGE_BYTES).oldest, promised = acknowledged();

	EXPECT(oldest >= promised, "the page has version %d, but %d was acknowledged", oldest,
	       promised);
}
