/* SPDX-License-Identifier: GPL-2.0 */
/* One combination of the --vary values, as the settings that it stands for. */
#ifndef BENCH_PLAN_VARIANT_H
#define BENCH_PLAN_VARIANT_H

#include "bench/plan/override.h"
#include "bench/plan/request.h"

struct variant {
	struct pairs labels; /* as typed, but with names in their usual form */
	struct params params;
	struct fs_spec fs, untuned_fs;
	struct target_request target;
	struct overrides overrides;
	bool is_tuned, own_disks, own_cgroups;
	uint64_t at_once; /* the most workers that work at one time, or 0 */
	struct strings texts; /* that the members above point to */
	size_t target_index; /* variants with one target share it; numbered in order of first use */
};

/* A string that lasts as long as @variant: the two, with @separator if both have any text. */
char *variant_join(struct variant *variant, const char *first, const char *separator,
		   const char *second);

/* Whether its work is done by processes, and not by threads of ours. */
bool variant_runs_programs(const struct variant *variant);

void variant_release(struct variant *variant);

#endif
