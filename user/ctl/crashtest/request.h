/* SPDX-License-Identifier: GPL-2.0 */
/* What a crash test is asked to do. */
#ifndef CTL_CRASHTEST_REQUEST_H
#define CTL_CRASHTEST_REQUEST_H

#include <stdbool.h>

#include "lib/base/optional.h"

struct crashtest_request {
	char **command;
	const char *prepare, *check; /* lines of shell; the first may be NULL */
	const char *user; /* or NULL */

	const char *from; /* a device or an image; with NULL, the next three make a new disk */
	struct optional size, sector_size;
	const char *mkfs_options;
	const char *fs, *mount_options;

	struct optional
		schedules; /* a set of choices. By default, those that can make a difference */
	struct optional states, seed, max_recording, jobs;
	struct optional check_timeout, time_limit; /* nanoseconds, or 0 for none */
	bool portable, fail_fast;

	const char *save, *bundle, *junit; /* paths, or NULL */
	bool json;

	const char *replay; /* a bundle to open, in place of a test */
	struct optional state;
	bool shell;
};

#endif
