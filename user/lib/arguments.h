/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a command line by a table of options. The same rows give the help. */
#ifndef LIB_ARGUMENTS_H
#define LIB_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/error.h"
#include "lib/pairs.h"

#define MAX_OPTIONS 64

struct option_spec;

/* @text is NULL for a flag. The caller puts the option's name before the message. */
typedef int option_setter(const struct option_spec *spec, void *field, const char *text,
			  struct error *err);

struct option_spec {
	const char *name;
	const char *argument; /* its name in the help; NULL for a flag */
	const char *help;
	option_setter *set;
	size_t offset; /* of its field in the program's struct */
	char letter;
	unsigned int flags; /* for the program */
	const char *const *choices; /* the help shows them, and completion reads them there */

	/* The rest is for the program and its setters. */
	uint64_t max;
	const void *data;
	const char *heading;
	void (*save)(struct pairs *settings, const char *key, const void *field);
};

struct option_table {
	const struct option_spec *specs; /* ends with a zeroed one */
	/* For messages: what goes around an unknown option, and what a missing value is called. */
	const char *quote;
	const char *missing; /* NULL for the argument's name */
};

struct arguments {
	uint64_t given; /* a bit for each row */
	char **operands; /* ends with NULL */
	int operand_count;
};

/* Options and operands may come in any order. The operands take the place of @argv's pointers. */
int arguments_parse(const struct option_table *table, int argc, char **argv, void *fields,
		    struct arguments *arguments, struct error *err);

static inline bool arguments_have(const struct arguments *arguments,
				  const struct option_table *table, const struct option_spec *spec)
{
	return arguments->given >> (spec - table->specs) & 1;
}

/* For a bool, and for a const char *. */
option_setter option_set_flag, option_set_text;

/* Prints @lead, the name, @joint and the argument, and then the help from @column on. */
void option_print(FILE *stream, const struct option_spec *spec, const char *lead, char joint,
		  int column);

#endif
