/* SPDX-License-Identifier: GPL-2.0 */
/* The writers. A failure to write shows in the stream's error flag. */
#ifndef BENCH_REPORT_FORMATS_H
#define BENCH_REPORT_FORMATS_H

#include <stdio.h>

#include "bench/result/result.h"

void text_write_result(FILE *out, const struct result *result);
void text_write_diff(FILE *out, const struct result_diff *diff);

void csv_write_result(FILE *out, const struct result *result);
void csv_write_diff(FILE *out, const struct result_diff *diff);

void html_write_result(FILE *out, const struct result *result);
void html_write_diff(FILE *out, const struct result_diff *diff);

#endif
