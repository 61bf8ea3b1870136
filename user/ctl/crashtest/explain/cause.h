/* SPDX-License-Identifier: GPL-2.0 */
/* Why states have failed, in the program's terms. A cause outlives the run that showed it. */
#ifndef CTL_CRASHTEST_EXPLAIN_CAUSE_H
#define CTL_CRASHTEST_EXPLAIN_CAUSE_H

#include "ctl/crashtest/check/trial.h"

/* One call, or several that are alike. */
struct step {
	const char *call;
	char *path, *target, *source; /* the target may be NULL */
	uint64_t length, offset; /* of a write; the length is 0 for another call */
	bool shows_offset; /* the cause has another write to the same path */
	const char *fate, *reason; /* the second may be NULL */
	size_t count;
	uint64_t signature;
	bool is_loss;
};

struct cause {
	uint64_t key; /* the same for failures that one change to the program would mend */
	struct step *steps;
	size_t step_count;
	char *advice;
	bool is_of_all; /* the check fails before the first call, so no other cause can be told from it */

	struct finding finding; /* of the smallest state that fails */
	size_t states, example; /* how many have failed from it, and the number of one */
	size_t confirmations; /* how many of those were put down to it by a check */
	bool is_portable; /* only states of --portable have shown it */
};

/* A failing state of the files, with as few losses and as early a cut as can be. */
struct diagnosis {
	const struct crash_state *state; /* has no loss beyond its cut */
	size_t mended_by; /* if it has no losses: the later call after which it passes, or NO_CALL */
	size_t position; /* of the cut that showed the failure, or 0 for a state of the files */
};

/* These fill in the first group. */
struct cause cause_of_calls(const struct diagnosis *diagnosis);
struct cause cause_of_disk(const struct crash_state *state, const struct finding *finding);
struct cause cause_unrepeated(bool has_jobs);
struct cause cause_unknown(void);

/* The key alone of cause_of_disk(). */
uint64_t cause_disk_key(const struct finding *finding);

/* Such as "write(log, 4 KiB)" and "rename(new, file)". For the caller to free. */
char *cause_format_step(const struct step *step);
char *cause_format_call(const struct call *call);

void cause_release(struct cause *cause);

#endif
