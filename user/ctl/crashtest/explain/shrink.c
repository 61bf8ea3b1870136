// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/explain/shrink.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"

/* A check that fails at random could otherwise have each item tried alone. */
#define MAX_TESTS 200

/* The earliest go first, since a disk more often loses the end of a file than leaves a hole. */
size_t shrink_list(void *items, size_t count, size_t size, shrink_list_test *fails, void *argument)
{
	char *rest = alloc_zeroed(count + 1, size);
	size_t tests = 0;

	for (size_t step = count; step; step = step == 1 ? 0 : (step + 1) / 2) {
		for (size_t start = 0; start < count && tests++ < MAX_TESTS;) {
			size_t dropped = MIN(step, count - start);

			memcpy(rest, items, start * size);
			memcpy(rest + start * size, (char *)items + (start + dropped) * size,
			       (count - start - dropped) * size);
			if (fails(argument, rest, count - dropped))
				memcpy(items, rest, (count -= dropped) * size);
			else
				start += dropped;
		}
	}
	free(rest);
	return count;
}

/* The steps double until one passes, so that the border found is the nearest if it is near. */
size_t shrink_point(size_t point, size_t limit, shrink_point_test *fails, void *argument)
{
	bool is_up = limit > point, has_passed = false;
	size_t room = is_up ? limit - point : point - limit;

	for (size_t gone = 0; room;) {
		size_t step = has_passed ? (room + 1) / 2 : MIN(MAX(gone, 1), room);
		size_t next = is_up ? point + step : point - step;

		if (fails(argument, next)) {
			point = next;
			room -= step;
			gone += step;
		} else {
			has_passed = true;
			room = step - 1;
		}
	}
	return point;
}
