/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Extraction by real tar processes. They read an archive written from the tree, not the user's,
 * so that they too decompress nothing and meet no name that leads outside.
 */
#ifndef BENCH_ENGINE_TAR_H
#define BENCH_ENGINE_TAR_H

#include "bench/engine/tree_types.h"
#include "lib/base/error.h"

/* Returns a file in memory that children inherit, or -1. Fails if tar is not GNU's. */
int tar_pack(const struct tree *tree, struct error *err);

/* @slot is as for child_run(), and @cgroup as in struct command. */
int tar_unpack(int archive_fd, const char *dir, const char *cgroup, unsigned int slot,
	       struct error *err);

#endif
