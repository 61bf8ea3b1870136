// SPDX-License-Identifier: GPL-2.0
/* Plans for a disk of a few pages, in which each sector is filled with one byte. */
#include "expect.h"

#include "ctl/crashtest/plan/plan.h"
#include "lib/base/alloc.h"

#define SECTOR 512
#define SECTORS 32
#define MAX_EVENTS 32
#define SEEDS 20

struct image {
	char sectors[SECTORS];
};

struct story {
	struct run run;
	struct contents contents;
	struct mdram_event events[MAX_EVENTS];
	struct image data[MAX_EVENTS]; /* of each write, at its place on the disk */
	char output[MAX_EVENTS];
	struct crash_plan plan;
};

static void apply(const struct story *story, size_t event, uint64_t offset, uint64_t length,
		  struct image *image)
{
	memcpy(image->sectors + offset / SECTOR, story->data[event].sectors + offset / SECTOR,
	       length / SECTOR);
}

static struct image image_before(const struct story *story, size_t position)
{
	struct image image = { 0 };

	for (size_t i = 0; i < position; i++)
		apply(story, i, story->events[i].offset, story->events[i].length, &image);
	return image;
}

static struct image image_of(const struct story *story, const struct crash_state *state)
{
	struct image image = image_before(story, state->durable);

	for (size_t i = 0; i < state->kept_count; i++)
		apply(story, state->kept[i].event, state->kept[i].offset, state->kept[i].length,
		      &image);
	return image;
}

/* Returns the end of the event's text. */
static const char *add_event(struct story *story, const char *text, int unit_bits)
{
	struct history *history = &story->run.history;
	struct mdram_event *event = &story->events[history->count];
	char *data = story->data[history->count++].sectors, *end;
	size_t first, count;

	*event = (struct mdram_event){ .kind = MDRAM_EVENT_FLUSH, .mark = history->output_size };
	if (*text == 'f')
		return text + 1;
	first = strtoul(text + 1, &end, 10);
	count = strspn(end, "ABCD");
	memcpy(data + first, end, count);
	event->kind = *text == 'u' ? MDRAM_EVENT_DURABLE_WRITE : MDRAM_EVENT_WRITE;
	event->offset = first * SECTOR;
	event->length = count * SECTOR;
	event->unit_bits = unit_bits;
	return end + count;
}

static void expand(const struct story *story, size_t position, char *bytes)
{
	struct image image = image_before(story, position);

	for (size_t i = 0; i < SECTORS; i++)
		memset(bytes + i * SECTOR, image.sectors[i], SECTOR);
}

static void read_contents(struct story *story)
{
	static char before[SECTORS * SECTOR], after[SECTORS * SECTOR];
	const struct history *history = &story->run.history;

	story->contents = (struct contents){
		.history = history,
		.writes = alloc_zeroed(history->count + 1, sizeof(*story->contents.writes)),
	};
	for (size_t i = history->begin; i < history->count; i++) {
		const struct mdram_event *event = &story->events[i];

		expand(story, i, before);
		expand(story, i + 1, after);
		contents_add(&story->contents, i, event->length ? before + event->offset : NULL,
			     event->length ? after + event->offset : NULL);
	}
}

/*
 * In @text, w4AB writes an A to sector 4 and a B to sector 5, u4AB does so with FUA, and f is a flush.
 * [ and ] enclose the command, which prints each x and each newline.
 */
static struct story *plan_for(const char *text, int unit_bits, size_t states, uint64_t seed)
{
	struct story *story = alloc_zeroed(1, sizeof(*story));
	struct history *history = &story->run.history;

	*history = (struct history){ .events = story->events, .output = story->output };
	while (*text) {
		if (strchr("wuf", *text)) {
			text = add_event(story, text, unit_bits);
			continue;
		}
		if (*text == '[') {
			history->begin = history->count;
		} else if (*text == ']') {
			history->end = history->count;
			history->end_mark = history->output_size;
		} else if (*text != ' ') {
			story->output[history->output_size++] = *text;
		}
		text++;
	}
	read_contents(story);
	story->plan = crash_plan_make(&(struct plan_request){
		&story->run, &story->contents, 1, .least = states, .most = states, .seed = seed });
	return story;
}

static void release(struct story *story)
{
	crash_plan_release(&story->plan);
	contents_release(&story->contents);
	free(story);
}

