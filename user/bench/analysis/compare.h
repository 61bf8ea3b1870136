/* SPDX-License-Identifier: GPL-2.0 */
/* A/B: between the variants of one result, and between saved results. */
#ifndef BENCH_ANALYSIS_COMPARE_H
#define BENCH_ANALYSIS_COMPARE_H

#include "bench/result/result.h"
#include "lib/error.h"

struct named_result {
	const char *name;
	struct result *result; /* analysed */
};

void compare_variants(struct result *result);

/* Adds the comparisons and the differences in circumstances to @diff, or refuses with the reason. */
int compare_results(struct result_diff *diff, const struct named_result *baseline,
		    const struct named_result *candidate, struct error *err);

#endif
