/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_INPUT_GENERATE_H
#define BENCH_INPUT_GENERATE_H

#include "bench/input/tree.h"

/* The most memory that an entry takes, apart from its data. */
#define GENERATE_ENTRY_BYTES 384

/*
 * Fills an empty @tree with exactly @entries entries and @bytes of incompressible data, shaped
 * like a base system, and seals it. The same arguments give the same tree on every machine.
 * The data takes no memory until tree_fill().
 */
int generate_tree(struct tree *tree, uint64_t entries, uint64_t bytes, struct error *err);

#endif
