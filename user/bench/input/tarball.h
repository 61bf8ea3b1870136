/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_INPUT_TARBALL_H
#define BENCH_INPUT_TARBALL_H

#include "bench/input/reader.h"
#include "bench/input/tree.h"

/*
 * Adds the members of an archive to @tree. One that passes the tree's memory limit, or a limit of
 * tree.h, is refused. With @outline, the files' data is checked and counted but left out, so the
 * tree serves only for planning.
 */
int tarball_load(struct tree *tree, struct archive_file *file, bool outline, struct error *err);

#endif
