// SPDX-License-Identifier: GPL-2.0
/*
 * A program spends most of its time in loops, and a fault may lie in the one turn that differs. So cuts
 * are alike if the same calls lead up to them, and the Nth of a kind costs N times as much as the first.
 */
#include "ctl/crashtest/plan/plan.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ctl/crashtest/plan/cuts.h"
#include "ctl/crashtest/plan/portable.h"
#include "lib/base/alloc.h"
#include "lib/base/choice.h"

#define STATES_PER_CUT 2

/* A cut of a higher rank than so many for each state has no chance. */
#define CUTS_PER_STATE 2

/* However many lines the command prints, one state in so many is left for other losses. */
#define SPARED_SHARE 5

/* The search for more states ends after so many random ones in a row that are not new. */
#define PATIENCE 2000

struct planner {
	struct crash_plan plan;
	size_t wanted;
	struct map seen; /* from a digest to 1 more than the index of its state */
};

static struct crash_state make_state(const struct menu *menu, const struct recipe *recipe)
{
	const struct cut *cut = &menu->cuts[recipe->cut];

	return cut->contents ? cuts_make_state(cut, recipe) : portable_make_state(cut, recipe);
}

/* Returns the cuts in a random order. */
static size_t *rank_cuts(struct menu *menu)
{
	size_t *order = alloc_zeroed(menu->cut_count, sizeof(*order));
	struct map counts = { 0 };

	for (size_t i = 0; i < menu->cut_count; i++) {
		size_t other = menu_draw(menu) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	for (size_t i = 0; i < menu->cut_count; i++)
		menu->cuts[order[i]].rank = (*map_at(&counts, menu->cuts[order[i]].likeness))++;
	map_release(&counts);
	return order;
}

static void offer_cuts(struct menu *menu, size_t wanted)
{
	size_t *order = rank_cuts(menu), *of_rank = alloc_zeroed(menu->cut_count, sizeof(*of_rank));
	size_t ranks = 0;

	for (size_t i = 0; i < menu->cut_count; i++)
		of_rank[menu->cuts[i].rank]++;
	for (size_t cuts = 0; cuts < MIN(wanted * CUTS_PER_STATE, menu->cut_count);)
		cuts += of_rank[ranks++];
	for (size_t i = 0; i < menu->cut_count; i++) {
		const struct cut *cut = &menu->cuts[order[i]];

		if (cut->rank >= (cut->follows_line ? wanted : ranks) &&
		    !(cut->contents && cut->position == cut->run->history.end))
			continue;
		if (cut->contents)
			cuts_offer(menu, order[i]);
		else
			portable_offer(menu, order[i]);
	}
	free(of_rank);
	free(order);
}

/* Returns whether its state is new. */
static bool take(struct planner *planner, const struct recipe *recipe)
{
	struct crash_plan *plan = &planner->plan;
	struct cut *cut = &plan->menu.cuts[recipe->cut];
	struct crash_state state = make_state(&plan->menu, recipe);
	size_t *seen = map_at(
		&planner->seen,
		cut->contents ? hash_number(contents_digest(cut->contents, &state), state.printed)
			      : state_hash_losses(&state));
	bool is_new = !*seen && (cut->contents || state.loss_count);

	if (is_new) {
		*ARRAY_APPEND(plan->states, plan->count) =
			(struct planned){ *recipe, .is_torn = state_tally(&state).torn };
		*seen = plan->count;
	}
	if (!cut->state && recipe->shape != SHAPE_RANDOM)
		cut->state = *seen;
	state_release(&state);
	return is_new;
}

static int compare_costs(const void *a, const void *b)
{
	const struct recipe *first = a, *second = b;

	return (first->cost > second->cost) - (first->cost < second->cost);
}

static void take_all(struct planner *planner)
{
	struct menu *menu = &planner->plan.menu;
	size_t random_count = 0, lines_left = planner->wanted - planner->wanted / SPARED_SHARE;

	if (menu->recipe_count)
		qsort(menu->recipes, menu->recipe_count, sizeof(*menu->recipes), compare_costs);
	for (size_t i = 0; i < menu->recipe_count && planner->plan.count < planner->wanted; i++) {
		if (!menu->recipes[i].is_for_line)
			take(planner, &menu->recipes[i]);
		else if (lines_left)
			lines_left -= take(planner, &menu->recipes[i]);
		if (menu->recipes[i].shape == SHAPE_RANDOM)
			menu->recipes[random_count++] = menu->recipes[i];
	}
	for (size_t i = 0, misses = 0;
	     random_count && misses < PATIENCE && planner->plan.count < planner->wanted; i++) {
		struct recipe recipe = menu->recipes[i % random_count];

		recipe.seed = menu_draw(menu);
		misses = take(planner, &recipe) ? 0 : misses + 1;
	}
}

/* The cuts are in the order of time, and a count of the states before each gives their numbers. */
static void number_states(struct crash_plan *plan)
{
	size_t *before = alloc_zeroed(plan->menu.cut_count + 1, sizeof(*before));

	for (size_t i = 0; i < plan->count; i++)
		before[plan->states[i].recipe.cut + 1]++;
	for (size_t i = 0; i < plan->menu.cut_count; i++)
		before[i + 1] += before[i];
	for (size_t i = 0; i < plan->count; i++)
		plan->states[i].number = before[plan->states[i].recipe.cut]++;
	free(before);
}

struct crash_plan crash_plan_make(const struct plan_request *request)
{
	struct planner planner = { .plan.menu.seed = request->seed };
	struct menu *menu = &planner.plan.menu;

	for (size_t i = 0; i < request->run_count; i++)
		cuts_find(menu, &request->runs[i], &request->contents[i]);
	if (request->is_portable)
		portable_find(menu, request->runs);
	planner.wanted = MIN(MAX(menu->cut_count * STATES_PER_CUT, request->least), request->most);
	offer_cuts(menu, planner.wanted);
	take_all(&planner);
	number_states(&planner.plan);
	map_release(&planner.seen);
	return planner.plan;
}

void crash_plan_release(struct crash_plan *plan)
{
	free(plan->menu.cuts);
	free(plan->menu.recipes);
	free(plan->states);
}

struct crash_state crash_plan_state(const struct crash_plan *plan, size_t index)
{
	return make_state(&plan->menu, &plan->states[index].recipe);
}

void crash_plan_add_coverage(const struct crash_plan *plan, bool has_first_run,
			     struct coverage *coverage)
{
	const struct menu *menu = &plan->menu;

	coverage->planned += plan->count;
	for (size_t i = 0; i < plan->count; i++) {
		const struct planned *state = &plan->states[i];

		coverage->torn += state->is_checked && state->is_torn;
		coverage->portable += state->is_checked && !menu->cuts[state->recipe.cut].contents;
	}
	for (size_t i = 0; i < menu->cut_count; i++) {
		const struct cut *cut = &menu->cuts[i];
		bool is_covered = cut->state && plan->states[cut->state - 1].is_checked;
		bool is_line = has_first_run && cut->follows_line && cut->run == menu->cuts->run;

		if (cut->contents && is_covered)
			coverage->schedules |= CHOICE(cut->run->history.schedule);
		coverage->has_portable |= !cut->contents && cut->state;
		coverage->cuts += !!cut->contents;
		coverage->covered_cuts += cut->contents && is_covered;
		coverage->lines += is_line;
		coverage->covered_lines += is_line && is_covered;
	}
}
