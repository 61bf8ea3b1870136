/* SPDX-License-Identifier: GPL-2.0 */
/* A result in JUnit's XML, which CI services read. */
#ifndef CTL_CRASHTEST_REPORT_JUNIT_H
#define CTL_CRASHTEST_REPORT_JUNIT_H

#include "ctl/crashtest/report/result.h"

/* @name is that of the suite. */
int report_write_junit(const char *path, const char *name, const struct crash_result *result,
		       struct error *err);

#endif
