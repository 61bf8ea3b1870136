/* SPDX-License-Identifier: GPL-2.0 */
/* The open targets of one run. */
#ifndef BENCH_TARGET_SET_H
#define BENCH_TARGET_SET_H

#include "bench/target/target.h"

/* Zero-initialise it. A target stays where it is until the set is closed. */
struct target_set {
	struct target **items;
	size_t count;
	struct target *held;
};

/* Opens one more. target_set_close() follows even a failure. */
int target_set_open(struct target_set *set, const struct target_request *request,
		    struct error *err);
int target_set_close(struct target_set *set, struct error *err);

/* Call before writing to @target. Two names may be one device, so only one is held at a time. */
int target_set_hold(struct target_set *set, struct target *target, struct error *err);

#endif
