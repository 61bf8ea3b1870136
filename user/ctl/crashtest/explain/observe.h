/* SPDX-License-Identifier: GPL-2.0 */
/* Reads off a mounted state of the disk which of the command's calls it has lost. */
#ifndef CTL_CRASHTEST_EXPLAIN_OBSERVE_H
#define CTL_CRASHTEST_EXPLAIN_OBSERVE_H

#include "ctl/crashtest/state.h"

/* Returns the state of the files that is most like it. A call that has left no trace counts as kept. */
struct crash_state observe(const struct crash_state *mounted);

#endif
