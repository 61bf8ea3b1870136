/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_INPUT_TARBALL_H
#define BENCH_INPUT_TARBALL_H

#include "bench/input/tree.h"

/*
 * Decodes a tar archive, compressed or not, into an empty @tree and seals it. One that passes the
 * tree's memory limit, or a limit of tree.h, is refused.
 *
 * If *@outline is true, the files' data is checked and counted but left out, so the tree serves only
 * for planning. A pipe cannot be read again: its data is kept, and *@outline becomes false.
 */
int tarball_load(struct tree *tree, const char *path, bool *outline, struct error *err);

#endif
