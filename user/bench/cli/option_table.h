/* SPDX-License-Identifier: GPL-2.0 */
/* The one table of options, which drives both parsing and help. */
#ifndef BENCH_CLI_OPTION_TABLE_H
#define BENCH_CLI_OPTION_TABLE_H

#include "bench/cli/options.h"

struct option_spec;

typedef int option_setter(const struct option_spec *spec, void *field, const char *text,
			  struct error *err);

struct option_spec {
	const char *name;
	const char *argument; /* NULL for a flag */
	const char *help;
	option_setter *set;
	size_t offset; /* of its field in struct options */
	unsigned int needs; /* TAKES_*, if only some workloads take it */
	bool for_saved; /* compare and report take it too */
	uint64_t max; /* of a number */
	const char *heading; /* starts a group in the help */
};

/* Ends with a zeroed one. */
extern const struct option_spec option_specs[];

/* Adds "KEY=A,B,..." to @options->axes. */
int cli_add_axis(struct options *options, const char *text, struct error *err);

#endif
