/* SPDX-License-Identifier: GPL-2.0 */
/* What to try next: something that this user can do with this workload, and has not just done. */
#ifndef BENCH_ANALYSIS_VERDICT_ADVICE_H
#define BENCH_ANALYSIS_VERDICT_ADVICE_H

#include "bench/analysis/verdict/basis.h"

/* Sets *@advice, which may be empty. */
void advice_write(const struct verdict_basis *basis, char **advice);

#endif
