/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor that holds a recording. Closing it stops the recording, and frees it. */
#ifndef MDRAM_CONTROL_RECORDER_H
#define MDRAM_CONTROL_RECORDER_H

#include "device/device.h"

struct file *mdram_recorder_open(struct mdram_device *dev, struct mdram_record *arg);
int mdram_recorder_poll(struct mdram_progress *arg);
int mdram_recorder_replay(struct mdram_device *dev, struct mdram_replay *arg);
int mdram_recorder_replay_parts(struct mdram_device *dev, struct mdram_replay_parts *arg);

#endif
