// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/context.h"

#include <errno.h>

#include "lib/base/clock.h"

int context_check(const struct context *context, struct error *err)
{
	if (sandbox_check(err))
		return -1;
	if (context->is_cancelled && atomic_load(context->is_cancelled))
		return error_set(err, ECANCELED, "cancelled");
	if (context->deadline_ns && clock_ns() >= context->deadline_ns)
		return error_set(err, ETIME, "the time limit has passed");
	return 0;
}
