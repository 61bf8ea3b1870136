/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for people to read. An unknown one, NAN, is the empty string. */
#ifndef BENCH_REPORT_FIGURE_H
#define BENCH_REPORT_FIGURE_H

struct figure {
	char text[48];
};

struct figure figure_count(double value); /* 0.25, 12.5, 5,664, 12.5M */
struct figure figure_megabytes(double bytes); /* the same, in decimal megabytes */
struct figure figure_seconds(double seconds); /* 0.012, 1.25, 130 */
struct figure figure_duration(double seconds); /* 850 ns, 12.5 us, 1.25 s */
struct figure figure_percent(double share); /* 36% */
struct figure figure_tenths(double value); /* 1.9 */
struct figure figure_workers(unsigned int count);
struct figure figure_ratio(double value); /* 0.077, 1.87 */
struct figure figure_factor(double value); /* 1.87x, 13.2x */

#endif
