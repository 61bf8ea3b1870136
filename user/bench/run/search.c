// SPDX-License-Identifier: GPL-2.0
#include "bench/run/search.h"

#include <stdlib.h>

#define LEAST_ROUNDS 3
#define LEAST_FINALISTS 3
/* A speed-up below this shows only in twice as many rounds. */
#define LARGE_GAIN 1.3
#define TRIAL_SHARE 0.5 /* of the time, for step 1 */
/* One sample of a real gain is seldom below the first of these, and hardly ever below the second. */
#define LIKELY_LOSS 0.85
#define SURE_LOSS 0.5

static double rate_of(const struct contender *contender)
{
	return series_median(&contender->trials);
}

static bool contends(const struct contender *contender)
{
	return contender->standing == STANDING_CONTENDER;
}

static struct contender *enter(struct search *search, remedy_set set)
{
	struct contender *contender = ARRAY_APPEND(search->contenders, search->count);

	contender->set = set;
	return contender;
}

static int take(struct search *search, struct contender *contender, double *rate)
{
	int status = search->sample(search->context, contender->set, rate, &contender->seconds);

	search->spent += contender->seconds;
	if (status) {
		contender->standing = STANDING_FAILED;
		*rate = NAN;
	}
	return status < 0 ? -1 : 0;
}

static int take_trial(struct search *search, struct contender *contender)
{
	double rate;
	int result = take(search, contender, &rate);

	series_add(&contender->trials, rate);
	return result;
}

static double round_seconds(const struct search *search)
{
	double seconds = 0;

	for (size_t i = 0; i < search->count; i++)
		if (contends(&search->contenders[i]))
			seconds += search->contenders[i].seconds;
	return seconds;
}

/* The baseline goes in the middle, where a drift of the machine's speed misleads least. */
static int trial_round(struct search *search)
{
	for (size_t i = 0; i < search->count; i++) {
		struct contender *next =
			&search->contenders[(i + search->count / 2) % search->count];

		if (contends(next) && take_trial(search, next))
			return -1;
	}
	return 0;
}

/* Returns how many are left. */
static size_t drop_below(struct search *search, double speedup)
{
	size_t left = 0;

	for (struct contender *at = search->contenders + 1; at < search->contenders + search->count;
	     at++) {
		if (contends(at) && !(rate_of(at) >= speedup * rate_of(search->contenders)))
			at->standing = STANDING_NO_GAIN;
		left += contends(at);
	}
	return left;
}

static int by_falling_rate(const void *left, const void *right)
{
	double a = contends(left) ? rate_of(left) : 0, b = contends(right) ? rate_of(right) : 0;
	remedy_set x = ((const struct contender *)left)->set;
	remedy_set y = ((const struct contender *)right)->set;

	return a != b ? (a < b) - (a > b) : (x > y) - (x < y);
}

static void rank(struct search *search)
{
	qsort(search->contenders + 1, search->count - 1, sizeof(*search->contenders),
	      by_falling_rate);
}

/* The fastest that combines with any slower one, or 0. The contenders are ranked. */
static size_t find_start(const struct search *search)
{
	const struct contender *all = search->contenders;

	for (size_t i = 1; i < search->count; i++)
		for (size_t j = i + 1; j < search->count && contends(&all[j]); j++)
			if (search->combine(all[i].set, all[j].set))
				return i;
	return 0;
}

/* Of the combinations, only the best stays a contender. */
static int combine_best(struct search *search)
{
	size_t singles = search->count, best = find_start(search);

	for (size_t i = best + 1; best && i < singles && contends(&search->contenders[i]); i++) {
		remedy_set so_far = search->contenders[best].set;
		struct contender *tried;

		if (!search->combine(so_far, search->contenders[i].set))
			continue;
		tried = enter(search, so_far | search->contenders[i].set);
		if (take_trial(search, tried))
			return -1;
		if (!(rate_of(tried) >= LEAST_GAIN * rate_of(&search->contenders[best]))) {
			tried->standing = STANDING_NO_GAIN;
			continue;
		}
		if (best >= singles)
			search->contenders[best].standing = STANDING_NO_TIME;
		best = search->count - 1;
	}
	return 0;
}

/* The contenders are ranked, and stay so. One whose samples are quick may pass a slow one. */
static void choose_finalists(struct search *search)
{
	double left = search->seconds - search->spent, seconds = search->contenders->seconds;

	for (size_t i = 1; i < search->count && contends(&search->contenders[i]); i++) {
		struct contender *next = &search->contenders[i];
		bool is_small = rate_of(next) < LARGE_GAIN * rate_of(search->contenders);

		if (i <= LEAST_FINALISTS ||
		    (is_small ? 2 : 1) * LEAST_ROUNDS * (seconds + next->seconds) <= left)
			seconds += next->seconds;
		else
			next->standing = STANDING_NO_TIME;
	}
	rank(search);
	search->rounds = (unsigned int)fmin(fmax(left / round_seconds(search), LEAST_ROUNDS),
					    SEARCH_MOST_ROUNDS);
}

/* Each round starts at another and turns round, so none always follows the same one. */
static int final_rounds(struct search *search)
{
	size_t count = 0;

	while (count < search->count && contends(&search->contenders[count]))
		count++;
	for (unsigned int round = 0; round < search->rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			struct contender *next =
				&search->contenders[(round + (round % 2 ? count - i : i)) % count];

			if (contends(next) && take(search, next, &next->rates[round]))
				return -1;
		}
	}
	return 0;
}

static bool has_time_for_trials(const struct search *search)
{
	return search->spent + round_seconds(search) <= TRIAL_SHARE * search->seconds;
}

int search_run(struct search *search)
{
	series_add(&enter(search, 0)->trials, search->known_rate);
	for (remedy_set left = search->remedies; left; left &= left - 1)
		enter(search, left & -left);
	if (search->remedies && trial_round(search))
		return -1;
	drop_below(search, SURE_LOSS);
	if (drop_below(search, has_time_for_trials(search) ? SURE_LOSS : LIKELY_LOSS) &&
	    has_time_for_trials(search) && trial_round(search))
		return -1;
	if (!drop_below(search, LEAST_GAIN))
		return 0;
	rank(search);
	if (combine_best(search))
		return -1;
	rank(search);
	choose_finalists(search);
	return final_rounds(search);
}

void search_give_rounds(const struct search *search, const struct contender *finalist,
			struct remedy *remedy)
{
	for (unsigned int i = 0; i < search->rounds; i++)
		*ARRAY_APPEND(remedy->rounds, remedy->nr_rounds) =
			(struct remedy_round){ search->contenders->rates[i], finalist->rates[i] };
}

void search_release(struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		series_release(&search->contenders[i].trials);
	free(search->contenders);
}
