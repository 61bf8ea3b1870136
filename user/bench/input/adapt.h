/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changes a sealed tree so that a filesystem can take it, and keeps its number of entries. The tree
 * itself is changed, so every engine, every variant and --verify see the same one.
 */
#ifndef BENCH_INPUT_ADAPT_H
#define BENCH_INPUT_ADAPT_H

#include "bench/input/tree.h"
#include "bench/result/result.h"

/* What a filesystem may lack. */
enum {
	LACKS_HARD_LINKS = 1 << 0,
	LACKS_SYMLINKS = 1 << 1,
	LACKS_MODES = 1 << 2,
	LACKS_TIMES = 1 << 3,
	LACKS_HOLES = 1 << 4,
	LACKS_ANY_NAME = 1 << 5, /* it refuses some names, or takes two for the same */
	LACKS_DIRECT_IO = 1 << 6,
};

struct fs_traits {
	unsigned int lacks;
	uint64_t block_size; /* the least that a file with data takes */
};

/* The entries that were changed, by cause. */
struct adaptation {
	uint64_t hard_links, symlinks, modes, times, holes, names;
};

/* Does without what @traits lacks, but for names. It may be repeated with more that is lacking. */
int adapt_tree(struct tree *tree, const struct fs_traits *traits, struct adaptation *changes,
	       struct error *err);

/* Tries every name in the new directory @path, and replaces those that fail. It leaves empty files. */
int adapt_names(struct tree *tree, const char *path, struct adaptation *changes, struct error *err);

void adapt_describe(const struct adaptation *changes, struct strings *notes);

#endif
