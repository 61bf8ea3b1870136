// SPDX-License-Identifier: GPL-2.0
/*
 * A write is durable once a flush has followed it, or if it has the FUA flag and has ended. A cut can
 * lose any other, keep it, or tear it between its units, and so too a FUA write that is under way. No
 * size of cache limits that.
 *
 * Between two flushes, the latest cut is the harshest: it can lose any subset of the writes that an
 * earlier one can, and the command has acknowledged most by then. So the cuts lie just before each
 * flush and each FUA write, at the command's end, and after all write-back.
 */
#include "ctl/crashtest/plan/cuts.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/alloc.h"

#define PAGE 4096

/* So many writes of one cut are singled out. */
#define MAX_SINGLED_OUT 8

/* A random tear has no more pieces than this. */
#define MAX_PIECES 64

/* The weights of states. The lightest is the most likely to show a fault. */
#define AFTER_LINE 0.25
#define LOSE_ALL 4
#define TEAR_ALL 5
#define SINGLE_OUT 6
#define KEEP_ALL 12
#define RANDOM 16

/* A write to fresh blocks seldom shows before a commit, and a filesystem guards its own writes. */
#define FRESH_FACTOR 3
#define METADATA_FACTOR 6

/*
 * A bit for each kind of change that a line among the calls from @first up to @end follows with no
 * sync between them. So the one commit that is acknowledged too soon is unlike all others.
 */
static uint64_t find_exposed(const struct history *history, size_t first, size_t end)
{
	uint64_t exposed = 0;

	for (size_t print = first; print < end; print++) {
		const struct call *calls = history->calls;

		for (size_t i = print;
		     calls[print].kind == CALL_PRINT && i-- && calls[i].kind != CALL_PRINT;) {
			if (calls[i].kind != CALL_SYNC && calls[i].synced_by > print)
				exposed |= UINT64_C(1) << calls[i].signature % 64;
		}
	}
	return exposed;
}

void cuts_find(struct menu *menu, const struct run *run, struct contents *contents)
{
	const struct history *history = &run->history;
	size_t durable = history->begin, printed = 0, calls = 0, within_call = 0;

	for (size_t position = history->begin; position <= history->count; position++) {
		uint32_t kind = position < history->count ? history->events[position].kind
							  : MDRAM_EVENT_FLUSH;

		if (kind != MDRAM_EVENT_WRITE || position == history->end) {
			struct cut *cut = ARRAY_APPEND(menu->cuts, menu->cut_count);

			*cut = (struct cut){ run, contents, position, durable,
					     .calls = history_calls_at(history, position) };
			cut->follows_line = history_printed_at(history, position) > printed;
			printed = history_printed_at(history, position);
			within_call = cut->calls == calls ? within_call + 1 : 0;
			cut->likeness = hash_number(cut_likeness(history, cut->calls),
						    MIN(within_call, MAX_SINGLED_OUT) * 2 +
							    cut->follows_line);
			cut->likeness = hash_number(cut->likeness,
						    find_exposed(history, calls, cut->calls));
			calls = cut->calls;
		}
		if (kind == MDRAM_EVENT_FLUSH ||
		    (kind == MDRAM_EVENT_DURABLE_WRITE && durable == position))
			durable = position + 1;
	}
}

static bool is_at_risk(const struct history *history, size_t position, size_t event)
{
	return event < history->count &&
	       history->events[event].kind ==
		       (event == position ? MDRAM_EVENT_DURABLE_WRITE : MDRAM_EVENT_WRITE);
}

static uint64_t unit_of(const struct mdram_event *write, bool by_sector)
{
	return MAX(UINT64_C(1) << write->unit_bits, by_sector ? 1 : PAGE);
}

/* How many borders between units lie among the sectors that a write changes. */
static uint64_t count_borders(const struct cut *cut, size_t event, bool by_sector)
{
	uint64_t unit = unit_of(&cut->run->history.events[event], by_sector);
	struct span changed = cut->contents->writes[event].changed;

	return changed.end ? (changed.end - 1) / unit - changed.start / unit : 0;
}

