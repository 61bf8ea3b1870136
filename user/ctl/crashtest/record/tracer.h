/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the system calls of the user's programs: notes them in a history, and steers between them. */
#ifndef CTL_CRASHTEST_RECORD_TRACER_H
#define CTL_CRASHTEST_RECORD_TRACER_H

#include "ctl/crashtest/context.h"
#include "ctl/crashtest/history.h"

#define TRACER_OUTPUT_NAME "mdram-output"

/* The file of the output starts with this, which no mark counts. */
#define TRACER_OUTPUT_LEAD "\n"
#define TRACER_LEAD_SIZE (sizeof(TRACER_OUTPUT_LEAD) - 1)

struct tracer;

/* Needs tracer_free(), once the thread that called tracer_start() and its programs have ended. */
struct tracer *tracer_new(const struct context *context, struct history *history,
			  const struct control_device *disk);
void tracer_free(struct tracer *tracer);

/* Follows each program that the calling thread starts from now on. The disk is mounted. */
int tracer_start(struct tracer *tracer, int output, struct error *err);

/* Holds the programs at their next calls, until tracer_resume(). */
void tracer_pause(struct tracer *tracer);

/* From now on the calls are noted, unless @recording is -1. */
void tracer_resume(struct tracer *tracer, int recording);

/* Once the programs have ended. It completes the history's calls, and steers for the last time. */
int tracer_finish(struct tracer *tracer, struct error *err);

#endif
