// SPDX-License-Identifier: GPL-2.0
/* The states of --portable, for programs that use a few names in two directories. */
#include "expect.h"

#include <ctype.h>

#include "ctl/crashtest/plan/portable.h"
#include "lib/base/alloc.h"

#define MAX_CALLS 16
#define SUB_DIR 2
#define NAMES "./abAB"

static struct call *add_call(struct history *history, enum call_kind kind, size_t file)
{
	struct call *call = &history->calls[history->call_count++];

	*call = (struct call){ kind, file, .mark = history->output_size,
			       .source = alloc_check(strdup("test")) };
	return call;
}

static void set_entry(struct history *history, struct call *call, int side, size_t entry,
		      size_t file)
{
	call->sets[side].entry = entry;
	call->sets[side].file = history->entries[entry].file = file;
	if (file)
		history->files[file].entry = entry;
}

static size_t entry_of(char name)
{
	return name ? strchr(NAMES, name) - NAMES + 1 : 0;
}

/* Leaves out a call that would fail. */
static void add_word(struct history *history, const char *word)
{
	size_t entry = entry_of(word[1]), file = history->entries[entry].file;
	struct call *call;

	if (*word == 'p') {
		add_call(history, CALL_PRINT, 0);
		history->output[history->output_size++] = '\n';
	} else if (*word == 'c' && !file) {
		call = add_call(history, CALL_CREATE, history->file_count++);
		set_entry(history, call, 0, entry, call->file);
	} else if (*word == 's' && (file || !entry)) {
		add_call(history, CALL_SYNC, file);
	} else if (strchr("wd", *word) && file) {
		call = add_call(history, CALL_WRITE, file);
		call->length = 1;
		call->is_synchronous = *word == 'd';
	} else if (*word == 'u' && file) {
		set_entry(history, add_call(history, CALL_UNLINK, file), 0, entry, 0);
	} else if (*word == 'r' && file) {
		call = add_call(history, CALL_RENAME, file);
		set_entry(history, call, 0, entry_of(word[2]), file);
		set_entry(history, call, 1, entry, 0);
	}
}

/*
 * A word is a call, and then its names. The calls are create, write, write with O_DSYNC (d), sync,
 * unlink, rename and print. The directory . holds a and b, and the directory / holds A and B.
 */
static struct run run_of(const char *program)
{
	struct run run = { .history = {
				   .calls = alloc_zeroed(MAX_CALLS, sizeof(struct call)),
				   .files = alloc_zeroed(SUB_DIR + 1 + MAX_CALLS,
							 sizeof(struct node)),
				   .file_count = SUB_DIR + 1,
				   .entries = alloc_zeroed(sizeof(NAMES), sizeof(struct entry)),
				   .entry_count = sizeof(NAMES),
				   .output = alloc_zeroed(MAX_CALLS, 1),
			   } };
	char *words = alloc_check(strdup(program)), *rest = words;

	for (const char *name = NAMES; *name; name++)
		run.history.entries[entry_of(*name)] =
			(struct entry){ isupper(*name) ? SUB_DIR : TOP_DIR,
					.name = alloc_check(strndup(name, 1)) };
	run.history.entries[entry_of('.')].file = TOP_DIR;
	run.history.entries[entry_of('/')].file = SUB_DIR;
	while (rest)
		add_word(&run.history, strsep(&rest, " "));
	free(words);
	history_finish(&run.history);
	return run;
}

/* By POSIX's rules, and without the history's own @synced_by. */
static bool is_durable(const struct history *history, size_t index, size_t cut)
{
	const struct call *call = &history->calls[index];
	size_t file = call->sets[0].entry ? history->entries[call->sets[0].entry].dir : call->file;

	for (const struct call *sync = call + 1; sync < history->calls + cut; sync++) {
		if (sync->kind == CALL_SYNC && (!sync->file || sync->file == file))
			return true;
	}
	return call->is_synchronous;
}

