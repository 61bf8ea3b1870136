/* SPDX-License-Identifier: GPL-2.0 */
/* The lines and notes of a report as plain text, for the terminal and the page to lay out. */
#ifndef BENCH_REPORT_DESCRIBE_H
#define BENCH_REPORT_DESCRIBE_H

#include "bench/result/result.h"

/* One line each, for the caller to free. */
char *describe_input(const struct result *result);
char *describe_machine(const struct environment *environment);
char *describe_target(const struct run *run);
char *describe_raw(const struct run *run);

/* For the caller to free; NULL if the list is empty. */
char *describe_list(const struct strings *list, const char *before, const char *separator,
		    const char *after);

/* For the caller to free: "2.5x as fast (2.3 to 2.7): its name". */
char *describe_remedy(const struct remedy *remedy);

/* Adds sentences on each remedy that is not shown to be a gain. */
void describe_other_remedies(const struct run *run, struct strings *sentences);

/* Adds the run's notes, and the reasons for what it could not measure. */
void describe_notes(const struct run *run, struct strings *notes);

#endif
