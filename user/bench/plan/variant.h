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

struct variants {
	struct variant items[MAX_VARIANTS];
	size_t count;
};

/* For the help, the keys whose lists no option of their own takes: "fs, mount, ...". */
struct choice_text variant_key_list(void);

/* How many of the request's --vary keys name targets. */
size_t request_varied_targets(const struct request *request);

/* The kind of the targets that an option or a --vary key names; NULL for a scratch one. */
const struct target_kind *request_target_kind(const struct request *request);

/* Whether an option or a --vary key says what the filesystem is to be like. */
bool request_shapes_filesystem(const struct request *request);

/*
 * A copy of a variant of a complete plan, with @count more values of keys, which follow its own.
 * Its labels are those alone. The strings must outlive it. variant_release() follows even a failure.
 */
struct key_value {
	const char *key, *value;
};

int variant_derive(const struct variant *base, const struct workload *workload,
		   const struct key_value *changes, size_t count, struct variant *variant,
		   struct error *err);
void variant_release(struct variant *variant);

/* Whether its work is done by processes, and not by threads of ours. */
bool variant_runs_programs(const struct variant *variant);

/* Any failure is wrong usage. variants_release() follows even that. */
int variants_expand(const struct request *request, struct variants *variants, struct error *err);
void variants_release(struct variants *variants);

#endif
