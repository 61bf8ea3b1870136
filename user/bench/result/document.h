/* SPDX-License-Identifier: GPL-2.0 */
/* Results as JSON, out and in. */
#ifndef BENCH_RESULT_DOCUMENT_H
#define BENCH_RESULT_DOCUMENT_H

#include <stdio.h>

#include "bench/result/result.h"
#include "bench/result/schema.h"
#include "lib/error.h"

/* Writes @object, which @fields describes, as one document with the schema's version. */
void document_write(FILE *out, const struct field *fields, const void *object);

/* The circumstances of a result, as text: the environment, the settings, the first target. */
void document_describe(const struct result *result, struct pairs *description);

/* These load the measured fields only; analysis_run() does the rest. NULL on failure. */
struct result *document_parse(const char *text, size_t length, struct error *err);
struct result *document_load(const char *path, struct error *err);

#endif
