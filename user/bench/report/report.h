/* SPDX-License-Identifier: GPL-2.0 */
/* The outputs. They format a result that analysis_run() has completed, and compute nothing. */
#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "bench/result.h"

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_CSV,
};

struct report_options {
	enum report_format format; /* of standard output */
	const char *json_path; /* --output */
	const char *html_path; /* --html */
};

/*
 * Each of these prints its own errors and returns an exit status. An output that fails does not
 * stop the others, and a file is replaced only by a complete one.
 */

/* Whether the files can be written: ask before measuring. */
int report_check(const struct report_options *options);

/* @result->error is recorded, but neither printed to standard error nor counted as a failure. */
int report_emit(const struct result *result, const struct report_options *options);

/* mdbench report */
int report_saved(const char *path, const struct report_options *options);

/* mdbench compare; @paths[0] is the baseline */
int report_compare(char *const *paths, size_t count, const struct report_options *options);

#endif
