/* SPDX-License-Identifier: GPL-2.0 */
/* Checks the states of a plan in several processes. */
#ifndef CTL_CRASHTEST_CHECK_JOBS_H
#define CTL_CRASHTEST_CHECK_JOBS_H

#include "ctl/crashtest/check/trial.h"
#include "ctl/crashtest/plan/plan.h"

/* Gets each finding, with the index of its state in the plan. Returns whether to go on. */
typedef bool jobs_handler(void *argument, size_t index, const struct finding *finding);

/* Each process has a copy of @checker. All have ended when this returns, and their disks have gone. */
int jobs_run(const struct checker *checker, const struct crash_plan *plan, jobs_handler *handler,
	     void *argument, struct error *err);

#endif
