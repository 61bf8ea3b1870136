/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/block/mdramN/mdram/. The files come and go with the disk, so udev never misses them. */
#ifndef MDRAM_DEVICE_SYSFS_H
#define MDRAM_DEVICE_SYSFS_H

#include "device/device.h"

int mdram_sysfs_init(struct mdram_device *dev);
void mdram_sysfs_destroy(struct mdram_device *dev);
const struct attribute_group **mdram_sysfs_groups(struct mdram_device *dev);

#endif
