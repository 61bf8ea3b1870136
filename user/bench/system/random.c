// SPDX-License-Identifier: GPL-2.0
#include "bench/system/random.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/random.h>

#include "bench/system/stop.h"
#include "lib/base/units.h"

int random_fill_large(uint64_t seed, char *buffer, uint64_t size, struct error *err)
{
	for (uint64_t done = 0; done < size; done += MIB) {
		if (stop_check(err))
			return -1;
		random_fill(&seed, buffer + done, MIN(size - done, MIB));
	}
	return 0;
}

int random_path(char path[PATH_MAX], const char *parent, int room)
{
	uint64_t serial;

	if (getrandom(&serial, sizeof(serial), GRND_INSECURE) < 0)
		return -1;
	if (snprintf(path, PATH_MAX, "%s/mdbench.%010" PRIx64, parent[1] ? parent : "",
		     serial >> 24) < PATH_MAX - room)
		return 0;
	errno = ENAMETOOLONG;
	return -1;
}
