/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory tree in memory, ready to be extracted any number of times at once.
 *
 * Members are added with tar's rules and resolved against each other here, never against a
 * filesystem. A sealed tree therefore holds only relative paths, each of whose parents is a
 * directory of the same tree, and an engine that creates them in order cannot be led outside.
 */
#ifndef BENCH_ENGINE_TREE_H
#define BENCH_ENGINE_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "lib/error.h"

#define TREE_MAX_BYTES (8ULL << 30)
#define TREE_MAX_ENTRIES 1000000U
#define TREE_MAX_DEPTH 256U

enum tree_type {
	TREE_DIRECTORY,
	TREE_FILE,
	TREE_SYMLINK,
};

/* A run of bytes in a sparse file. */
struct tree_extent {
	uint64_t offset;
	uint64_t length;
	const char *data;
};

/* What hard links share. */
struct tree_inode {
	enum tree_type type;
	mode_t mode;
	/* UTIME_OMIT for a directory that the archive only implies. */
	struct timespec mtime;
	uint64_t size;
	/* The bytes of a dense file, or a symbolic link's target. */
	const char *data;
	bool sparse;
	size_t extent_count;
	const struct tree_extent *extents;
	/* The entry that creates this inode; set when the tree is sealed. */
	const char *first_path;
};

struct tree_entry {
	const char *path;
	const struct tree_inode *inode;
};

struct tree {
	/* Once sealed: each directory, then its files, then its subdirectories. */
	struct tree_entry *entries;
	size_t count;
	/* The bytes of file data that one extraction writes. */
	uint64_t bytes;
	/* Members left out: devices, FIFOs and sockets; and names that lead outside. */
	uint64_t skipped_special;
	uint64_t skipped_unsafe;

	struct tree_block *blocks;
	struct tree_index *index;
};

static inline bool tree_is_hard_link(const struct tree_entry *entry)
{
	return entry->path != entry->inode->first_path;
}

/* @mask is taken from every mode, as a umask is. */
int tree_init(struct tree *tree, mode_t mask, struct error *err);
void tree_free(struct tree *tree);

/* Zeroed memory that lives as long as the tree, aligned for fast copying. NULL if there is none. */
void *tree_alloc(struct tree *tree, uint64_t size);

/* Adds a copy of @inode, in place of any earlier member of that name. */
int tree_add(struct tree *tree, const char *name, const struct tree_inode *inode,
	     struct error *err);
int tree_add_hard_link(struct tree *tree, const char *name, const char *target, struct error *err);
int tree_seal(struct tree *tree, struct error *err);

/* A hash of every name, mode and byte. */
uint64_t tree_fingerprint(const struct tree *tree);

/* The space that one extraction takes on a filesystem with blocks of @block_size. */
uint64_t tree_disk_bytes(const struct tree *tree, uint64_t block_size);

#endif
