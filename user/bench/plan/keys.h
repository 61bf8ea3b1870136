/* SPDX-License-Identifier: GPL-2.0 */
/* The keys of --vary, and what each value does to a variant. */
#ifndef BENCH_PLAN_KEYS_H
#define BENCH_PLAN_KEYS_H

#include "bench/plan/variant.h"

/* For the help, the keys whose lists no option of their own takes: "fs, mount, ...". */
struct choice_text variant_key_list(void);

/* How many of the request's --vary keys name targets. */
size_t request_varied_targets(const struct request *request);

/* The kind of the targets that an option or a --vary key names; NULL for a scratch one. */
const struct target_kind *request_target_kind(const struct request *request);

/* Whether an option or a --vary key says what the filesystem is to be like. */
bool request_shapes_filesystem(const struct request *request);

/* @value is one of those of @axis. It and the key must outlive @variant, which gets a label. */
int keys_assign(struct variant *variant, const struct workload *workload, const struct axis *axis,
		const char *value, struct error *err);

/* The same for --engine, which labels nothing. */
int keys_assign_engine(struct variant *variant, const struct workload *workload, const char *value,
		       struct error *err);

#endif
