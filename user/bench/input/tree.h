/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A directory tree in memory, ready to be extracted any number of times at once.
 *
 * Members are added with tar's rules and resolved against each other here, never against a
 * filesystem. A sealed tree therefore holds only relative paths, each of whose parents is a
 * directory of the same tree, and an engine that creates them in order cannot be led outside.
 */
#ifndef BENCH_INPUT_TREE_H
#define BENCH_INPUT_TREE_H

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
	/* UTIME_OMIT for a directory that the archive only implies, and where times cannot be set. */
	struct timespec mtime;
	uint64_t size;
	/* The bytes of a dense file, or a symbolic link's target. */
	const char *data;
	/* A dense file with no @data yet stands for the random bytes of this seed. */
	uint64_t seed;
	bool sparse;
	size_t extent_count;
	const struct tree_extent *extents;
	/* The entry that creates this inode; set when the tree is sealed. */
	const char *first_path;
};

struct tree_entry {
	const char *path;
	struct tree_inode *inode;
};

struct tree {
	/* Once sealed: each directory, then its files, then its subdirectories. */
	struct tree_entry *entries;
	size_t count;
	/* The bytes of file data that one extraction writes. */
	uint64_t bytes;
	/* What the filesystem does: gives a file no less than this; stores holes as zeros. */
	uint64_t disk_block_size;
	bool disk_fills_holes;
	/* Members left out: devices, FIFOs and sockets; and names that lead outside. */
	uint64_t skipped_special;
	uint64_t skipped_unsafe;

	/* The paths of all entries together, those of implied directories included. */
	uint64_t path_bytes;
	/* All that the tree takes, or will take once it is sealed, is counted here beforehand. */
	uint64_t memory_used, memory_limit;

	struct tree_block *blocks;
	struct tree_index *index;
};

static inline bool tree_is_hard_link(const struct tree_entry *entry)
{
	return entry->path != entry->inode->first_path;
}

/* @mask is taken from every mode, as a umask is. The caller may then lower the memory limit. */
int tree_init(struct tree *tree, mode_t mask, struct error *err);
void tree_free(struct tree *tree);

/* Counts @size bytes against the memory limit, without taking them. */
int tree_count_memory(struct tree *tree, uint64_t size, struct error *err);

/* Counted, zeroed memory that lives as long as the tree, aligned for fast copying. NULL on failure. */
void *tree_alloc(struct tree *tree, uint64_t size, struct error *err);

/* Adds a copy of @inode, in place of any earlier member of that name. */
int tree_add(struct tree *tree, const char *name, const struct tree_inode *inode,
	     struct error *err);
int tree_add_hard_link(struct tree *tree, const char *name, const char *target, struct error *err);
int tree_seal(struct tree *tree, struct error *err);

/* Gives each file of a sealed tree that has only a seed its bytes. */
int tree_fill(struct tree *tree, struct error *err);

/* The bytes of a file that are not holes. */
uint64_t tree_data_bytes(const struct tree_inode *inode);

/* A hash of every name, mode and byte. It ends early, and is worthless, after a request to stop. */
uint64_t tree_fingerprint(const struct tree *tree);

/* The space that one extraction takes on a filesystem with blocks of at least @block_size. */
uint64_t tree_disk_bytes(const struct tree *tree, uint64_t block_size);

#endif
