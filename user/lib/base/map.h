/* SPDX-License-Identifier: GPL-2.0 */
/* A map from numbers to numbers. A zeroed one is empty. As in alloc.h, nothing here fails. */
#ifndef LIB_BASE_MAP_H
#define LIB_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map {
	void *tree;
};

/* The place of @key's value, which starts as 0. It stays valid until the map is released. */
size_t *map_at(struct map *map, uint64_t key);

/* 0 if @key has no value. */
size_t map_get(const struct map *map, uint64_t key);

void map_release(struct map *map);

#endif
