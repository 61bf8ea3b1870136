/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a state of the files. */
#ifndef CTL_CRASHTEST_CHECK_TREE_H
#define CTL_CRASHTEST_CHECK_TREE_H

#include "ctl/crashtest/state.h"

/* The disk on which the command began is mounted. Repeats on it the calls that @state keeps. */
int tree_make(const struct crash_state *state, struct error *err);

#endif
