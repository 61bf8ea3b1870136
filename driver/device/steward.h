/* SPDX-License-Identifier: GPL-2.0 */
/* The directory in sysfs through which a steward speaks; see queue/room.h. */
#ifndef MDRAM_DEVICE_STEWARD_H
#define MDRAM_DEVICE_STEWARD_H

#include "device/device.h"

extern const struct attribute_group mdram_steward_group;

void mdram_steward_wake(struct mdram_device *dev);

#endif
