/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The devices that exist, by number. A device is freed only under the registry's lock, so a pointer
 * from mdram_registry_find() is good until the unlock, and no device needs a reference count.
 */
#ifndef MDRAM_CONTROL_REGISTRY_H
#define MDRAM_CONTROL_REGISTRY_H

#include "device/device.h"

int mdram_registry_lock(void);
void mdram_registry_unlock(void);

/* With the lock held. */
struct mdram_device *mdram_registry_create(const struct mdram_config *config, char *why);
struct mdram_device *mdram_registry_find(unsigned int number, char *why);
int mdram_registry_destroy(struct mdram_device *dev, char *why);
void mdram_registry_orphan(struct mdram_device *dev);

/* Without it. */
void mdram_registry_let_go(struct mdram_device *dev);
void mdram_registry_exit(void);

#endif
