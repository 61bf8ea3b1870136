/* SPDX-License-Identifier: GPL-2.0 */
/* A whole crash test: records the command under each schedule, checks the states, and reports. */
#ifndef CTL_CRASHTEST_TEST_H
#define CTL_CRASHTEST_TEST_H

#include "ctl/crashtest/report/result.h"
#include "ctl/crashtest/request.h"

/* Returns in a sandbox, unless it fails before. It has written each report by then. */
enum verdict crashtest_run(const struct crashtest_request *request, struct error *err);

#endif
