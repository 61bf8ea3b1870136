/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the cause of each state that has failed, by checking smaller ones. */
#ifndef CTL_CRASHTEST_EXPLAIN_EXPLAIN_H
#define CTL_CRASHTEST_EXPLAIN_EXPLAIN_H

#include "ctl/crashtest/explain/cause.h"

/* The caller sets @checker, and zeroes the rest. */
struct explainer {
	struct checker *checker;
	struct cause *causes;
	size_t cause_count;

	struct map results; /* of the states of the files that it has checked */
	bool has_stopped; /* then each cause is unknown */
	struct error error; /* why */
};

/* Counts the failure under its cause, and returns the index of that. */
size_t explain(struct explainer *explainer, const struct crash_state *state, size_t number,
	       const struct finding *finding);

void explainer_release(struct explainer *explainer);

#endif
