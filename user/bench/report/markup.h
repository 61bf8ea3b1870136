/* SPDX-License-Identifier: GPL-2.0 */
/* A page's frame, style sheet and text. No part of a page runs a script or loads a file. */
#ifndef BENCH_REPORT_MARKUP_H
#define BENCH_REPORT_MARKUP_H

#include <stdio.h>

void markup_begin(FILE *out, const char *title);
void markup_end(FILE *out);

/* @tag may carry attributes: "p class=note". NULL @text gives no element. */
void markup_element(FILE *out, const char *tag, const char *text);

#endif