/* All that a check can tell of a state. */
struct view {
	struct image image;
	size_t printed;
};

static struct view view_of(const struct story *story, size_t index)
{
	struct crash_state state = crash_plan_state(&story->plan, index);
	struct view view = { image_of(story, &state), state.printed };

	state_release(&state);
	return view;
}

static bool are_same(struct view a, struct view b)
{
	return a.printed == b.printed && !memcmp(a.image.sectors, b.image.sectors, SECTORS);
}

/* @sectors has a dot for zeros, and leaves out those at the end. */
static struct view view(const char *sectors, size_t printed)
{
	struct view view = { .printed = printed };

	for (size_t i = 0; sectors[i]; i++) {
		if (sectors[i] != '.')
			view.image.sectors[i] = sectors[i];
	}
	return view;
}

static size_t count_of(const struct story *story, struct view wanted)
{
	size_t count = 0;

	for (size_t i = 0; i < story->plan.count; i++)
		count += are_same(view_of(story, i), wanted);
	return count;
}

/* The plan has just these states, which end with NULL. A + after the sectors is a printed byte. */
static void assert_states(const char *text, int unit_bits, const char *const *expected)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct story *story = plan_for(text, unit_bits, 1000, seed);
		size_t count;

		for (count = 0; expected[count]; count++) {
			char sectors[SECTORS + 1] = "";
			size_t length = strcspn(expected[count], "+");

			memcpy(sectors, expected[count], length);
			if (count_of(story, view(sectors, strlen(expected[count]) - length)) != 1)
				fail_msg("%s: '%s' is not there once", text, expected[count]);
		}
		assert_int_equal(story->plan.count, count);
		release(story);
	}
}

#define STATES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Its writes overlap, repeat and undo each other, and some span pages. */
static const char tangle[] = "w0AAAA f [w2BBBBBBBBBBBBBBBB w4AAAAAA \n u6CCCC w0AAAA w3AB f x u9DD "
			     "w6CCCCDD \n w6AAAA u20AB w6CCCC f w24ABCD \n] w1DD f";

static void the_first_state_loses_all_as_the_command_ends(UNUSED_STATE)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct story *story =
			plan_for("[w0A f \n w1A f w2A w3A x] w4A f", 9, seed + 1, seed);

		assert_true(are_same(view_of(story, 0), view("AA", 2)));
		release(story);
	}
}

static void next_come_those_that_lose_all_after_a_line(UNUSED_STATE)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct story *story = plan_for("[w0A f w1A \n f w2A f w3A \n f w4A f]", 9, 3, seed);

		assert_int_equal(count_of(story, view("A", 1)), 1);
		assert_int_equal(count_of(story, view("AAA", 2)), 1);
		release(story);
	}
}

static void a_state_has_only_whole_earlier_lines(UNUSED_STATE)
{
	assert_states("[u0A x u1A \n x u2A \n u3A x]", 9,
		      STATES("", "A", "AA++", "AAA++++", "AAAA+++++"));
}

static void unflushed_writes_survive_in_any_subset_and_flushed_ones_always(UNUSED_STATE)
{
	assert_states("w0A [w1B w2B f w0C] w3D f", 9,
		      STATES("A", "AB", "A.B", "ABB", "CBB", "ABBD", "CBBD"));
}

static void a_fua_write_is_kept_once_it_has_ended_but_flushes_nothing(UNUSED_STATE)
{
	assert_states("[w0A u1B \n]", 9, STATES("", "A", ".B+", "AB+"));
}

static void a_fua_write_can_tear_while_it_is_under_way(UNUSED_STATE)
{
	assert_states("[u0AB \n]", 9, STATES("", "A", ".B", "AB", "AB+"));
}

static void a_write_tears_only_between_its_units(UNUSED_STATE)
{
	assert_states("[w1ABC]", 9, STATES("", ".A", "..B", "...C", ".AB", ".A.C", "..BC", ".ABC"));
	assert_states("[w1ABC]", 10, STATES("", ".A", "..BC", ".ABC"));
	assert_states("[w1ABC]", 12, STATES("", ".ABC"));
	assert_states("[w6ABCD]", 12, STATES("", "......AB", "........CD", "......ABCD"));
	assert_states("[w6ABCD]", 13, STATES("", "......ABCD"));
}

