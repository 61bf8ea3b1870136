// SPDX-License-Identifier: GPL-2.0
/* Makes a filesystem commit its journal again and again, with no new data. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mdtest.h"

void commit_main(char **args)
{
	int fd = open(args[0], O_RDONLY);

	require(fd >= 0, "%s: %m", args[0]);
	for (uint64_t left = number(args[1]); left; left--)
		must(fchmod(fd, left % 2 ? 0600 : 0644) || fsync(fd));
	close(fd);
}
