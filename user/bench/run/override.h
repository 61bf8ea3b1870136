/* SPDX-License-Identifier: GPL-2.0 */
/* Settings of the machine that hold only while a sample runs: sysctls, and those of mdram. */
#ifndef BENCH_RUN_OVERRIDE_H
#define BENCH_RUN_OVERRIDE_H

#include "bench/cli/options.h"

/* An experiment adds one to those of --vary. */
#define MAX_OVERRIDES (MAX_AXES + 1)

struct overrides {
	struct override {
		const char *key, *value; /* "sysctl.vm.dirty_ratio", "mdram.locking" */
	} items[MAX_OVERRIDES];
	size_t count;
};

struct override_undo {
	int handles[2 * MAX_OVERRIDES];
	size_t count;
};

bool override_is_key(const char *key);
bool override_is_mdram(const char *key);

/* Checks what can be checked without a device or privilege. */
int override_check(const struct override *override, struct error *err);

/*
 * overrides_restore() follows even a failure. @undo starts out zeroed. From its first use until this
 * run ends, a setting is refused to other runs.
 */
int overrides_apply(const struct overrides *overrides, const struct target *target,
		    struct override_undo *undo, struct error *err);
int overrides_restore(struct override_undo *undo, struct error *err);

#endif
