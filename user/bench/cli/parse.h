/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the command line, and refuses options that do not go together. */
#ifndef BENCH_CLI_PARSE_H
#define BENCH_CLI_PARSE_H

#include "bench/cli/options.h"

/* Any failure is wrong usage. cli_release() follows even that. */
int cli_parse(struct options *options, int argc, char **argv, struct error *err);
void cli_release(struct options *options);

#endif
