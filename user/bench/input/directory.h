/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_INPUT_DIRECTORY_H
#define BENCH_INPUT_DIRECTORY_H

#include "bench/input/tree.h"

/*
 * Adds what is below @path to @tree, in the order of the names, and follows no link. With @outline
 * it only counts the files' data against the limits.
 */
int directory_load(struct tree *tree, const char *path, bool outline, struct error *err);

#endif
