// SPDX-License-Identifier: GPL-2.0
#include "expect.h"

#include "lib/base/map.h"

static void a_value_starts_as_zero(UNUSED_STATE)
{
	struct map map = { 0 };

	assert_int_equal(map_get(&map, 0), 0);
	assert_int_equal((*map_at(&map, 0))++, 0);
	assert_int_equal(map_get(&map, 0), 1);
	assert_int_equal(map_get(&map, 1), 0);
	map_release(&map);
	assert_int_equal(map_get(&map, 0), 0);
	map_release(&map);
}

static void each_bit_of_a_key_counts(UNUSED_STATE)
{
	struct map map = { 0 };

	for (size_t bit = 0; bit < 64; bit++)
		*map_at(&map, UINT64_C(1) << bit) = bit + 1;
	for (size_t bit = 0; bit < 64; bit++)
		assert_int_equal(map_get(&map, UINT64_C(1) << bit), bit + 1);
	map_release(&map);
}

static void a_place_stays_while_the_map_grows(UNUSED_STATE)
{
	struct map map = { 0 };
	size_t *place = map_at(&map, 5000);

	for (size_t key = 0; key < 10000; key++)
		*map_at(&map, key) = key * 3;
	assert_ptr_equal(map_at(&map, 5000), place);
	for (size_t key = 0; key < 10000; key++)
		assert_int_equal(map_get(&map, key), key * 3);
	map_release(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_starts_as_zero),
		cmocka_unit_test(each_bit_of_a_key_counts),
		cmocka_unit_test(a_place_stays_while_the_map_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