static double factor_of(const struct cut *cut, size_t event)
{
	if (cut->run->history.events[event].flags & MDRAM_EVENT_METADATA)
		return METADATA_FACTOR;
	return cut->contents->writes[event].overwrites ? 1 : FRESH_FACTOR;
}

static void offer_tears(struct menu *menu, struct recipe recipe, enum tear first)
{
	for (recipe.tear = first; recipe.tear <= first + 1; recipe.tear++)
		menu_add(menu, recipe);
}

static void single_out(struct menu *menu, size_t index, size_t event, double weight)
{
	const struct cut *cut = &menu->cuts[index];
	struct recipe recipe = { index, SHAPE_TEAR_ONE, event, .cost = weight };

	if (count_borders(cut, event, false))
		offer_tears(menu, recipe, TEAR_HEAD);
	recipe.by_sector = true;
	if (count_borders(cut, event, true) > count_borders(cut, event, false))
		offer_tears(menu, recipe, TEAR_HEAD);
	if (event == cut->position)
		return;
	menu_add(menu, (struct recipe){ index, SHAPE_LOSE_ONE, event, .cost = weight });
	menu_add(menu, (struct recipe){ index, SHAPE_KEEP_ONE, event, .cost = weight });
}

struct ticket {
	size_t event;
	double factor;
	uint64_t lot;
};

static int compare_tickets(const void *a, const void *b)
{
	const struct ticket *first = a, *second = b;

	if (first->factor != second->factor)
		return first->factor < second->factor ? -1 : 1;
	return (first->lot > second->lot) - (first->lot < second->lot);
}

static void offer_losses(struct menu *menu, size_t index, struct ticket *tickets, size_t count)
{
	struct recipe tear = { index, .shape = SHAPE_TEAR_ALL };
	size_t parted = 0;

	qsort(tickets, count, sizeof(*tickets), compare_tickets);
	for (size_t i = 0; i < MIN(count, MAX_SINGLED_OUT); i++)
		single_out(menu, index, tickets[i].event,
			   SINGLE_OUT * tickets[i].factor * (1 + (double)i / 2));
	/* To tear by page is the harsher, the more overwrites it parts. */
	for (size_t i = 0; i < count; i++)
		parted += tickets[i].factor == 1 &&
			  count_borders(&menu->cuts[index], tickets[i].event, false);
	tear.cost = TEAR_ALL * tickets->factor / (double)(1 + MIN(parted, MAX_SINGLED_OUT));
	offer_tears(menu, tear, TEAR_EVEN);
	tear.by_sector = true;
	tear.cost = 2 * TEAR_ALL * tickets->factor;
	offer_tears(menu, tear, TEAR_EVEN);
	menu_add(menu, (struct recipe){ index, SHAPE_KEEP_ALL, .cost = KEEP_ALL });
	menu_add(menu, (struct recipe){ index, SHAPE_RANDOM, .cost = RANDOM * tickets->factor });
}

void cuts_offer(struct menu *menu, size_t index)
{
	const struct cut *cut = &menu->cuts[index];
	const struct history *history = &cut->run->history;
	bool is_first_run = cut->run == menu->cuts->run;
	struct recipe lose_all = { index, SHAPE_LOSE_ALL, .cost = LOSE_ALL };
	struct ticket *tickets = NULL;
	size_t count = 0;

	lose_all.is_for_line = is_first_run && cut->follows_line;
	if (is_first_run && cut->position == history->end)
		lose_all.cost = 0;
	else if (lose_all.is_for_line)
		lose_all.cost = AFTER_LINE;
	menu_add(menu, lose_all);
	for (size_t i = cut->durable; i <= cut->position; i++) {
		if (is_at_risk(history, cut->position, i) && cut->contents->writes[i].changed.end)
			*ARRAY_APPEND(tickets, count) =
				(struct ticket){ i, factor_of(cut, i), menu_draw(menu) };
	}
	if (count)
		offer_losses(menu, index, tickets, count);
	free(tickets);
}

