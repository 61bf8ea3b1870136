/* SPDX-License-Identifier: GPL-2.0 */
/* One sample: a clean target, N workers, the clocks and the probes. */
#ifndef BENCH_RUN_SAMPLE_H
#define BENCH_RUN_SAMPLE_H

#include "bench/run/sample_order.h"

/* The code of a failure that no run may go on after: wrong data, or a change that stays. */
#define SAMPLE_GRAVE ENOTRECOVERABLE

/*
 * The target stays as the workers left it. sample_release() follows even a failure. After one,
 * @sample is of use only if it is marked as interrupted.
 */
int sample_take(const struct sample_order *order, struct sample *sample, struct error *err);

#endif
