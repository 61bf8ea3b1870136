/* SPDX-License-Identifier: GPL-2.0 */
/* What all parts of a crash test share, and when they have to stop. */
#ifndef CTL_CRASHTEST_CONTEXT_H
#define CTL_CRASHTEST_CONTEXT_H

#include <stdatomic.h>

#include "ctl/crashtest/disk.h"
#include "lib/base/account.h"

struct context {
	const struct crashtest_request *request;
	const struct account *user; /* of the user's programs, or NULL for root */
	struct disk_mounting mounting;
	uint64_t deadline_ns; /* as clock_ns(), or 0 for none */
	const atomic_bool *is_cancelled; /* by another process of the test; may be NULL */
};

/* Fails with EINTR once the user has asked to stop, with ETIME at the deadline, or with ECANCELED. */
int context_check(const struct context *context, struct error *err);

#endif
