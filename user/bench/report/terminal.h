/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out text in 80 columns. A paragraph's text is made safe for a terminal. */
#ifndef BENCH_REPORT_TERMINAL_H
#define BENCH_REPORT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#define TERMINAL_WIDTH 80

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
void terminal_end(struct terminal *terminal); /* by itself, a blank line */

/* Within a paragraph, and never wrapped, so that it can be copied. */
void terminal_verbatim(struct terminal *terminal, const char *text);

/* For text that is laid out elsewhere. The caller frees the safe copy. */
char *terminal_escape(const char *text);
void terminal_put(const struct terminal *terminal, enum style style, const char *text);
void terminal_style(const struct terminal *terminal, enum style style, bool on);

/* Counts characters, which is the width of all but a few scripts. */
size_t terminal_width_of(const char *text);

#endif
