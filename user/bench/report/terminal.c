// SPDX-License-Identifier: GPL-2.0
#include "bench/report/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/array.h"
#include "lib/text.h"

#define WIDTH 80
#define MARGIN 8
#define GAP 2
#define SHORTEST_BAR 5
#define LONGEST_BAR 30

static const char *const style_codes[] = {
	[STYLE_STRONG] = "1",  [STYLE_FAINT] = "2",	 [STYLE_BAR] = "36",
	[STYLE_GOOD] = "1;32", [STYLE_WARNING] = "1;33",
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* The program never sets its locale, so this follows the variables' precedence itself. */
static bool locale_is_utf8(void)
{
	static const char *const names[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = variable(names[i]);

		if (value)
			return strcasestr(value, "utf-8") || strcasestr(value, "utf8");
	}
	return false;
}

struct terminal terminal_for(FILE *out)
{
	const char *type = variable("TERM");
	bool capable = isatty(fileno(out)) && !(type && !strcmp(type, "dumb"));

	return (struct terminal){
		.out = out,
		.colour = capable && !variable("NO_COLOR"),
		.unicode = capable && locale_is_utf8(),
	};
}

static void set_style(const struct terminal *terminal, enum style style, bool on)
{
	if (terminal->colour && style != STYLE_PLAIN)
		fprintf(terminal->out, "\033[%sm", on ? style_codes[style] : "0");
}

static char *escaped(const char *text)
{
	size_t size = TEXT_ESCAPED_SIZE(strlen(text));

	return text_escape(alloc_grow(NULL, 0, size), size, text);
}

/* Counts characters, which is the width of all but a few scripts. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void move_to(struct terminal *terminal, size_t column)
{
	for (; terminal->column < column; terminal->column++)
		fputc(' ', terminal->out);
}

static void put(struct terminal *terminal, enum style style, const char *text)
{
	set_style(terminal, style, true);
	fputs(text, terminal->out);
	set_style(terminal, style, false);
	terminal->column += width_of(text);
}

void terminal_end(struct terminal *terminal)
{
	fputc('\n', terminal->out);
	terminal->column = 0;
}

void terminal_begin(struct terminal *terminal, enum style style, const char *label)
{
	terminal->indent = label ? MARGIN : 0;
	if (label)
		put(terminal, style, label);
}

void terminal_words(struct terminal *terminal, enum style style, const char *text)
{
	char *copy = escaped(text ? text : "");

	for (char *rest = copy; rest && *rest;) {
		const char *word = strsep(&rest, " ");
		bool first = terminal->column < terminal->indent || !terminal->column;

		if (!first && terminal->column + 1 + width_of(word) > WIDTH)
			terminal_end(terminal);
		else if (!first)
			move_to(terminal, terminal->column + 1);
		move_to(terminal, terminal->indent);
		put(terminal, style, word);
	}
	free(copy);
}

void terminal_verbatim(struct terminal *terminal, const char *text)
{
	char *copy = escaped(text);

	move_to(terminal, terminal->indent);
	put(terminal, STYLE_PLAIN, copy);
	free(copy);
}

/* The part that was reached, in eighths of a cell where possible, then dots up to the ideal. */
static void put_bar(struct terminal *terminal, const struct table_row *row, size_t room)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	long steps = terminal->unicode ? 8 : 1;
	long length = lround(fmax(row->bar * (double)room * (double)steps, 1));
	long ideal = lround(row->ideal_bar * (double)room);

	set_style(terminal, STYLE_BAR, true);
	for (long i = 0; i < length / steps; i++)
		fputs(terminal->unicode ? "█" : "#", terminal->out);
	fputs(eighths[length % steps], terminal->out);
	set_style(terminal, STYLE_BAR, false);
	set_style(terminal, STYLE_FAINT, true);
	for (long i = (length + steps - 1) / steps; i < ideal; i++)
		fputs(terminal->unicode ? "·" : ".", terminal->out);
	set_style(terminal, STYLE_FAINT, false);
}

struct layout {
	size_t widths[TABLE_COLUMNS]; /* 0 for a column that is not shown */
	size_t gap, total;
};

static struct layout lay_out(const struct table *table)
{
	struct layout layout = { .gap = GAP };
	size_t shown = 0, reserve = table->rows[1].bar > 0 ? SHORTEST_BAR + 1 : 0;

	for (size_t c = 0; c < TABLE_COLUMNS; c++) {
		if (!table_shows(table, c))
			continue;
		for (size_t r = 0; r < table->nr_rows; r++) {
			char *cell = escaped(table->rows[r].cells[c] ?: "");

			if (width_of(cell) > layout.widths[c])
				layout.widths[c] = width_of(cell);
			free(cell);
		}
		layout.total += layout.widths[c];
		shown++;
	}
	if (layout.total + shown * GAP + reserve > WIDTH + GAP)
		layout.gap = 1;
	layout.total += shown ? (shown - 1) * layout.gap : 0;
	/* A first column that is too wide overflows, and the rest of its row goes on the next line. */
	if (layout.total > WIDTH && layout.total - WIDTH < layout.widths[0] && table->is_text[0]) {
		layout.widths[0] -= layout.total - WIDTH;
		layout.total = WIDTH;
	}
	return layout;
}

static void put_row(struct terminal *terminal, const struct table *table, size_t index,
		    const struct layout *layout)
{
	const struct table_row *row = &table->rows[index];
	bool undecided = row->comparison && !row->comparison->significant;
	size_t start = 0;

	for (size_t c = 0; c < TABLE_COLUMNS; c++) {
		char *cell;

		if (!layout->widths[c])
			continue;
		cell = escaped(row->cells[c] ?: "");
		if (*cell && start && terminal->column >= start)
			terminal_end(terminal);
		if (*cell) {
			move_to(terminal,
				start + (table->is_text[c] ? 0
							   : layout->widths[c] - width_of(cell)));
			put(terminal,
			    !index	? STYLE_STRONG
			    : undecided ? STYLE_FAINT
					: STYLE_PLAIN,
			    cell);
		}
		free(cell);
		start += layout->widths[c] + layout->gap;
	}
	if (row->bar > 0 && layout->total + 1 + SHORTEST_BAR <= WIDTH) {
		size_t room = WIDTH - layout->total - 1;

		move_to(terminal, layout->total + 1);
		put_bar(terminal, row, room < LONGEST_BAR ? room : LONGEST_BAR);
	}
	terminal_end(terminal);
}

bool terminal_table(struct terminal *terminal, const struct table *table)
{
	struct layout layout;

	if (table->nr_rows < 2)
		return false;
	layout = lay_out(table);
	for (size_t i = 0; i < table->nr_rows; i++)
		put_row(terminal, table, i, &layout);
	return true;
}
