/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the best few of many remedies in a limited time, and then measures those afresh:
 *
 * 1. Each remedy is sampled once, beside the baseline. Those that are clearly slower are dropped.
 *    If there is time, the rest are sampled again. Those that are not faster are dropped too.
 * 2. Each that is left joins the best one in turn, and stays if the set is then faster.
 * 3. The best sets are sampled in rounds with the baseline. Their number, and that of the rounds,
 *    are fixed beforehand. Only these samples are reported: the earlier ones won partly by luck.
 */
#ifndef BENCH_RUN_SEARCH_H
#define BENCH_RUN_SEARCH_H

#include "bench/analysis/stats/stats.h"
#include "bench/plan/remedy.h"

#define SEARCH_MOST_ROUNDS 12

enum standing {
	STANDING_CONTENDER,
	STANDING_FAILED, /* a sample could not be taken */
	STANDING_NO_GAIN,
	STANDING_NO_TIME, /* it seemed faster, but others came first */
};

struct contender {
	remedy_set set; /* empty for the baseline */
	enum standing standing;
	struct series trials; /* the rates of steps 1 and 2 */
	double seconds; /* that its last sample took, with all its preparation */
	double rates[SEARCH_MOST_ROUNDS]; /* of step 3 */
};

struct search {
	remedy_set remedies;
	double known_rate; /* of the baseline, from the run itself */
	double seconds; /* to spend. The fewest samples that can give an answer may take longer */
	bool (*combine)(remedy_set a, remedy_set b);
	/* Returns 0; 1 if that set cannot be tried; or -1, which ends the search. */
	int (*sample)(void *context, remedy_set set, double *rate, double *seconds);
	void *context;

	/* What it found. The first is the baseline. */
	struct contender *contenders;
	size_t count;
	unsigned int rounds;
	double spent;
};

/* The caller has set the first group of members. search_release() follows even a failure. */
int search_run(struct search *search);
void search_release(struct search *search);

/* Copies the samples of step 3. */
void search_give_rounds(const struct search *search, const struct contender *finalist,
			struct remedy *remedy);

#endif
