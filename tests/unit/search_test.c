// SPDX-License-Identifier: GPL-2.0
/* The search for remedies, on a made-up machine whose true speed-ups are known. */
#include "synthetic.h"

#include <math.h>
#include <stdlib.h>

#include "bench/analysis/verdict/remedies.h"
#include "bench/run/search.h"

#define REMEDIES 10
#define SEARCHES 1000

struct machine {
	double speedups[REMEDIES]; /* 0 for a remedy that changes nothing. They multiply */
	remedy_set broken;
	double noise; /* the deviation of a rate's logarithm */
	unsigned short seed[3];
	unsigned int samples[REMEDIES];
};

static double gaussian(struct machine *machine)
{
	double radius = sqrt(-2 * log(1 - erand48(machine->seed)));

	return radius * cos(2 * M_PI * erand48(machine->seed));
}

static int sample(void *context, remedy_set set, double *rate, double *seconds)
{
	struct machine *machine = context;

	*rate = exp(machine->noise * gaussian(machine));
	for (int i = 0; i < REMEDIES; i++) {
		if (!(set >> i & 1))
			continue;
		*rate *= machine->speedups[i] ?: 1;
		machine->samples[i]++;
	}
	*seconds = 1 / *rate;
	return set & machine->broken ? 1 : 0;
}

/* The last remedy goes with no other. */
static bool combine(remedy_set a, remedy_set b)
{
	return !((a | b) >> (REMEDIES - 1));
}

/* Each remedy of the run is named by its set. Returns the time that was spent. */
static double search_on(struct machine *machine, double seconds, struct result *result)
{
	struct run *run = ARRAY_APPEND(result->runs, result->nr_runs);
	struct search search = { .remedies = (1 << REMEDIES) - 1,
				 .known_rate = 1,
				 .seconds = seconds,
				 .combine = combine,
				 .sample = sample,
				 .context = machine };

	assert_int_equal(search_run(&search), 0);
	for (size_t i = 1; i < search.count; i++) {
		const struct contender *contender = &search.contenders[i];
		struct remedy *remedy;

		if (contender->standing != STANDING_CONTENDER)
			continue;
		remedy = ARRAY_APPEND(run->remedies, run->nr_remedies);
		string_set(&remedy->name, "%#x", contender->set);
		search_give_rounds(&search, contender, remedy);
	}
	remedies_fill(run);
	search_release(&search);
	return search.spent;
}

static void winners_are_combined_and_losers_dropped_at_once(void **state)
{
	struct machine machine = { { 2, 0.4, 1.5, 0.7, 0, 0, 0, 0, 0, 2.5 }, .noise = 0.005 };
	struct result *result = result_new("extract");
	const struct remedy *remedies;

	(void)state;
	assert_true(search_on(&machine, 25, result) <= 25);
	remedies = result->runs->remedies;
	assert_int_equal(result->runs->nr_remedies, 4);
	assert_string_equal(remedies[0].name, "0x5");
	assert_string_equal(remedies[1].name, "0x200");
	assert_string_equal(remedies[2].name, "0x1");
	assert_true(fabs(remedies[0].derived.speedup - 3) < 0.1 && remedies[3].derived.is_gain);
	assert_int_equal(machine.samples[1], 1);
	assert_int_equal(machine.samples[3], 1);
	result_free(result);
}

static void a_remedy_that_fails_is_left_out(void **state)
{
	struct machine machine = { { 2, 3 }, .broken = 2, .noise = 0.005 };
	struct result *result = result_new("extract");

	(void)state;
	search_on(&machine, 100, result);
	assert_int_equal(result->runs->nr_remedies, 1);
	assert_string_equal(result->runs->remedies->name, "0x1");
	assert_int_equal(machine.samples[1], 1);
	result_free(result);
}

/* Each search tries ten remedies that change nothing, so one search in ten is far under 1 in 20. */
static void luck_is_not_taken_for_a_gain(void **state)
{
	static const double times[] = { 0, 25, 200 };

	(void)state;
	for (size_t t = 0; t < sizeof(times) / sizeof(*times); t++) {
		struct machine machine = { .noise = 0.15 };
		double logs = 0, finalists = 0;
		unsigned int fooled = 0;

		for (int i = 0; i < SEARCHES; i++) {
			struct result *result = result_new("extract");
			bool has_gain = false;

			search_on(&machine, times[t], result);
			for (size_t r = 0; r < result->runs->nr_remedies; r++) {
				has_gain |= result->runs->remedies[r].derived.low > 1;
				logs += log(result->runs->remedies[r].derived.speedup);
				finalists++;
			}
			fooled += has_gain;
			result_free(result);
		}
		print_message("%.0f s: %u of %d searches found a gain\n", times[t], fooled,
			      SEARCHES);
		assert_true(finalists > SEARCHES && fabs(logs / finalists) < 0.02);
		assert_true(fooled <= SEARCHES / 10);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(winners_are_combined_and_losers_dropped_at_once),
		cmocka_unit_test(a_remedy_that_fails_is_left_out),
		cmocka_unit_test(luck_is_not_taken_for_a_gain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
