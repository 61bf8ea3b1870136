// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include <stdlib.h>
#include <string.h>

#include "ctl/crashtest/plan.h"

#define MAX_EVENTS 64

static struct mdram_event events[MAX_EVENTS];
static char output[MAX_EVENTS];

/* In @story, w is a write, u one with FUA and f a flush. [ and ] enclose the command. It prints the rest. */
static struct history history_of(const char *story)
{
	struct history history = { .events = events, .output = output };

	for (; *story; story++) {
		const char *kinds = "wuf", *kind = strchr(kinds, *story);

		if (kind) {
			events[history.count++] =
				(struct mdram_event){ .kind = kind - kinds,
						      .mark = history.output_size };
		} else if (*story == '[') {
			history.begin = history.count;
		} else if (*story == ']') {
			history.end = history.count;
			history.end_mark = history.output_size;
		} else {
			output[history.output_size++] = *story;
		}
	}
	return history;
}

/* A bit for each way to lose writes that the plan has at @position. */
static unsigned int losses_at(const struct crash_plan *plan, size_t position)
{
	unsigned int losses = 0;

	for (size_t i = 0; i < plan->count; i++)
		losses |= (plan->states[i].position == position) << plan->states[i].lose;
	return losses;
}

static void each_cut_gets_each_loss_first(UNUSED_STATE)
{
	struct history history = history_of("wf[wwfuww]wf");
	struct crash_plan plan = crash_plan_make(&history, 14, 1);

	assert_int_equal(plan.count, 14);
	assert_int_equal(plan.cuts, 5);
	assert_int_equal(plan.covered_cuts, 5);
	assert_int_equal(losses_at(&plan, 4), 0xf);
	assert_int_equal(losses_at(&plan, 8), 0xf);
	assert_int_equal(losses_at(&plan, 9), 0xf);
	assert_true(losses_at(&plan, 5) && losses_at(&plan, 10));
	free(plan.states);
}

static void a_single_state_loses_all_as_the_command_ends(UNUSED_STATE)
{
	struct history history = history_of("[wfwfwfw1\n2]wf");

	for (uint64_t seed = 0; seed < 20; seed++) {
		struct crash_plan plan = crash_plan_make(&history, 1, seed);

		assert_int_equal(plan.count, 1);
		assert_int_equal(plan.covered_cuts, 1);
		assert_int_equal(losses_at(&plan, 7), 1 << MDRAM_LOSE_ALL);
		assert_int_equal(plan.states->printed, 3);
		free(plan.states);
	}
}

static void states_are_in_order_and_see_only_whole_earlier_lines(UNUSED_STATE)
{
	static const size_t printed[] = { 0, 0, 2, 2, 2, 5, 5, 7 };
	struct history history = history_of("[ww1\nw2wf2\nww3\n]");
	struct crash_plan plan = crash_plan_make(&history, 200, 1);

	assert_int_equal(plan.count, 200);
	assert_int_equal(losses_at(&plan, 1), 1 << MDRAM_LOSE_NONE);
	for (size_t i = 0; i < plan.count; i++) {
		assert_int_equal(plan.states[i].printed, printed[plan.states[i].position]);
		assert_true(!i || plan.states[i - 1].position <= plan.states[i].position);
	}
	free(plan.states);
}

static void no_state_is_repeated_where_nothing_can_be_lost(UNUSED_STATE)
{
	struct history history = history_of("[uu]");
	struct crash_plan plan = crash_plan_make(&history, 0, 1);

	assert_int_equal(plan.count, 3);
	free(plan.states);
}

static void the_seed_decides_the_plan(UNUSED_STATE)
{
	struct history history = history_of("[wwfwwf]");
	struct crash_plan first = crash_plan_make(&history, 0, 1);
	struct crash_plan same = crash_plan_make(&history, 0, 1);
	struct crash_plan other = crash_plan_make(&history, 0, 2);

	assert_int_equal(first.count, 100);
	for (size_t i = 0; i < first.count; i++) {
		assert_int_equal(first.states[i].seed, same.states[i].seed);
		assert_int_not_equal(first.states[i].seed, other.states[i].seed);
	}
	free(first.states);
	free(same.states);
	free(other.states);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cut_gets_each_loss_first),
		cmocka_unit_test(a_single_state_loses_all_as_the_command_ends),
		cmocka_unit_test(states_are_in_order_and_see_only_whole_earlier_lines),
		cmocka_unit_test(no_state_is_repeated_where_nothing_can_be_lost),
		cmocka_unit_test(the_seed_decides_the_plan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
