/* SPDX-License-Identifier: GPL-2.0 */
/* What a crash test says: its progress on standard error, and its findings on standard output. */
#ifndef CTL_CRASHTEST_REPORT_H
#define CTL_CRASHTEST_REPORT_H

#include <stdbool.h>

#include "ctl/crashtest/plan.h"

struct json_object;

/* The caller sets the first group, and zeroes the rest. */
struct crash_report {
	const struct history *history;
	const struct crash_plan *plan;
	uint64_t seed;
	bool json;

	size_t checked, failed;
	struct json_object *failures; /* with @json */
	uint64_t start_ns;
};

void crash_report_begin(struct crash_report *report);

/* These two take the plan's states in turn. @cause is a phrase; @output is the check's. */
void crash_report_pass(struct crash_report *report);
void crash_report_failure(struct crash_report *report, const char *cause, const char *output);

/* Needed after crash_report_begin(). Gives the findings if all states were checked. */
void crash_report_end(struct crash_report *report);

#endif
