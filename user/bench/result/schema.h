/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON documents as tables, which drive both writing and loading. See docs/results.md. */
#ifndef BENCH_RESULT_SCHEMA_H
#define BENCH_RESULT_SCHEMA_H

#include "bench/result/model.h"

#define RESULT_SCHEMA_VERSION 1

enum field_type {
	FIELD_NUMBER, /* double; NAN is null */
	FIELD_MEASURED, /* double; zero is null */
	FIELD_U64,
	FIELD_UINT,
	FIELD_BOOL,
	FIELD_STRING,
	FIELD_ENUM,
	FIELD_STRINGS,
	FIELD_PAIRS,
	FIELD_PAIRS_POINTER,
	FIELD_OBJECT,
	FIELD_POINTER,
	FIELD_ARRAY,
};

struct field {
	const char *name; /* NULL ends a table */
	size_t offset;
	enum field_type type;
	bool derived; /* written, and never loaded */
	bool required;
	bool (*known)(const void *parent); /* if it says no, the value is null */
	const char *const *names; /* of an enum's values; ends with NULL */
	const struct field *fields; /* of an object, or of an array's elements */
	size_t size; /* of what a pointer or an array holds */
	size_t count_offset;
	size_t most; /* elements that an array may have when it is loaded */
};

extern const struct field result_fields[], environment_fields[], result_diff_fields[];
/* Describes a pointer to a message. */
extern const struct field failure_fields[];
extern const char *const bottleneck_names[], *const resource_names[];
extern const char *const dd_destination_names[], *const dd_mode_names[];

#endif
