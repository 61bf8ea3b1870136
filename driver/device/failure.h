/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes a device able to fail: its write cache, its faults, slow flushes and recordings. The disk
 * declares a cache to the block layer whenever one of these needs flushes to arrive, and only then,
 * so that an fsync() on a plain disk sends no request.
 */
#ifndef MDRAM_DEVICE_FAILURE_H
#define MDRAM_DEVICE_FAILURE_H

#include "device/device.h"

/* The caller of these two holds settings_lock. */
int mdram_failure_set_cache(struct mdram_device *dev, bool on, char *why);
int mdram_failure_set_flush_latency(struct mdram_device *dev, u64 latency);

int mdram_failure_set_fault(struct mdram_device *dev, struct mdram_fault *fault);

int mdram_failure_record(struct mdram_device *dev, struct mdram_recording *recording, char *why);
int mdram_failure_replay(struct mdram_device *dev, struct mdram_recording *recording, u64 first,
			 u64 count, char *why);
int mdram_failure_replay_parts(struct mdram_device *dev, struct mdram_recording *recording,
			       const struct mdram_part *parts, size_t count, char *why);

#endif
