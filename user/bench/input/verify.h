/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_INPUT_VERIFY_H
#define BENCH_INPUT_VERIFY_H

#include "bench/input/tree.h"

/* Checks every entry's type, every byte of every file, holes included, and every link. */
int verify_tree(const struct tree *tree, int dir_fd, struct error *err);

/* Checks that the file @name is @size bytes long and holds @data. */
int verify_file(int dir_fd, const char *name, const char *data, uint64_t size, struct error *err);

#endif