static void writes_that_change_nothing_add_no_states(UNUSED_STATE)
{
	assert_states("w0AB [w0AB f w0AC w0AB f u1C]", 9, STATES("AB", "AC"));
}

static void no_two_states_have_the_same_bytes_and_output(UNUSED_STATE)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct story *story = plan_for(tangle, 9, 150, seed);

		assert_int_equal(story->plan.count, 150);
		for (size_t i = 0; i < story->plan.count; i++)
			assert_int_equal(count_of(story, view_of(story, i)), 1);
		release(story);
	}
}

static void assert_possible(const struct story *story, const struct crash_state *state)
{
	bool is_flushed = false;

	for (size_t i = state->position; i-- > story->run.history.begin;) {
		const struct mdram_event *event = &story->events[i];

		is_flushed |= event->kind == MDRAM_EVENT_FLUSH;
		if (is_flushed || event->kind == MDRAM_EVENT_DURABLE_WRITE)
			assert_true(i < state->durable ||
				    state_kept_bytes(state, i) == event->length);
	}
	for (size_t i = 0; i < state->kept_count; i++) {
		const struct mdram_part *part = &state->kept[i];
		const struct mdram_event *event = &story->events[part->event];

		assert_in_range(part->event, state->durable,
				state->position - (event->kind != MDRAM_EVENT_DURABLE_WRITE));
		assert_true(part->offset >= event->offset &&
			    part->offset + part->length <= event->offset + event->length);
	}
}

static void each_state_keeps_what_is_durable_and_nothing_from_after_its_cut(UNUSED_STATE)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct story *story = plan_for(tangle, 9, 300, seed);

		assert_int_equal(story->plan.count, 300);
		for (size_t i = 0; i < story->plan.count; i++) {
			struct crash_state crash = crash_plan_state(&story->plan, i);

			assert_possible(story, &crash);
			state_release(&crash);
		}
		release(story);
	}
}

static void the_seed_decides_the_plan(UNUSED_STATE)
{
	struct story *first = plan_for(tangle, 9, 100, 1), *same = plan_for(tangle, 9, 100, 1);
	struct story *other = plan_for(tangle, 9, 100, 2);
	size_t shared = 0;

	for (size_t i = 0; i < 100; i++) {
		assert_true(are_same(view_of(first, i), view_of(same, i)));
		shared += count_of(other, view_of(first, i));
	}
	assert_in_range(shared, 1, 99);
	release(first);
	release(same);
	release(other);
}

static void coverage_counts_only_the_states_that_were_checked(UNUSED_STATE)
{
	struct story *story = plan_for("[u0AB \n u2A \n]", 9, 100, 1);
	struct coverage one = { 0 }, all = { 0 };

	story->plan.states->is_checked = true;
	crash_plan_add_coverage(&story->plan, true, &one);
	for (size_t i = 0; i < story->plan.count; i++)
		story->plan.states[i].is_checked = true;
	crash_plan_add_coverage(&story->plan, true, &all);
	assert_int_equal(one.planned, 6);
	assert_int_equal(one.cuts, 3);
	assert_int_equal(one.lines, 2);
	assert_int_equal(one.torn, 0);
	assert_int_equal(one.covered_cuts, 1);
	assert_int_equal(one.covered_lines, 1);
	assert_int_equal(all.torn, 2);
	assert_int_equal(all.covered_cuts, 3);
	assert_int_equal(all.covered_lines, 2);
	release(story);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_state_loses_all_as_the_command_ends),
		cmocka_unit_test(next_come_those_that_lose_all_after_a_line),
		cmocka_unit_test(a_state_has_only_whole_earlier_lines),
		cmocka_unit_test(unflushed_writes_survive_in_any_subset_and_flushed_ones_always),
		cmocka_unit_test(a_fua_write_is_kept_once_it_has_ended_but_flushes_nothing),
		cmocka_unit_test(a_fua_write_can_tear_while_it_is_under_way),
		cmocka_unit_test(a_write_tears_only_between_its_units),
		cmocka_unit_test(writes_that_change_nothing_add_no_states),
		cmocka_unit_test(no_two_states_have_the_same_bytes_and_output),
		cmocka_unit_test(each_state_keeps_what_is_durable_and_nothing_from_after_its_cut),
		cmocka_unit_test(the_seed_decides_the_plan),
		cmocka_unit_test(coverage_counts_only_the_states_that_were_checked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
