/* SPDX-License-Identifier: GPL-2.0 */
/* What can be changed while a device runs, by ioctl and by sysfs alike. */
#ifndef MDRAM_DEVICE_SETTINGS_H
#define MDRAM_DEVICE_SETTINGS_H

#include "device/device.h"

int mdram_settings_apply(struct mdram_device *dev, struct mdram_set *set);

#endif
