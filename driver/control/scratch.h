/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor that holds a scratch device, so that a program that is killed leaves none. */
#ifndef MDRAM_CONTROL_SCRATCH_H
#define MDRAM_CONTROL_SCRATCH_H

#include <linux/fs.h>

#include "device/device.h"

struct file *mdram_scratch_open(struct mdram_device *dev);

#endif
