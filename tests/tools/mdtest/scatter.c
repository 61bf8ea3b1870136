// SPDX-License-Identifier: GPL-2.0
/* Writes blocks at a stride, goes on past ENOSPC, and prints how many were written. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mdtest.h"

void scatter_main(char **args)
{
	uint64_t size = number(args[1]), stride = number(args[2]), count = number(args[3]);
	char *block = memset(buffer_new(size), 'x', size);
	int fd = device_open(args[0]);
	uint64_t written = 0;

	for (uint64_t i = 0; i < count; i++) {
		bool done = pwrite(fd, block, size, (off_t)(i * stride)) == (ssize_t)size;

		require(done || errno == ENOSPC, "%s: %m", args[0]);
		written += done;
	}
	printf("%" PRIu64 "\n", written);
	close(fd);
	free(block);
}
