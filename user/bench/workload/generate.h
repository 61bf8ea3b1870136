/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_WORKLOAD_GENERATE_H
#define BENCH_WORKLOAD_GENERATE_H

#include "bench/engine/tree.h"

/*
 * Fills an empty @tree with exactly @entries entries and @bytes of incompressible data, shaped
 * like a base system, and seals it. The same arguments give the same tree on every machine.
 */
int generate_tree(struct tree *tree, uint64_t entries, uint64_t bytes, struct error *err);

#endif
