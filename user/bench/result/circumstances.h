/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_RESULT_CIRCUMSTANCES_H
#define BENCH_RESULT_CIRCUMSTANCES_H

#include "bench/result/model.h"

/* The circumstances of a result, as text: the environment, the settings, the target if there is one run. */
void result_circumstances(const struct result *result, struct pairs *circumstances);

#endif
