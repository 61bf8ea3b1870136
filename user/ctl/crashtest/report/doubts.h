/* SPDX-License-Identifier: GPL-2.0 */
/* The reasons why a test in which nothing fails may prove little. */
#ifndef CTL_CRASHTEST_REPORT_DOUBTS_H
#define CTL_CRASHTEST_REPORT_DOUBTS_H

#include "ctl/crashtest/report/result.h"

/* A zeroed one has none. */
struct doubts {
	struct strings outside,
		synced; /* the files outside the disk that the command wrote, and synced */
	const char *read_outside; /* one of those that a check has read */
	int reads; /* an inotify descriptor while they are watched */
	struct map watches; /* from a watch to the index of its file */
	bool has_written, seems_buffered, has_printed, has_written_errors;
	bool has_read_output, has_read_disk; /* some check */
	size_t unclear;
	char *reliance;
	const char *blind_spot;
};

/* For each run, before its states are checked. */
void doubts_add_run(struct doubts *doubts, const struct history *history, bool is_first);

void doubts_add_finding(struct doubts *doubts, const struct finding *finding);

/* These stand on each side of the checks. */
void doubts_watch(struct doubts *doubts);
void doubts_unwatch(struct doubts *doubts);

/* Adds the result's weaknesses and notes, once all else is in it. */
void doubts_conclude(const struct doubts *doubts, const struct crashtest_request *request,
		     struct crash_result *result);

void doubts_release(struct doubts *doubts);

#endif
