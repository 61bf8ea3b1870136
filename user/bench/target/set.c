// SPDX-License-Identifier: GPL-2.0
#include "bench/target/set.h"

#include <stdlib.h>

int target_set_open(struct target_set *set, const struct target_request *request, struct error *err)
{
	struct target *target = alloc_zeroed(1, sizeof(*target));

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers. */
	*ARRAY_APPEND(set->items, set->count) = target;
	return target_open(target, request, err);
}

int target_set_close(struct target_set *set, struct error *err)
{
	int result = 0;

	while (set->count) {
		struct target *target = set->items[--set->count];

		if (target_close(target, err))
			result = -1;
		free(target);
	}
	free(set->items);
	*set = (struct target_set){ 0 };
	return result;
}

int target_set_hold(struct target_set *set, struct target *target, struct error *err)
{
	struct target *before = set->held;

	set->held = target;
	return before && before != target ? target_let_go(before, err) : 0;
}
