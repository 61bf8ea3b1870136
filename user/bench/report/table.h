/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a report as plain text, for the terminal and the page to lay out. */
#ifndef BENCH_REPORT_TABLE_H
#define BENCH_REPORT_TABLE_H

#include "bench/result/result.h"

#define TABLE_COLUMNS 14

#define OUTLIER_FOOTNOTE "* Outliers are kept in the results, and left out of these ratios."
#define GATE_TITLE "The gate, by the time for one operation"
#define NO_DIFFERENCES "The settings and the environment are the same."

struct table_row {
	char *cells[TABLE_COLUMNS];
	double bar, ideal_bar; /* shares of the full length; 0 for none */
	const struct comparison *comparison; /* that the row shows, if any */
};

/* The first row holds the headings. A column with nothing under its heading is not shown. */
struct table {
	struct table_row *rows;
	size_t nr_rows;
	char *above[TABLE_COLUMNS]; /* the first line of a heading that has two */
	bool is_text[TABLE_COLUMNS]; /* and so aligned to the left */
};

/* One of a level's figures, at the @offset that LEVEL() gives. */
#define LEVEL(member) offsetof(struct level_summary, member)
double level_value(const struct level *level, size_t offset);

/* Copies the cells, of which any may be NULL. The row lasts until the next is added. */
struct table_row *table_add_row(struct table *table, const char *const *cells, size_t count);
#define ADD_ROW(table, ...)                                   \
	table_add_row(table, (const char *[]){ __VA_ARGS__ }, \
		      sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *))

/* Sets *@cell to the number of workers, after the marks for outliers and for short samples. */
void table_mark_level(char **cell, const struct level *level);

bool table_shows(const struct table *table, size_t column);
void table_release(struct table *table);

/* A verdict in a word or two. */
const char *table_limit_name(enum bottleneck bottleneck);

/* The fastest first. It has no rows for a result with one variant. */
struct table table_of_variants(const struct result *result);

struct table table_of_levels(const struct run *run);
struct table table_of_phases(const struct run *run);
struct table table_of_dd(const struct run *run);
struct table table_of_experiments(const struct run *run);
struct table table_of_gate(const struct gate *gate);

/*
 * Takes the comparisons of one candidate and variant from *@next on, and advances it. Phases are
 * shown at the highest level only. Sets *@title.
 */
struct table table_of_comparisons(const struct comparisons *comparisons, size_t *next,
				  char **title);

bool comparisons_have_outliers(const struct comparisons *comparisons);

#endif
