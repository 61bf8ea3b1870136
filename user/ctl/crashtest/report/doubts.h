/* SPDX-License-Identifier: GPL-2.0 */
/* The reasons why a test in which nothing fails may prove little. */
#ifndef CTL_CRASHTEST_REPORT_DOUBTS_H
#define CTL_CRASHTEST_REPORT_DOUBTS_H

#include "ctl/crashtest/report/result.h"

struct doubts {
	int reads; /* an inotify descriptor for the files outside the disk that the command wrote, or -1 */
	struct strings outside; /* by the number of their watch, less 1 */
	const char *read_outside; /* one of those that a check has read, for the caller to set */
	struct strings synced;
	bool has_written, seems_buffered, has_printed;
	bool has_read_output, has_read_disk; /* some check */
	size_t unclear;
	char *reliance;
	const char *blind_spot;
};

#define DOUBTS_NONE ((struct doubts){ .reads = -1 })

/* For each run, before its states are checked. */
void doubts_add_run(struct doubts *doubts, const struct history *history, bool is_first);

void doubts_add_finding(struct doubts *doubts, const struct finding *finding);

/* One of the files outside the disk that anyone has read since the last call, or NULL. */
const char *doubts_take_read(const struct doubts *doubts);

/* Adds the result's weaknesses and notes, once all else is in it. */
void doubts_conclude(const struct doubts *doubts, const struct crashtest_request *request,
		     struct crash_result *result);

void doubts_release(struct doubts *doubts);

#endif
