/* SPDX-License-Identifier: GPL-2.0 */
/* Results as JSON. */
#ifndef BENCH_RESULT_SAVE_H
#define BENCH_RESULT_SAVE_H

#include <stdio.h>

#include "bench/result/schema.h"

/* Writes @object, which @fields describes, as one document with the schema's version. */
void save_json(FILE *out, const struct field *fields, const void *object);

/* The circumstances of a result, as text: the environment, the settings, the first target. */
void result_circumstances(const struct result *result, struct pairs *circumstances);

#endif
