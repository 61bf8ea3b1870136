// SPDX-License-Identifier: GPL-2.0
/*
 * A change of names is durable once its directory is synced, and a file's data once the file is. Until
 * then, these states lose one of two things, and keep all else:
 *
 * - A change of names, with the later ones in its directory. If that directory is never synced, only
 *   the later changes of the same name are lost with it.
 * - The data of a file that has been renamed or linked.
 *
 * A sync counts from the moment at which it begins, so no state is harsher than POSIX allows.
 */
#include "ctl/crashtest/plan/portable.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/alloc.h"

#define WEIGHT 3

/* What can be said of each call, by looking at those before and after it. */
struct outlook {
	size_t next_print, next_change; /* or the number of calls */
	size_t next_of_entry; /* likewise */
	size_t data_synced_by; /* all earlier data of its file; 0 if there is none */
	bool is_file_synced; /* ever */
};

static struct outlook *look_around(const struct history *history)
{
	size_t count = history->call_count, print = count, change = count;
	struct outlook *outlooks = alloc_zeroed(count + 1, sizeof(*outlooks));
	struct outlook *files = alloc_zeroed(history->file_count, sizeof(*files));
	size_t *entries = alloc_zeroed(history->entry_count, sizeof(*entries));

	for (size_t i = 0; i < count; i++) {
		const struct call *call = &history->calls[i];
		struct outlook *file = &files[call->file];

		outlooks[i].data_synced_by = file->data_synced_by;
		if (call_changes_file(call) && call->kind != CALL_CHMOD)
			file->data_synced_by = MAX(file->data_synced_by, call->synced_by);
		file->is_file_synced |= call->kind == CALL_SYNC || call->is_synchronous;
	}
	for (size_t i = count; i--;) {
		const struct call *call = &history->calls[i];

		outlooks[i].next_print = print;
		outlooks[i].next_change = change;
		outlooks[i].next_of_entry = entries[call->sets[0].entry] ?: count;
		outlooks[i].is_file_synced = files[call->file].is_file_synced;
		entries[call->sets[0].entry] = entries[call->sets[1].entry] = i;
		print = call->kind == CALL_PRINT ? i : print;
		change = call->kind < CALL_SYNC ? i : change;
	}
	free(files);
	free(entries);
	return outlooks;
}

static void add_cut(struct menu *menu, const struct run *run, size_t call, enum shape shape,
		    size_t calls)
{
	const struct history *history = &run->history;

	*ARRAY_APPEND(menu->cuts, menu->cut_count) = (struct cut){
		.run = run,
		.calls = calls,
		.shape = shape,
		.subject = call,
		.likeness = hash_number(hash_number(history->calls[call].signature, shape),
					history->calls[calls - 1].signature),
	};
}

/* The cuts come after the next change, after the next line, and as late as @sync allows. */
static void add_cuts(struct menu *menu, const struct run *run, const struct outlook *outlook,
		     size_t call, enum shape shape, size_t sync)
{
	size_t last = MIN(sync, run->history.call_count);

	if (shape == SHAPE_LOSE_DATA)
		add_cut(menu, run, call, shape, call + 1);
	if (outlook->next_change + 1 < last)
		add_cut(menu, run, call, shape, outlook->next_change + 1);
	if (outlook->next_print + 1 < last)
		add_cut(menu, run, call, shape, outlook->next_print + 1);
	if (MIN(outlook->next_change, outlook->next_print) < last)
		add_cut(menu, run, call, shape, last);
}

void portable_find(struct menu *menu, const struct run *run)
{
	const struct history *history = &run->history;
	struct outlook *outlooks = look_around(history);

	for (size_t i = 0; i < history->call_count; i++) {
		const struct call *call = &history->calls[i];

		if (call_changes_name(call))
			add_cuts(menu, run, &outlooks[i], i, SHAPE_LOSE_NAME, call->synced_by);
		if (call_publishes(call) && outlooks[i].data_synced_by > i)
			add_cuts(menu, run, &outlooks[i], i, SHAPE_LOSE_DATA,
				 outlooks[i].data_synced_by);
	}
	free(outlooks);
}

void portable_offer(struct menu *menu, size_t index)
{
	const struct cut *cut = &menu->cuts[index];

	menu_add(menu, (struct recipe){ index, cut->shape, cut->subject, .cost = WEIGHT });
}

static void lose(struct crash_state *state, size_t call)
{
	ARRAY_APPEND(state->losses, state->loss_count)->call = call;
}

static void lose_name(struct crash_state *state, size_t first)
{
	const struct history *history = &state->run->history;
	const struct call *calls = history->calls;
	size_t dir = history->entries[calls[first].sets[0].entry].dir;
	bool *is_lost = alloc_zeroed(history->entry_count, sizeof(*is_lost));

	for (size_t i = first; i < state->calls; i++) {
		size_t entry = calls[i].sets[0].entry, old = calls[i].sets[1].entry;
		bool is_behind =
			calls[first].synced_by != NO_CALL && history->entries[entry].dir == dir;

		if (!entry || !(i == first || is_behind || is_lost[entry] || (old && is_lost[old])))
			continue;
		/* What is durable has made the first change durable too. */
		if (calls[i].synced_by < state->calls) {
			state->loss_count = 0;
			break;
		}
		is_lost[entry] = is_lost[old] = true;
		lose(state, i);
	}
	free(is_lost);
}

static void lose_data(struct crash_state *state, size_t file)
{
	const struct call *calls = state->run->history.calls;

	for (size_t i = 0; i < state->calls; i++) {
		if (calls[i].file == file && call_changes_file(&calls[i]) &&
		    calls[i].kind != CALL_CHMOD && calls[i].synced_by >= state->calls)
			lose(state, i);
	}
}

struct crash_state portable_make_state(const struct cut *cut, const struct recipe *recipe)
{
	const struct history *history = &cut->run->history;
	struct crash_state state = { cut->run, cut->calls,
				     history_printed_at_call(history, cut->calls),
				     .is_of_files = true };

	if (recipe->shape == SHAPE_LOSE_NAME)
		lose_name(&state, recipe->subject);
	else
		lose_data(&state, history->calls[recipe->subject].file);
	return state;
}

/* Another thread's line says nothing of this call. */
static bool is_counted_on(const struct history *history, const struct call *call, size_t print)
{
	return call->synced_by == NO_CALL ||
	       (print < call->synced_by && history->calls[print].tid == call->tid);
}

/* A name counts if it leads to a synced file, and is still there at the next line or at the end. */
struct reliance portable_find_reliance(const struct history *history)
{
	struct reliance found = { NO_CALL, NO_CALL };
	struct outlook *outlooks = look_around(history);

	for (size_t i = history->call_count; i--;) {
		const struct call *call = &history->calls[i];
		const struct outlook *outlook = &outlooks[i];

		if (call->sets[0].file && (outlook->is_file_synced || call->kind == CALL_MKDIR) &&
		    is_counted_on(history, call, outlook->next_print) &&
		    outlook->next_print <= outlook->next_of_entry)
			found.unsynced_name = i;
		if (call_publishes(call) && outlook->data_synced_by > i)
			found.early_rename = i;
	}
	free(outlooks);
	return found;
}
