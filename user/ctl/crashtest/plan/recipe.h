/* SPDX-License-Identifier: GPL-2.0 */
/* A crash state in a few numbers, from which its list of kept ranges or lost calls is worked out. */
#ifndef CTL_CRASHTEST_PLAN_RECIPE_H
#define CTL_CRASHTEST_PLAN_RECIPE_H

#include "ctl/crashtest/hash.h"
#include "ctl/crashtest/plan/contents.h"

enum shape {
	SHAPE_LOSE_ALL,
	SHAPE_KEEP_ALL,
	SHAPE_LOSE_ONE,
	SHAPE_KEEP_ONE,
	SHAPE_TEAR_ONE,
	SHAPE_TEAR_ALL,
	SHAPE_RANDOM,

	SHAPE_LOSE_NAME,
	SHAPE_LOSE_DATA,
};

/* A moment at which the power fails. */
struct cut {
	const struct run *run;
	struct contents *contents; /* NULL for a cut between calls, which has states of the files */
	size_t position, durable, calls; /* as in struct crash_state */
	enum shape shape; /* a cut between calls is for one state, which loses this much */
	size_t subject; /* around this call */
	bool follows_line; /* the command has printed since the cut before */
	uint64_t likeness; /* the same for cuts that come at the same point of a loop */
	size_t rank; /* by lot, among those */
	size_t state; /* 1 more than the index of the first state that covers it, or 0 */
};

/* Which units of a torn write are kept. */
enum tear {
	TEAR_HEAD,
	TEAR_TAIL,
	TEAR_EVEN,
	TEAR_ODD,
	TEAR_SCATTER,
	TEAR_COUNT,
};

struct recipe {
	size_t cut; /* its index */
	enum shape shape;
	size_t subject; /* the one event or call that the shape singles out */
	enum tear tear;
	bool by_sector; /* and not by page */
	bool is_for_line; /* it is cheap only because the command has just printed */
	uint64_t seed;
	double cost; /* the least is checked first */
};

/* The states that a plan can choose from. */
struct menu {
	struct cut *cuts;
	size_t cut_count;
	struct recipe *recipes;
	size_t recipe_count;
	uint64_t seed, draws;
};

static inline uint64_t menu_draw(struct menu *menu)
{
	return hash_number(menu->seed, menu->draws++);
}

/* @recipe's cost is its weight among the states of its cut, and grows here with the cut's rank. */
void menu_add(struct menu *menu, struct recipe recipe);

/* Of the last calls before a cut. */
uint64_t cut_likeness(const struct history *history, size_t calls);

#endif
