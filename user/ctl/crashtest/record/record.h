/* SPDX-License-Identifier: GPL-2.0 */
/* The first step of a crash test: preparing a disk, and running the command on it. */
#ifndef CTL_CRASHTEST_RECORD_RECORD_H
#define CTL_CRASHTEST_RECORD_RECORD_H

#include "ctl/crashtest/context.h"
#include "ctl/crashtest/record/input.h"
#include "ctl/crashtest/run.h"

/* Runs on a copy of @blank. @run needs run_release() in either case. */
int record_run(const struct context *context, const struct control_device *blank,
	       struct input *input, enum schedule schedule, struct run *run, struct error *err);

#endif
