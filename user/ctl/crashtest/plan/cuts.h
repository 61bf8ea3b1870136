/* SPDX-License-Identifier: GPL-2.0 */
/* The model of a power cut: which states of the disk there are, and how harsh each is. */
#ifndef CTL_CRASHTEST_PLAN_CUTS_H
#define CTL_CRASHTEST_PLAN_CUTS_H

#include "ctl/crashtest/plan/recipe.h"

void cuts_find(struct menu *menu, const struct run *run, struct contents *contents);

/* Adds the recipes of the cut at @index, which has its rank. */
void cuts_offer(struct menu *menu, size_t index);

struct crash_state cuts_make_state(const struct cut *cut, const struct recipe *recipe);

#endif
