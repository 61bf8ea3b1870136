/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up the workers' tallies, as a sample's latencies and its timeline. */
#ifndef BENCH_RUN_IO_FIGURES_H
#define BENCH_RUN_IO_FIGURES_H

#include "bench/workload/workload.h"

/* @sample has its times and its totals already. It does nothing unless each worker has a tally. */
void io_figures_add(struct sample *sample, const struct worker *workers, unsigned int count);

#endif
