// SPDX-License-Identifier: GPL-2.0
#include "bench/report/html_table.h"

#include <math.h>

#include "bench/report/chart.h"
#include "bench/report/markup.h"

/* One scale serves a whole table, and reaches from 1/this to this. */
static double widest_ratio(const struct table *table)
{
	double widest = 1.25;

	for (size_t i = 0; i < table->nr_rows; i++) {
		const struct comparison *row = table->rows[i].comparison;

		if (row && row->ratio > 0)
			widest = fmax(widest, 1.25 * fmax(row->ratio, 1 / row->ratio));
	}
	return widest;
}

static void put_row(FILE *out, const struct table *table, size_t index)
{
	static const char *const tags[2][2] = { { "th", "th class=text" },
						{ "td", "td class=text" } };
	const struct table_row *row = &table->rows[index];

	fputs("<tr>", out);
	for (size_t c = 0; c < TABLE_COLUMNS; c++)
		if (table_shows(table, c))
			markup_element(out, tags[index > 0][table->is_text[c]],
				       row->cells[c] ?: "");
	if (row->comparison) {
		fputs("<td>", out);
		chart_interval(out, row->comparison, widest_ratio(table));
		fputs("</td>", out);
	} else if (table->rows[1].comparison) {
		fputs("<th style=text-align:center>B = A</th>", out);
	}
	fputs("</tr>\n", out);
}

void html_table(FILE *out, const char *caption, struct table table)
{
	if (table.nr_rows > 1) {
		fputs("<section class=card>\n", out);
		markup_element(out, "h3", caption);
		fputs("<div class=scroll tabindex=0><table>\n", out);
		for (size_t i = 0; i < table.nr_rows; i++)
			put_row(out, &table, i);
		fputs("</table></div>\n</section>\n", out);
	}
	table_release(&table);
}
