/* SPDX-License-Identifier: GPL-2.0 */
/* Opens one state of a bundle: runs the check in it again, or a shell. */
#ifndef CTL_CRASHTEST_REPLAY_H
#define CTL_CRASHTEST_REPLAY_H

#include "ctl/crashtest/report/result.h"
#include "ctl/crashtest/request.h"

/* As crashtest_run(). */
enum verdict crashtest_replay(const struct crashtest_request *request, struct error *err);

#endif
