/* SPDX-License-Identifier: GPL-2.0 */
/* A file that replaces its predecessor only when it is complete. Pipes and the like are just written. */
#ifndef BENCH_REPORT_OUTPUT_H
#define BENCH_REPORT_OUTPUT_H

#include <stdio.h>

#include "lib/error.h"

struct output {
	FILE *stream;
	const char *path;
	char *destination, *temporary; /* NULL when writing in place */
};

/* Whether output_open() would work. Leaves nothing behind, and does not open a pipe. */
int output_check(const char *path, struct error *err);

/* Fails if writing @path would replace @input. Either may be NULL. */
int output_spares(const char *path, const char *input, struct error *err);

int output_open(struct output *output, const char *path, struct error *err);
int output_commit(struct output *output, struct error *err);

#endif
