/* SPDX-License-Identifier: GPL-2.0 */
/* Making the variants of a request, and more from those. */
#ifndef BENCH_PLAN_VARIANTS_H
#define BENCH_PLAN_VARIANTS_H

#include "bench/plan/variant.h"

struct variants {
	struct variant items[MAX_VARIANTS];
	size_t count;
};

/* Any failure is wrong usage. variants_release() follows even that. */
int variants_expand(const struct request *request, struct variants *variants, struct error *err);
void variants_release(struct variants *variants);

struct key_value {
	const char *key, *value;
};

/*
 * A copy of a variant of a complete plan, with @count more values of keys, which follow its own.
 * Its labels are those alone. The strings must outlive it. variant_release() follows even a failure.
 */
int variant_derive(const struct variant *base, const struct workload *workload,
		   const struct key_value *changes, size_t count, struct variant *variant,
		   struct error *err);

#endif
