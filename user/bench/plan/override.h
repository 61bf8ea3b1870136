/* SPDX-License-Identifier: GPL-2.0 */
/* Settings of the machine that hold only while a sample runs: sysctls, and those of mdram. */
#ifndef BENCH_PLAN_OVERRIDE_H
#define BENCH_PLAN_OVERRIDE_H

#include <limits.h>

#include "bench/plan/lists.h"

/* An experiment or the remedies add a few to those of --vary. */
#define MAX_OVERRIDES (MAX_AXES + 4)

struct override {
	const char *key, *value; /* "sysctl.vm.dirty_ratio", "mdram.locking" */
	bool is_mdram;
};

struct overrides {
	struct override items[MAX_OVERRIDES];
	size_t count;
};

/* The key without its first part: "vm.dirty_ratio", "locking". */
const char *override_name(const struct override *override);

int override_sysctl_path(const struct override *override, char path[PATH_MAX], struct error *err);

/* Checks what can be checked without a device or privilege, and appends it. */
int overrides_add(struct overrides *overrides, struct override override, struct error *err);

/* The key of the first that is a setting of mdram, or NULL. */
const char *overrides_first_mdram(const struct overrides *overrides);

#endif
