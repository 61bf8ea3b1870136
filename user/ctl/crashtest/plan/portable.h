/* SPDX-License-Identifier: GPL-2.0 */
/* The states that POSIX allows, and that the common filesystems of Linux hide. */
#ifndef CTL_CRASHTEST_PLAN_PORTABLE_H
#define CTL_CRASHTEST_PLAN_PORTABLE_H

#include "ctl/crashtest/plan/recipe.h"

/* Adds cuts between the calls of @run, each for one loss. */
void portable_find(struct menu *menu, const struct run *run);

/* Adds the recipe of the cut at @index, which has its rank. */
void portable_offer(struct menu *menu, size_t index);

/* It has no losses if POSIX rules this one out. */
struct crash_state portable_make_state(const struct cut *cut, const struct recipe *recipe);

/* The first call that the command seems to count on, and that only such a state loses; or NO_CALL. */
struct reliance {
	size_t unsynced_name, early_rename;
};

struct reliance portable_find_reliance(const struct history *history);

#endif
