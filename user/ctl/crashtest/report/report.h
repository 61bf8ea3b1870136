/* SPDX-License-Identifier: GPL-2.0 */
/* What a crash test says: its progress on standard error, and its result in each format. */
#ifndef CTL_CRASHTEST_REPORT_REPORT_H
#define CTL_CRASHTEST_REPORT_REPORT_H

#include <stdio.h>

#include "ctl/crashtest/report/result.h"

/* One line that changes on a terminal, and otherwise a few. */
void report_progress(size_t done, size_t total, size_t failed);

/* Erases that line, and then prints one to standard error. The format's arguments are users' text. */
__attribute__((format(printf, 1, 2))) void report_say(const char *format, ...);

/* For people. */
void report_print(FILE *stream, const struct crash_result *result);
void report_print_cause(FILE *stream, const struct cause *cause);
void report_print_output(FILE *stream, const char *output);

/* Prints the result to standard output, and its weaknesses and notes to standard error. */
void report_conclude(const struct crash_result *result, bool as_json);

#endif