/* A head or a tail ends among the sectors that change, and by page, in the middle of those. */
static void keep_torn(struct crash_state *state, const struct cut *cut, size_t event,
		      const struct recipe *recipe)
{
	const struct mdram_event *write = &cut->run->history.events[event];
	uint64_t unit = unit_of(write, recipe->by_sector), end = write->offset + write->length;
	uint64_t borders = count_borders(cut, event, recipe->by_sector);
	uint64_t lot = hash_number(recipe->seed, event), border;

	if (!borders) {
		if (event < state->position)
			state_keep(state, event, (struct span){ write->offset, end });
		return;
	}
	border = recipe->by_sector || recipe->shape == SHAPE_RANDOM ? lot % borders
								    : (borders - 1) / 2;
	border = (cut->contents->writes[event].changed.start / unit + 1 + border) * unit;
	if (recipe->tear <= TEAR_TAIL) {
		state_keep(state, event,
			   recipe->tear == TEAR_HEAD ? (struct span){ write->offset, border }
						     : (struct span){ border, end });
		return;
	}
	while (recipe->tear == TEAR_SCATTER && write->length / unit > MAX_PIECES)
		unit *= 2;
	for (uint64_t piece = write->offset / unit; piece * unit < end; piece++) {
		if (recipe->tear == TEAR_SCATTER ? hash_number(lot, piece) % 2
						 : piece % 2 == (recipe->tear == TEAR_ODD))
			state_keep(state, event,
				   (struct span){ MAX(piece * unit, write->offset),
						  MIN((piece + 1) * unit, end) });
	}
}

enum fate {
	FATE_LOST,
	FATE_KEPT,
	FATE_TORN
};

/* A random state fills in a new tear for each write. Half of such states tear nothing. */
static enum fate choose_fate(struct recipe *recipe, const struct mdram_event *write, size_t event)
{
	uint64_t lot = hash_number(~recipe->seed, event);

	switch (recipe->shape) {
	case SHAPE_KEEP_ALL:
		return FATE_KEPT;
	case SHAPE_LOSE_ONE:
		return event == recipe->subject ? FATE_LOST : FATE_KEPT;
	case SHAPE_KEEP_ONE:
		return event == recipe->subject ? FATE_KEPT : FATE_LOST;
	case SHAPE_TEAR_ONE:
		return event == recipe->subject ? FATE_TORN : FATE_KEPT;
	case SHAPE_TEAR_ALL:
		return write->flags & MDRAM_EVENT_METADATA ? FATE_KEPT : FATE_TORN;
	case SHAPE_RANDOM:
		recipe->tear = (lot >> 8) % TEAR_COUNT;
		recipe->by_sector = lot >> 32 & 1;
		return lot % (recipe->seed % 2 ? 3 : 2);
	default:
		return FATE_LOST;
	}
}

struct crash_state cuts_make_state(const struct cut *cut, const struct recipe *recipe)
{
	const struct history *history = &cut->run->history;
	struct crash_state state = { cut->run, .position = cut->position, .durable = cut->durable };
	struct recipe own = *recipe;

	/* An earlier moment has fewer lines, which matters to a check that forbids too much data. */
	if (recipe->shape == SHAPE_RANDOM && !(recipe->seed >> 8 & 3))
		state.position -= (recipe->seed >> 16) % (cut->position - cut->durable + 1);
	state.calls = history_calls_at(history, state.position);
	state.printed = history_printed_at(history, state.position);
	for (size_t i = state.durable; i <= state.position && i < history->count; i++) {
		const struct mdram_event *write = &history->events[i];
		enum fate fate = is_at_risk(history, state.position, i)
					 ? choose_fate(&own, write, i)
					 : FATE_KEPT;

		if (fate == FATE_TORN)
			keep_torn(&state, cut, i, &own);
		else if (fate == FATE_KEPT && i < state.position)
			state_keep(&state, i,
				   (struct span){ write->offset, write->offset + write->length });
	}
	return state;
}
