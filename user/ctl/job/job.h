/* SPDX-License-Identifier: GPL-2.0 */
/* A command with a disk of its own. */
#ifndef CTL_JOB_JOB_H
#define CTL_JOB_JOB_H

#include "ctl/job/request.h"
#include "lib/base/error.h"

/*
 * Returns an exit status once the job and its disk are gone, or dies of the command's signal. As
 * with worker_enter(), a worker may return too.
 */
int job_run(const struct job_request *request, struct error *err);

#endif
