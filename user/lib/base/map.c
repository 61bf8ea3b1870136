// SPDX-License-Identifier: GPL-2.0
#include "lib/base/map.h"

#include <search.h>
#include <stdlib.h>

#include "lib/base/alloc.h"

struct item {
	uint64_t key;
	size_t value;
};

static int compare(const void *a, const void *b)
{
	const struct item *first = a, *second = b;

	return (first->key > second->key) - (first->key < second->key);
}

static struct item *find(const struct map *map, uint64_t key)
{
	struct item **found = tfind(&(struct item){ .key = key }, &map->tree, compare);

	return found ? *found : NULL;
}

size_t *map_at(struct map *map, uint64_t key)
{
	struct item *item = find(map, key);

	if (!item) {
		item = alloc_zeroed(1, sizeof(*item));
		item->key = key;
		alloc_check(tsearch(item, &map->tree, compare));
	}
	return &item->value;
}

size_t map_get(const struct map *map, uint64_t key)
{
	const struct item *item = find(map, key);

	return item ? item->value : 0;
}

void map_release(struct map *map)
{
	tdestroy(map->tree, free);
	map->tree = NULL;
}
