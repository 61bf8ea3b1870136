/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include <stdio.h>

#include "bench/plan/lists.h"
#include "bench/report/report.h"
#include "bench/target/target.h"
#include "bench/workload/workload.h"

#define MAX_AXES 8

/* A number that is 0, or a string that is NULL, was not given. Strings point into argv. */
struct options {
	const struct workload *workload;
	struct params params;
	struct target_request target;
	struct fs_spec fs;
	struct report_options report;
	struct levels levels;
	uint64_t repeat;
	const char *engine, *sharings, *patterns;
	bool no_sweep, test_verdict, json, csv, help, version;

	struct axis axes[MAX_AXES];
	size_t axis_count;

	/* "compare" or "report" in place of a workload, and its files. */
	const char *subcommand;
	char **operands;
	size_t operand_count;
};

/* Any failure is wrong usage. cli_release() follows even that. */
int cli_parse(struct options *options, int argc, char **argv, struct error *err);
void cli_release(struct options *options);

void cli_print_help(FILE *stream);

/* The index of @text in @names, if that is in the set @allowed; else -1. */
int cli_choose(const char *text, const char *const *names, unsigned int allowed, struct error *err);

#endif
