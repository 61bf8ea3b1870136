/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_REPORT_HTML_TABLE_H
#define BENCH_REPORT_HTML_TABLE_H

#include <stdio.h>

#include "bench/report/table.h"

/* Comparisons get their intervals drawn. Releases @table. */
void html_table(FILE *out, const char *caption, struct table table);

#endif
