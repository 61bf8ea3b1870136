/* SPDX-License-Identifier: GPL-2.0 */
/* The steps after recording, for some runs at a time: plan, check, keep the failures, and explain them. */
#ifndef CTL_CRASHTEST_BATCH_H
#define CTL_CRASHTEST_BATCH_H

#include "ctl/crashtest/bundle/bundle.h"
#include "ctl/crashtest/explain/explain.h"
#include "ctl/crashtest/report/doubts.h"

#define SAVED_OUTPUT_ENDING ".output"

/* What lasts from one batch to the next. */
struct test {
	struct context context;
	struct checker checker;
	struct explainer explainer;
	struct bundle bundle;
	struct doubts doubts;
	struct crash_result result;
	bool has_saved;
};

/* These @runs get a share of the states and of the time, and @later runs the rest. */
int batch_check(struct test *test, struct run *runs, size_t count, size_t later, struct error *err);

#endif
