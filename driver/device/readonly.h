/* SPDX-License-Identifier: GPL-2.0 */
/* Making a device read-only without losing a write that has returned, and writable again. */
#ifndef MDRAM_DEVICE_READONLY_H
#define MDRAM_DEVICE_READONLY_H

#include "device/device.h"

/* Refused while the device is mounted or held, unless the caller vouches that no holder writes. */
int mdram_readonly_begin(struct mdram_device *dev, bool vouched, char *why);
int mdram_readonly_end(struct mdram_device *dev, char *why);

#endif
