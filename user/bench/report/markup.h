/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a page: its frame, text, tables and charts. No part runs a script or loads a file. */
#ifndef BENCH_REPORT_MARKUP_H
#define BENCH_REPORT_MARKUP_H

#include <stdio.h>

#include "bench/report/figure.h"
#include "bench/report/table.h"

void markup_begin(FILE *out, const char *title);
void markup_end(FILE *out);

/* Escaped, for an element's content. */
void markup_text(FILE *out, const char *text);

/* @tag may carry attributes: "p class=note". NULL @text gives no element. */
void markup_element(FILE *out, const char *tag, const char *text);

/* Comparisons get their intervals drawn. Releases @table. */
void markup_table(FILE *out, const char *caption, struct table table);

struct chart_bar {
	const char *kind; /* a class of the style sheet: raw, fs or dd */
	char *label;
	double value;
	struct figure figure;
};

struct chart_bars {
	struct chart_bar *items;
	size_t count;
};

/* Takes @label, and skips an unknown @value. */
void chart_bars_add(struct chart_bars *bars, const char *kind, char *label, double value,
		    struct figure figure);

/* Draws them, if there are any, and releases them. */
void chart_bars(FILE *out, const char *caption, struct chart_bars *bars);

void chart_scaling(FILE *out, const struct run *run);
void chart_interval(FILE *out, const struct comparison *comparison, double widest_ratio);

#endif
