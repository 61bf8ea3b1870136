/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of recordings share. */
#ifndef MDTEST_RECORDING_H
#define MDTEST_RECORDING_H

#include "mdtest.h"

/* Returns the recording's descriptor. */
int recording_start(const struct control_device *device);

/* Stops it, and returns its events in an array to free. */
struct mdram_event *recording_stop(int recording, uint64_t *count);

#endif
