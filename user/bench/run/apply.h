/* SPDX-License-Identifier: GPL-2.0 */
/* Puts overrides into force, and takes them back. */
#ifndef BENCH_RUN_APPLY_H
#define BENCH_RUN_APPLY_H

#include "bench/plan/override.h"
#include "bench/target/target.h"

struct override_undo {
	int *handles;
	size_t count;
};

/*
 * overrides_restore() follows even a failure. @undo starts out zeroed. From its first use until this
 * run ends, a setting is refused to other runs.
 */
int overrides_apply(const struct overrides *overrides, struct target *target,
		    struct override_undo *undo, struct error *err);
int overrides_restore(struct override_undo *undo, struct error *err);

#endif
