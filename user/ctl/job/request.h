/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asks of mdramctl run. */
#ifndef CTL_JOB_REQUEST_H
#define CTL_JOB_REQUEST_H

#include "lib/base/optional.h"

/* The exit statuses of env(1). */
#define JOB_FAILED 125
#define JOB_CANNOT_RUN 126
#define JOB_NOT_FOUND 127

/* Any of the strings may be NULL. */
struct job_request {
	const char *from; /* a device or an image */
	struct optional size, limit, tune;
	const char *fs, *mkfs_options, *mount_options;
	const char *at;
	const char *user;
	char **command; /* the last of main()'s arguments */
};

#endif
