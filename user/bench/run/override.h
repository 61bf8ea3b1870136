/* SPDX-License-Identifier: GPL-2.0 */
/* Settings of the machine that hold only while a sample runs: sysctls, and those of mdram. */
#ifndef BENCH_RUN_OVERRIDE_H
#define BENCH_RUN_OVERRIDE_H

#include "bench/cli/options.h"

/* An experiment adds one to those of --vary. */
#define MAX_KNOBS (MAX_AXES + 1)

struct knobs {
	struct knob {
		const char *key, *value; /* "sysctl.vm.dirty_ratio", "mdram.locking" */
	} items[MAX_KNOBS];
	size_t count;
};

struct knob_undo {
	int handles[2 * MAX_KNOBS];
	size_t count;
};

bool knob_is_key(const char *key);
bool knob_is_mdram(const char *key);

/* Checks what can be checked without a device or privilege. */
int knob_check(const struct knob *knob, struct error *err);

/*
 * knobs_restore() follows even a failure. @undo starts out zeroed. From its first use until this
 * run ends, a setting is refused to other runs.
 */
int knobs_apply(const struct knobs *knobs, const struct target *target, struct knob_undo *undo,
		struct error *err);
int knobs_restore(struct knob_undo *undo, struct error *err);

#endif
