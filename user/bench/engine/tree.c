// SPDX-License-Identifier: GPL-2.0
#include "bench/engine/tree.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BLOCK_BYTES (8ULL << 20)
#define CACHE_LINE 64
#define PAGE_BYTES 4096
#define INODE_DISK_BYTES 512
#define BUCKETS (1U << 17)

struct tree_block {
	struct tree_block *next;
	uint64_t size;
	uint64_t used;
};

struct node {
	char *path;
	size_t length;
	struct tree_inode *inode;
	struct node *first_child, *last_child, *sibling;
	struct node *next_in_bucket;
};

/* Finds members by path until the tree is sealed. */
struct tree_index {
	mode_t mask;
	struct node root;
	struct node *buckets[BUCKETS];
};

static uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}

static struct tree_block *add_block(struct tree *tree, uint64_t payload)
{
	bool own = payload > BLOCK_BYTES / 16;
	uint64_t size = own ? payload + PAGE_BYTES : BLOCK_BYTES;
	/* A large file gets a block of its own, behind the one that is being filled. */
	struct tree_block **place = own && tree->blocks ? &tree->blocks->next : &tree->blocks;
	struct tree_block *block =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (block == MAP_FAILED)
		return NULL;
	madvise(block, size, MADV_HUGEPAGE);
	/* Copying these page tables would slow every start of a program. */
	madvise(block, size, MADV_DONTFORK);
	*block = (struct tree_block){ .next = *place, .size = size, .used = sizeof(*block) };
	*place = block;
	return block;
}

void *tree_alloc(struct tree *tree, uint64_t size)
{
	uint64_t alignment = size >= 1024 ? CACHE_LINE : sizeof(uint64_t);
	struct tree_block *block = tree->blocks;
	uint64_t start;

	if (size >= 32ULL * PAGE_BYTES)
		alignment = PAGE_BYTES;
	if (!block || round_up(block->used, alignment) + size > block->size)
		block = add_block(tree, size);
	if (!block)
		return NULL;
	start = round_up(block->used, alignment);
	block->used = start + size;
	return (char *)block + start;
}

static int no_memory(struct error *err)
{
	return error_set(err, ENOMEM, "not enough memory to hold the tree");
}

int tree_init(struct tree *tree, mode_t mask, struct error *err)
{
	*tree = (struct tree){ .index = calloc(1, sizeof(*tree->index)) };
	if (!tree->index)
		return no_memory(err);
	tree->index->mask = mask;
	return 0;
}

void tree_free(struct tree *tree)
{
	while (tree->blocks) {
		struct tree_block *block = tree->blocks;

		tree->blocks = block->next;
		munmap(block, block->size);
	}
	free(tree->index);
	*tree = (struct tree){ 0 };
}

enum name_kind {
	NAME_GOOD,
	NAME_ESCAPES,
	NAME_TOO_LONG,
	NAME_TOO_DEEP
};

/* Drops leading and doubled slashes and "." components, as tar does. */
static enum name_kind clean_name(const char *name, char path[PATH_MAX])
{
	size_t used = 0, depth = 0;

	for (size_t length; *name; name += length + (name[length] == '/')) {
		length = strcspn(name, "/");
		if (length == 0 || (length == 1 && name[0] == '.'))
			continue;
		if (length == 2 && name[0] == '.' && name[1] == '.')
			return NAME_ESCAPES;
		if (++depth > TREE_MAX_DEPTH)
			return NAME_TOO_DEEP;
		if (length > NAME_MAX || used + 1 + length >= PATH_MAX)
			return NAME_TOO_LONG;
		if (used)
			path[used++] = '/';
		memcpy(path + used, name, length);
		used += length;
	}
	path[used] = '\0';
	return NAME_GOOD;
}

static struct node **bucket(struct tree *tree, const char *path, size_t length)
{
	return &tree->index->buckets[XXH3_64bits(path, length) % BUCKETS];
}

static struct node *find_node(struct tree *tree, const char *path, size_t length)
{
	struct node *node = *bucket(tree, path, length);

	while (node && (node->length != length || memcmp(node->path, path, length) != 0))
		node = node->next_in_bucket;
	return node;
}

