/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the plan that needs no open target. */
#ifndef BENCH_PLAN_LAYOUT_H
#define BENCH_PLAN_LAYOUT_H

#include "bench/plan/plan.h"

/* It writes nothing. Afterwards each variant's target request is complete. */
int plan_lay_out(struct plan *plan, const struct environment *environment, struct error *err);

#endif
