/* SPDX-License-Identifier: GPL-2.0 */
/* All that the command line says, and the one table of options that fills it. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include "bench/plan/request.h"
#include "bench/report/report.h"
#include "lib/arguments.h"

enum action {
	ACTION_MEASURE,
	ACTION_REPORT,
	ACTION_COMPARE,
};

/* Strings point into argv. */
struct options {
	enum action action;
	struct request request;
	struct report_options report;
	const char *sharings, *patterns;
	bool json, csv, help, version;
	struct arguments arguments; /* the operands are those after the action's name */
};

/* The flags of a row. */
enum {
	OPTION_FOR_SAVED = 1 << 0, /* compare and report take it too */
	OPTION_NAMES_TARGET = 1 << 1, /* its data is the struct target_kind */
	OPTION_IS_VARY = 1 << 2, /* its text is short for --vary NAME=TEXT */
};

extern const struct option_table option_table;

/* Adds the options that have a save(), under their names with "_" for "-". */
void options_save(const struct options *options, struct pairs *settings);

#endif
