// SPDX-License-Identifier: GPL-2.0
#include "bench/report/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/array.h"
#include "lib/base/text.h"

#define MARGIN 8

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

void terminal_style(const struct terminal *terminal, enum style style, bool on)
{
	if (terminal->colour && style != STYLE_PLAIN)
		fprintf(terminal->out, "\033[%sm", on ? style_codes[style] : "0");
}

char *terminal_escape(const char *text)
{
	size_t size = TEXT_ESCAPED_SIZE(strlen(text));

	return text_escape(alloc_zeroed(1, size), size, text);
}

size_t terminal_width_of(const char *text)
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

void terminal_put(const struct terminal *terminal, enum style style, const char *text)
{
	terminal_style(terminal, style, true);
	fputs(text, terminal->out);
	terminal_style(terminal, style, false);
}

static void put(struct terminal *terminal, enum style style, const char *text)
{
	terminal_put(terminal, style, text);
	terminal->column += terminal_width_of(text);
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
	char *copy = terminal_escape(text ? text : "");

	for (char *rest = copy; rest && *rest;) {
		const char *word = strsep(&rest, " ");
		bool first = terminal->column < terminal->indent || !terminal->column;

		if (!first && terminal->column + 1 + terminal_width_of(word) > TERMINAL_WIDTH)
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
	char *copy = terminal_escape(text);

	move_to(terminal, terminal->indent);
	put(terminal, STYLE_PLAIN, copy);
	free(copy);
}
