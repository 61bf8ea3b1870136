// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/plan/recipe.h"

#include "lib/base/alloc.h"

#define LIKENESS_CALLS 4

/* The lot raises a cost by up to a half, so that seeds differ in more than their ties. */
#define LOT_STEPS 1024

void menu_add(struct menu *menu, struct recipe recipe)
{
	recipe.seed = menu_draw(menu);
	recipe.cost *= (double)(menu->cuts[recipe.cut].rank + 1) *
		       (1 + (double)(menu_draw(menu) % LOT_STEPS) / (2 * LOT_STEPS));
	*ARRAY_APPEND(menu->recipes, menu->recipe_count) = recipe;
}

uint64_t cut_likeness(const struct history *history, size_t calls)
{
	uint64_t likeness = history->schedule;

	for (size_t i = 0; i < LIKENESS_CALLS && i < calls; i++)
		likeness = hash_number(likeness, history->calls[calls - 1 - i].signature);
	return likeness;
}
