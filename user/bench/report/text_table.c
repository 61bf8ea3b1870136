// SPDX-License-Identifier: GPL-2.0
#include "bench/report/text_table.h"

#include <err.h>
#include <libsmartcols.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHORTEST_BAR 5
#define LONGEST_BAR 30

struct layout {
	char *lines;
	size_t width, first_width; /* of the table, and of its first column */
};

/* libsmartcols fails only for want of memory. */
static void check(int status)
{
	if (status)
		errx(EXIT_FAILURE, "out of memory");
}

static void add_line(struct libscols_table *columns, char *const *cells)
{
	struct libscols_line *line = alloc_check(scols_table_new_line(columns, NULL));

	for (size_t c = 0; c < TABLE_COLUMNS; c++)
		check(scols_line_refer_data(line, c, terminal_escape(cells[c] ?: "")));
}

/* A line for each row, after one for the tops of the headings, which may be blank. */
static struct libscols_table *columns_of(const struct table *table)
{
	struct libscols_table *columns = alloc_check(scols_new_table());

	scols_table_enable_noheadings(columns, true); /* they are the first row */
	scols_table_set_termforce(columns, SCOLS_TERMFORCE_NEVER);
	for (size_t c = 0; c < TABLE_COLUMNS; c++)
		alloc_check(scols_table_new_column(
			columns, "", 0,
			(table->is_text[c] ? 0 : SCOLS_FL_RIGHT) |
				(table_shows(table, c) ? 0 : SCOLS_FL_HIDDEN)));
	add_line(columns, table->above);
	for (size_t r = 0; r < table->nr_rows; r++)
		add_line(columns, table->rows[r].cells);
	return columns;
}

/*
 * The library measures text by the locale. The cells are UTF-8, and the program's locale is C.
 * Version 2.38 loops for ever on bytes that the locale cannot decode, unless it may escape them.
 */
static void lay_out(struct layout *layout, struct libscols_table *columns, const char *gap)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);

	free(layout->lines);
	*layout = (struct layout){ 0 };
	scols_table_enable_noencoding(columns, utf8 != NULL);
	check(scols_table_set_column_separator(columns, gap));
	check(scols_print_table_to_string(columns, &layout->lines));
	uselocale(before);
	if (utf8)
		freelocale(utf8);
	for (size_t c = 0; c < TABLE_COLUMNS; c++) {
		const struct libscols_column *column = scols_table_get_column(columns, c);

		if (!scols_column_is_hidden(column))
			layout->width +=
				(layout->width ? strlen(gap) : 0) + scols_column_get_width(column);
	}
	layout->first_width = scols_column_get_width(scols_table_get_column(columns, 0));
}

/*
 * A first cell may be a command, which is never cut or wrapped. One that is wider than @width moves
 * to @above, for a line of its own.
 */
static void narrow_first_column(struct libscols_table *columns, size_t width, char **above)
{
	scols_column_set_whint(scols_table_get_column(columns, 0), (double)width);
	for (size_t r = 0; r + 1 < scols_table_get_nlines(columns); r++) {
		struct libscols_cell *cell =
			scols_line_get_cell(scols_table_get_line(columns, r + 1), 0);

		if (terminal_width_of(scols_cell_get_data(cell)) > width) {
			string_set(&above[r], "%s", scols_cell_get_data(cell));
			check(scols_cell_set_data(cell, ""));
		}
	}
}

static struct layout fit(const struct table *table, char **above)
{
	size_t for_bars = table->rows[1].bar > 0 ? 1 + SHORTEST_BAR : 0;
	struct libscols_table *columns = columns_of(table);
	struct layout layout = { 0 };

	lay_out(&layout, columns, "  ");
	if (layout.width + for_bars > TERMINAL_WIDTH)
		lay_out(&layout, columns, " ");
	if (layout.width > TERMINAL_WIDTH && table->is_text[0] &&
	    layout.width - TERMINAL_WIDTH < layout.first_width) {
		narrow_first_column(columns, layout.first_width - (layout.width - TERMINAL_WIDTH),
				    above);
		lay_out(&layout, columns, " ");
	}
	scols_unref_table(columns);
	return layout;
}

/* The part that was reached, in eighths of a cell where possible, then dots up to the ideal. */
static void put_bar(const struct terminal *terminal, const struct table_row *row, size_t room)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	long steps = terminal->unicode ? 8 : 1;
	long length = lround(fmax(row->bar * (double)room * (double)steps, 1));
	long ideal = lround(row->ideal_bar * (double)room);

	terminal_style(terminal, STYLE_BAR, true);
	for (long i = 0; i < length / steps; i++)
		fputs(terminal->unicode ? "█" : "#", terminal->out);
	fputs(eighths[length % steps], terminal->out);
	terminal_style(terminal, STYLE_BAR, false);
	terminal_style(terminal, STYLE_FAINT, true);
	for (long i = (length + steps - 1) / steps; i < ideal; i++)
		fputs(terminal->unicode ? "·" : ".", terminal->out);
	terminal_style(terminal, STYLE_FAINT, false);
}

static enum style style_of(const struct table *table, size_t index)
{
	const struct comparison *comparison = table->rows[index].comparison;

	if (!index)
		return STYLE_STRONG;
	return comparison && !comparison->significant ? STYLE_FAINT : STYLE_PLAIN;
}

/* The library pads empty cells, even at the end of a line. */
static char *trim_end(char *line)
{
	for (size_t length = strlen(line); length && line[length - 1] == ' '; length--)
		line[length - 1] = '\0';
	return line;
}

static const char *next_line(char **rest)
{
	return *rest ? trim_end(strsep(rest, "\n")) : "";
}

static void put_row(const struct terminal *terminal, const struct table *table, size_t index,
		    const char *line, size_t width)
{
	const struct table_row *row = &table->rows[index];

	terminal_put(terminal, style_of(table, index), line);
	if (row->bar > 0 && width + 1 + SHORTEST_BAR <= TERMINAL_WIDTH) {
		fprintf(terminal->out, "%*s", (int)(width + 1 - terminal_width_of(line)), "");
		put_bar(terminal, row, MIN(TERMINAL_WIDTH - width - 1, LONGEST_BAR));
	}
	fputc('\n', terminal->out);
}

void text_table(const struct terminal *terminal, const struct table *table)
{
	struct layout layout;
	char **above, *rest;
	const char *line;

	if (table->nr_rows < 2)
		return;
	above = alloc_zeroed(table->nr_rows, sizeof(*above));
	layout = fit(table, above);
	rest = layout.lines;
	line = next_line(&rest);
	if (*line)
		put_row(terminal, table, 0, line, layout.width);
	for (size_t i = 0; i < table->nr_rows; i++) {
		line = next_line(&rest);
		if (above[i])
			put_row(terminal, table, i, above[i], layout.width);
		if (!above[i] || *line)
			put_row(terminal, table, i, line, layout.width);
		free(above[i]);
	}
	free(above);
	free(layout.lines);
}