static struct node *add_node(struct tree *tree, struct node *parent, const char *path,
			     size_t length, struct error *err)
{
	struct node **head = bucket(tree, path, length);
	struct node *node;

	if (tree->count == TREE_MAX_ENTRIES) {
		error_format(err, E2BIG, "more than the limit of %u entries", TREE_MAX_ENTRIES);
		return NULL;
	}
	node = tree_alloc(tree, sizeof(*node) + length + 1);
	if (!node) {
		no_memory(err);
		return NULL;
	}
	node->path = memcpy(node + 1, path, length);
	node->length = length;
	node->next_in_bucket = *head;
	*head = node;
	*(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = node;
	parent->last_child = node;
	tree->count++;
	return node;
}

static struct tree_inode *copy_inode(struct tree *tree, const struct tree_inode *inode)
{
	struct tree_inode *copy = tree_alloc(tree, sizeof(*copy));

	if (!copy)
		return NULL;
	*copy = *inode;
	/* Owners are not restored, so a set-id bit would lend out the identity of whoever runs this. */
	copy->mode &= (ACCESSPERMS | S_ISVTX) & ~tree->index->mask;
	return copy;
}

/* Makes the directories above @path. *@parent is NULL if one of them is a file or a link. */
static int make_parents(struct tree *tree, const char *path, struct node **parent,
			struct error *err)
{
	static const struct tree_inode implied = {
		.type = TREE_DIRECTORY,
		.mode = 0755,
		.mtime.tv_nsec = UTIME_OMIT,
	};

	*parent = &tree->index->root;
	for (const char *end = strchr(path, '/'); end && *parent; end = strchr(end + 1, '/')) {
		struct node *node = find_node(tree, path, end - path);

		if (!node) {
			node = add_node(tree, *parent, path, end - path, err);
			if (!node)
				return -1;
			node->inode = copy_inode(tree, &implied);
			if (!node->inode)
				return no_memory(err);
		}
		*parent = node->inode->type == TREE_DIRECTORY ? node : NULL;
	}
	return 0;
}

static int skip_unsafe(struct tree *tree)
{
	tree->skipped_unsafe++;
	return 0;
}

static int place_inode(struct tree *tree, const char *name, struct tree_inode *inode,
		       struct error *err)
{
	struct node *parent, *node;
	char path[PATH_MAX];

	switch (clean_name(name, path)) {
	case NAME_ESCAPES:
		return skip_unsafe(tree);
	case NAME_TOO_LONG:
		return error_set(err, ENAMETOOLONG,
				 "%.60s...: past the limit of %d bytes a name or %d a path", name,
				 NAME_MAX, PATH_MAX - 1);
	case NAME_TOO_DEEP:
		return error_set(err, ENAMETOOLONG,
				 "%.60s...: deeper than the limit of %u directories", name,
				 TREE_MAX_DEPTH);
	case NAME_GOOD:
		break;
	}
	/* The top directory belongs to the caller. */
	if (!path[0])
		return inode->type == TREE_DIRECTORY ? 0 : skip_unsafe(tree);
	if (make_parents(tree, path, &parent, err))
		return -1;
	if (!parent)
		return skip_unsafe(tree);
	node = find_node(tree, path, strlen(path));
	if (node && node->first_child && inode->type != TREE_DIRECTORY)
		return skip_unsafe(tree);
	if (!node)
		node = add_node(tree, parent, path, strlen(path), err);
	if (!node)
		return -1;
	node->inode = inode;
	return 0;
}

int tree_add(struct tree *tree, const char *name, const struct tree_inode *inode, struct error *err)
{
	struct tree_inode *copy = copy_inode(tree, inode);

	return copy ? place_inode(tree, name, copy, err) : no_memory(err);
}

int tree_add_hard_link(struct tree *tree, const char *name, const char *target, struct error *err)
{
	char path[PATH_MAX];
	struct node *node;

	if (clean_name(target, path) != NAME_GOOD)
		return skip_unsafe(tree);
	node = find_node(tree, path, strlen(path));
	if (!node || node->inode->type == TREE_DIRECTORY)
		return skip_unsafe(tree);
	return place_inode(tree, name, node->inode, err);
}

static uint64_t data_bytes(const struct tree_inode *inode)
{
	uint64_t bytes = 0;

	if (inode->type == TREE_FILE && !inode->sparse)
		return inode->size;
	for (size_t i = 0; i < inode->extent_count; i++)
		bytes += inode->extents[i].length;
	return bytes;
}

static void list_node(struct tree *tree, const struct node *node)
{
	if (!node->inode->first_path) {
		node->inode->first_path = node->path;
		tree->bytes += data_bytes(node->inode);
	}
	tree->entries[tree->count++] = (struct tree_entry){ node->path, node->inode };
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TREE_MAX_DEPTH deep. */
static void list_directory(struct tree *tree, const struct node *directory)
{
	for (const struct node *node = directory->first_child; node; node = node->sibling)
		if (node->inode->type != TREE_DIRECTORY)
			list_node(tree, node);
	for (const struct node *node = directory->first_child; node; node = node->sibling) {
		if (node->inode->type == TREE_DIRECTORY) {
			list_node(tree, node);
			list_directory(tree, node);
		}
	}
}

int tree_seal(struct tree *tree, struct error *err)
{
	tree->entries = tree_alloc(tree, tree->count * sizeof(*tree->entries));
	if (!tree->entries)
		return no_memory(err);
	tree->count = 0;
	list_directory(tree, &tree->index->root);
	free(tree->index);
	tree->index = NULL;
	return 0;
}

static uint64_t hash_inode(const struct tree_inode *inode, uint64_t hash)
{
	const uint64_t facts[] = { inode->type, inode->mode, inode->size };

	hash = XXH3_64bits_withSeed(facts, sizeof(facts), hash);
	if (inode->data)
		hash = XXH3_64bits_withSeed(inode->data, inode->size, hash);
	for (size_t i = 0; i < inode->extent_count; i++) {
		const struct tree_extent *extent = &inode->extents[i];

		hash = XXH3_64bits_withSeed(extent->data, extent->length, hash + extent->offset);
	}
	return hash;
}

uint64_t tree_fingerprint(const struct tree *tree)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_entry *entry = &tree->entries[i];
		const char *first = entry->inode->first_path;

		hash = XXH3_64bits_withSeed(entry->path, strlen(entry->path), hash);
		if (tree_is_hard_link(entry))
			hash = XXH3_64bits_withSeed(first, strlen(first), hash);
		else
			hash = hash_inode(entry->inode, hash);
	}
	return hash;
}

uint64_t tree_disk_bytes(const struct tree *tree, uint64_t block_size)
{
	uint64_t bytes = block_size;

	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_inode *inode = tree->entries[i].inode;

		bytes += INODE_DISK_BYTES;
		if (inode->type == TREE_DIRECTORY)
			bytes += block_size;
		else if (!tree_is_hard_link(&tree->entries[i]))
			bytes += round_up(data_bytes(inode), block_size) +
				 inode->extent_count * block_size;
	}
	return bytes;
}
