/* SPDX-License-Identifier: GPL-2.0 */
/* Changes to a device's size or contents from outside its I/O. The caller has references. */
#ifndef MDRAM_DEVICE_CONTENTS_H
#define MDRAM_DEVICE_CONTENTS_H

#include "device/device.h"

int mdram_contents_resize(struct mdram_device *dev, u64 size, bool may_shrink, char *why);
int mdram_contents_rollback(struct mdram_device *dev, struct mdram_device *source, char *why);

#endif
