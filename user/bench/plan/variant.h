/* SPDX-License-Identifier: GPL-2.0 */
/* One combination of the --vary values, as the settings that it stands for. */
#ifndef BENCH_PLAN_VARIANT_H
#define BENCH_PLAN_VARIANT_H

#include "bench/run/override.h"

#define MAX_VARIANTS 64

struct variant {
	struct pairs labels; /* as typed */
	struct params params;
	struct fs_spec fs;
	const char *device;
	struct overrides overrides;
	char *mount_options; /* what @fs points to, if it varies */

	/* Set by the plan. */
	struct target *target;
	struct fs_traits traits;
};

struct variants {
	struct variant items[MAX_VARIANTS];
	size_t count;
};

/* Any failure is wrong usage. variants_release() follows even that. */
int variants_expand(const struct options *options, struct variants *variants, struct error *err);
void variants_release(struct variants *variants);

#endif
