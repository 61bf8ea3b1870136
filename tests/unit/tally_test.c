// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

#include "bench/run/io_figures.h"

#define START (7 * NS_PER_S)

/* One read in each tenth of a second, from @first up to @end. */
static void read_during(struct tally *tally, uint64_t first, uint64_t end)
{
	for (uint64_t tenth = first; tenth < end; tenth++) {
		tally_advance(tally, START + tenth * NS_PER_S / 10 + 1);
		histogram_add(&tally->reads, 1000);
	}
}

/* One worker ends early, at the first interval. The other stalls, and runs out of marks twice. */
static void timelines_of_unequal_steps_add_up(void **state)
{
	static struct tally tallies[2];
	static struct worker workers[2];
	static const struct params params = { .pattern = PATTERN_READ };
	static const struct job job = { .params = &params };
	struct sample sample = { .work_seconds = 13, .ops = 120, .payload_bytes = 1200 };
	const double seconds[] = { 4, 8, 13 }, rates[] = { 15, 2.5, 10 };

	(void)state;
	for (int i = 0; i < 2; i++) {
		tally_start(&tallies[i], (struct tally_grid){ NS_PER_S, 4 }, START);
		workers[i].job = &job;
		workers[i].tally = &tallies[i];
	}
	read_during(&tallies[0], 0, 20);
	read_during(&tallies[1], 0, 50);
	read_during(&tallies[1], 80, 130);
	io_figures_add(&sample, workers, 2);
	assert_int_equal(sample.nr_timeline, 3);
	for (size_t i = 0; i < 3; i++) {
		assert_near(sample.timeline[i].seconds, seconds[i], 1e-9);
		assert_near(sample.timeline[i].ops_per_s, rates[i], 1e-9);
		assert_near(sample.timeline[i].payload_bytes_per_s, 10 * rates[i], 1e-9);
	}
	sample_release(&sample);
	tally_release(&tallies[0]);
	tally_release(&tallies[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(timelines_of_unequal_steps_add_up) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
