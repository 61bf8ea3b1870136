/* SPDX-License-Identifier: GPL-2.0 */
/* A result as the document of --json. */
#ifndef CTL_CRASHTEST_REPORT_JSON_H
#define CTL_CRASHTEST_REPORT_JSON_H

#include "ctl/crashtest/report/result.h"

struct json_object;

struct json_object *report_json(const struct crash_result *result);

#endif
