/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_REPORT_TEXT_TABLE_H
#define BENCH_REPORT_TEXT_TABLE_H

#include "bench/report/table.h"
#include "bench/report/terminal.h"

/* Starts and ends at the start of a line. Prints nothing if the table has only headings. */
void text_table(const struct terminal *terminal, const struct table *table);

#endif
