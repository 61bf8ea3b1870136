/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out text in 80 columns. Whatever is printed through here is made safe for a terminal. */
#ifndef BENCH_REPORT_TERMINAL_H
#define BENCH_REPORT_TERMINAL_H

#include <stdio.h>

#include "bench/report/table.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_BAR,
	STYLE_GOOD,
	STYLE_WARNING,
};

struct terminal {
	FILE *out;
	bool colour, unicode;
	size_t column, indent;
};

/* Anything but a terminal gets plain ASCII decoration. */
struct terminal terminal_for(FILE *out);

/* A paragraph: a label in the margin, then words that wrap beside it. NULL text is skipped. */
void terminal_begin(struct terminal *terminal, enum style style, const char *label);
void terminal_words(struct terminal *terminal, enum style style, const char *text);
void terminal_end(struct terminal *terminal);

/* Within a paragraph, and never wrapped, so that it can be copied. */
void terminal_verbatim(struct terminal *terminal, const char *text);

/* Prints nothing, and returns false, if the table has only headings. */
bool terminal_table(struct terminal *terminal, const struct table *table);

#endif
