/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_WORKLOAD_TARBALL_H
#define BENCH_WORKLOAD_TARBALL_H

#include "bench/engine/tree.h"

/*
 * Decodes a tar archive, compressed or not, into an empty @tree and seals it. One whose data
 * would take more than @memory bytes, or that passes a limit of tree.h, is refused.
 */
int tarball_load(struct tree *tree, const char *path, uint64_t memory, struct error *err);

#endif
