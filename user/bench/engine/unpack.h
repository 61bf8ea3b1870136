/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a tree into a directory. A stream does one thing at a time, whatever its engine. */
#ifndef BENCH_ENGINE_UNPACK_H
#define BENCH_ENGINE_UNPACK_H

#include "bench/engine/engine.h"
#include "bench/engine/tree_types.h"

struct unpack;

/* For ENGINE_URING or ENGINE_SYNC. All three are called by one thread. NULL on failure. */
struct unpack *unpack_open(enum engine engine, struct error *err);
void unpack_close(struct unpack *unpack);

/* Makes unpack_run() call @feed before each batch, with the number of entries in that. */
typedef int unpack_feed(void *context, size_t entries);
void unpack_set_feed(struct unpack *unpack, unpack_feed *feed, void *context);

/* Makes unpack_run() start the write-back of each file, and not wait for it. */
void unpack_start_writeback(struct unpack *unpack);

/* @dir_fd is an empty directory. The umask must take nothing from the tree's modes. */
int unpack_run(struct unpack *unpack, const struct tree *tree, int dir_fd, struct error *err);

#endif
