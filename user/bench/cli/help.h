/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CLI_HELP_H
#define BENCH_CLI_HELP_H

#include <stdio.h>

void cli_print_help(FILE *stream);

#endif