/* Whether there is such a state. @wanted has an x for each lost call, and a dot for each kept one. */
static bool has_state(const char *program, const char *wanted)
{
	struct run run = run_of(program);
	struct menu menu = { 0 };
	bool has = false;

	portable_find(&menu, &run);
	for (size_t i = 0; i < menu.cut_count; i++) {
		struct crash_state state;
		char fates[MAX_CALLS + 1] = "";

		portable_offer(&menu, i);
		state = portable_make_state(&menu.cuts[i], &menu.recipes[i]);
		memset(fates, '.', state.calls);
		for (size_t j = 0; j < state.loss_count; j++) {
			size_t lost = state.losses[j].call;

			if (is_durable(&run.history, lost, state.calls))
				fail_msg("%s: a cut after %zu calls loses call %zu", program,
					 state.calls, lost);
			fates[lost] = 'x';
		}
		has |= state.loss_count && (!wanted || !strcmp(fates, wanted));
		state_release(&state);
	}
	free(menu.cuts);
	free(menu.recipes);
	history_release(&run.history);
	return has;
}

static void a_name_can_be_lost_until_its_own_directory_is_synced(UNUSED_STATE)
{
	assert_true(has_state("ca wa sa p", "x..."));
	assert_true(has_state("cA wA sA s. p", "x...."));
	assert_false(has_state("cA wA sA s/ p", "x...."));
	assert_false(has_state("cA wA s p", "x..."));
	assert_true(has_state("ca s. ua p", "..x."));
}

static void a_rename_can_come_before_data_that_is_not_synced(UNUSED_STATE)
{
	assert_true(has_state("ca wa rab sb s. p", ".x."));
	assert_true(has_state("ca wa sa wa rab s. p", "...x..."));
	assert_false(has_state("ca wa sa rab s. p", ".x.."));
	assert_false(has_state("ca da rab s. p", ".x."));
}

static void a_lost_name_takes_later_changes_of_it_along(UNUSED_STATE)
{
	assert_true(has_state("ca rab cA p", "xx.."));
	assert_false(has_state("ca rab cA p", "x..."));
}

static void no_program_loses_what_it_has_made_durable(UNUSED_STATE)
{
	static const char *const words[] = { "ca", "cb",  "cA",	 "wa",	"wb",  "wA", "da",
					     "sa", "sb",  "sA",	 "s.",	"s/",  "s",  "ua",
					     "ub", "rab", "rba", "raA", "rAb", "p" };
	unsigned int seed = 1;
	size_t exposed = 0;

	for (int round = 0; round < 5000; round++) {
		char *program = alloc_check(strdup("ca"));

		for (int i = 1; i < MAX_CALLS; i++)
			string_set(&program, "%s %s", program,
				   words[rand_r(&seed) % ARRAY_SIZE(words)]);
		exposed += has_state(program, NULL);
		free(program);
	}
	assert_true(exposed > 2500);
}

static void assert_reliance(const char *program, size_t unsynced_name, size_t early_rename)
{
	struct run run = run_of(program);
	struct reliance found = portable_find_reliance(&run.history);

	assert_int_equal(found.unsynced_name, unsynced_name);
	assert_int_equal(found.early_rename, early_rename);
	history_release(&run.history);
}

static void only_a_lasting_name_of_a_synced_file_is_relied_on(UNUSED_STATE)
{
	assert_reliance("ca wa sa p", 0, NO_CALL);
	assert_reliance("ca wa sa rab p", 3, NO_CALL);
	assert_reliance("ca wa rab sb s. p", NO_CALL, 2);
	assert_reliance("ca wa sa rab s. p", NO_CALL, NO_CALL);
	assert_reliance("ca wa sa ua p", NO_CALL, NO_CALL);
	assert_reliance("ca wa p", NO_CALL, NO_CALL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_can_be_lost_until_its_own_directory_is_synced),
		cmocka_unit_test(a_rename_can_come_before_data_that_is_not_synced),
		cmocka_unit_test(a_lost_name_takes_later_changes_of_it_along),
		cmocka_unit_test(no_program_loses_what_it_has_made_durable),
		cmocka_unit_test(only_a_lasting_name_of_a_synced_file_is_relied_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
