/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of a page's charts of curves: axes from zero, a grid, and a key. */
#ifndef BENCH_REPORT_PLOT_H
#define BENCH_REPORT_PLOT_H

#include <stdio.h>

/* The plot's edges within the chart's 440 by 290 units. */
#define PLOT_LEFT 58.0
#define PLOT_RIGHT 425.0
#define PLOT_TOP 30.0
#define PLOT_BOTTOM 248.0

struct plot {
	double x_max, y_max;
};

/* Makes room for a point, whose @y may be unknown. */
void plot_extend(struct plot *plot, double x, double y);

double plot_x(const struct plot *plot, double x);
double plot_y(const struct plot *plot, double y);

/* Opens the SVG, and draws all but the ticks of the x axis. Neither text is the user's. */
void plot_begin(FILE *out, const struct plot *plot, const char *title, const char *x_name);
void plot_tick(FILE *out, const struct plot *plot, double x, const char *text);
/* Round numbers, no closer than @least_step. */
void plot_ticks(FILE *out, const struct plot *plot, double least_step);

/* Opens a group in the colour of curve @index; and the entry for that in a key. */
void plot_begin_curve(FILE *out, size_t index);
void plot_key_entry(FILE *out, size_t index, const char *text);

#endif
