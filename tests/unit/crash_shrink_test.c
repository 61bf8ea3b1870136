// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include "ctl/crashtest/explain/shrink.h"

#define ITEMS 11

/* A list fails if it has all of either set of items. */
struct culprits {
	unsigned int sets[2];
	size_t tests;
};

static unsigned int set_of(const int *items, size_t count)
{
	unsigned int set = 0;

	for (size_t i = 0; i < count; i++) {
		assert_true(!i || items[i - 1] < items[i]);
		set |= 1U << items[i];
	}
	return set;
}

static bool has_culprits(void *argument, const void *items, size_t count)
{
	struct culprits *culprits = argument;
	unsigned int missing = ~set_of(items, count);

	culprits->tests++;
	return !(culprits->sets[0] & missing) || !(culprits->sets[1] & missing);
}

static unsigned int shrink_all(struct culprits *culprits)
{
	int items[ITEMS];

	for (int i = 0; i < ITEMS; i++)
		items[i] = i;
	return set_of(items, shrink_list(items, ITEMS, sizeof(*items), has_culprits, culprits));
}

static void a_list_shrinks_to_what_the_failure_needs(UNUSED_STATE)
{
	for (unsigned int set = 0; set < 1U << ITEMS; set++)
		assert_int_equal(shrink_all(&(struct culprits){ .sets = { set, set } }), set);
}

static void of_two_culprits_the_later_stays(UNUSED_STATE)
{
	assert_int_equal(shrink_all(&(struct culprits){ .sets = { 1 << 2, 1 << 9 } }), 1 << 9);
}

static bool has_777(void *tests, const void *items, size_t count)
{
	++*(size_t *)tests;
	for (size_t i = 0; i < count; i++) {
		if (((const int *)items)[i] == 777)
			return true;
	}
	return false;
}

static bool never_fails(void *tests, const void *items, size_t count)
{
	(void)items;
	(void)count;
	++*(size_t *)tests;
	return false;
}

static void a_long_list_takes_few_tests_even_if_the_failure_does_not_repeat(UNUSED_STATE)
{
	static int items[4096];
	size_t tests = 0;

	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		items[i] = (int)i;
	assert_int_equal(shrink_list(items, ARRAY_SIZE(items), sizeof(*items), never_fails, &tests),
			 ARRAY_SIZE(items));
	assert_in_range(tests, 1, 200);
	tests = 0;
	assert_int_equal(shrink_list(items, ARRAY_SIZE(items), sizeof(*items), has_777, &tests), 1);
	assert_int_equal(*items, 777);
	assert_in_range(tests, 1, 2 * 12 + 1);
}

/* The points from @first to @last fail, and so do those from @again on. */
struct stretch {
	size_t first, last, again;
	size_t tests;
};

static bool is_within(void *argument, size_t point)
{
	struct stretch *stretch = argument;

	stretch->tests++;
	return (point >= stretch->first && point <= stretch->last) || point >= stretch->again;
}

static void a_point_moves_to_the_border_or_the_limit_in_either_direction(UNUSED_STATE)
{
	for (size_t first = 0; first <= 20; first++) {
		for (size_t last = 20; last <= 45; last++) {
			struct stretch stretch = { first, last, .again = SIZE_MAX };

			assert_int_equal(shrink_point(20, 0, is_within, &stretch), first);
			assert_int_equal(shrink_point(20, 40, is_within, &stretch),
					 last < 40 ? last : 40);
			assert_int_equal(shrink_point(20, 20, is_within, &stretch), 20);
		}
	}
}

static void a_near_border_wins_and_a_far_one_takes_few_tests(UNUSED_STATE)
{
	struct stretch near = { 0, 12, .again = 15 }, far = { 0, 777777, .again = SIZE_MAX };

	assert_int_equal(shrink_point(10, 1000, is_within, &near), 12);
	assert_int_equal(shrink_point(0, 1 << 20, is_within, &far), 777777);
	assert_in_range(far.tests, 1, 2 * 20 + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_list_shrinks_to_what_the_failure_needs),
		cmocka_unit_test(of_two_culprits_the_later_stays),
		cmocka_unit_test(a_long_list_takes_few_tests_even_if_the_failure_does_not_repeat),
		cmocka_unit_test(a_point_moves_to_the_border_or_the_limit_in_either_direction),
		cmocka_unit_test(a_near_border_wins_and_a_far_one_takes_few_tests),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
