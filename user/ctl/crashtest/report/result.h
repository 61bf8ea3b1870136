/* SPDX-License-Identifier: GPL-2.0 */
/* What a crash test has found. Each format is written from this alone. */
#ifndef CTL_CRASHTEST_REPORT_RESULT_H
#define CTL_CRASHTEST_REPORT_RESULT_H

#include "ctl/crashtest/explain/cause.h"
#include "ctl/crashtest/plan/plan.h"

struct failure {
	size_t number; /* of its state */
	size_t cause; /* an index */
	char *why, *cut, *output; /* the first two are for people */
	bool is_portable;
};

struct crash_result {
	uint64_t seed;
	const char *fs; /* NULL until it is known */
	size_t checked;
	double seconds; /* that the checks took, with the making of their states */

	struct failure *failures; /* by rising number */
	size_t failure_count;
	const struct cause *causes;
	size_t cause_count;

	struct coverage coverage;
	unsigned int schedules,
		wanted_schedules; /* sets: those that have run, and all that were to */
	bool has_skipped_runs; /* for want of time */
	size_t calls; /* that changed the disk in the first run */
	size_t chances, steered;

	struct strings weaknesses; /* each keeps it from passing */
	struct strings notes; /* those that say what a pass leaves open */
	const struct error *error; /* NULL unless it ended early */
};

enum verdict {
	VERDICT_PASSED,
	VERDICT_FAILED,
	VERDICT_WEAK,
	VERDICT_ERROR,
};

enum verdict crash_result_verdict(const struct crash_result *result);

void crash_result_add(struct crash_result *result, const struct crash_state *state, size_t number,
		      const struct finding *finding, size_t cause);
void crash_result_sort(struct crash_result *result);

void crash_result_release(struct crash_result *result);

static inline const char *plural(size_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

/* The lines in the first @length bytes of the command's output. The last may lack its end. */
size_t count_lines(const char *output, size_t length);

#endif
