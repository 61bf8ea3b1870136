/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of sites. */
#ifndef BENCH_RESULT_SITES_H
#define BENCH_RESULT_SITES_H

#include "bench/result/model.h"

/* Adds to the site with that @name, which may be new. Time without a name is left out. */
void sites_add(struct site **sites, size_t *count, const char *name, double seconds);

/* Sorts them, and keeps at most @most, of those that have any time. */
void sites_keep_longest(struct site *sites, size_t *count, size_t most);

#endif
