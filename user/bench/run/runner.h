/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_RUN_RUNNER_H
#define BENCH_RUN_RUNNER_H

#include "bench/plan/plan.h"

/* Takes every measurement of an open @plan into its result, which stays valid after a failure. */
int runner_run(struct plan *plan, struct error *err);

#endif
