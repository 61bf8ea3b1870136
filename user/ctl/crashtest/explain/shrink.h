/* SPDX-License-Identifier: GPL-2.0 */
/* Searches for the least that still fails. Each answer has been seen to fail. */
#ifndef CTL_CRASHTEST_EXPLAIN_SHRINK_H
#define CTL_CRASHTEST_EXPLAIN_SHRINK_H

#include <stdbool.h>
#include <stddef.h>

typedef bool shrink_list_test(void *argument, const void *items, size_t count);
typedef bool shrink_point_test(void *argument, size_t point);

/* Drops from @items, which fail, all that the failure does not need. Returns how many are left. */
size_t shrink_list(void *items, size_t count, size_t size, shrink_list_test *fails, void *argument);

/* Goes from @point, which fails, towards @limit. Returns the last point before one that passes. */
size_t shrink_point(size_t point, size_t limit, shrink_point_test *fails, void *argument);

#endif
