/* SPDX-License-Identifier: GPL-2.0 */
/* Making a device, adding its disk, and taking that away again. */
#ifndef MDRAM_DEVICE_LIFECYCLE_H
#define MDRAM_DEVICE_LIFECYCLE_H

#include "device/device.h"

/**
 * struct mdram_config - all that it takes to make a device
 * @type: what holds the data
 * @size: bytes
 * @sector_size: bytes
 * @policy: for MDRAM_TYPE_RAM
 * @readonly: refuse writes
 * @scratch: start as held, and not kept
 * @label: see mdram_label_set()
 * @source: a device whose contents it starts with, or NULL
 * @cut: what it loses of the writes in that device's cache
 * @mq: use the blk-mq front end
 * @nr_queues: at least 1
 * @nr_poll_queues: 0 for no polling. Only blk-mq needs queues for it.
 */
struct mdram_config {
	enum mdram_type type;
	u64 size;
	unsigned int sector_size;
	struct mdram_policy policy;
	bool readonly;
	bool scratch;
	const char *label;
	struct mdram_device *source;
	struct mdram_cut cut;
	bool mq;
	unsigned int nr_queues;
	unsigned int nr_poll_queues;
};

struct mdram_device *mdram_device_create(const struct mdram_config *config, unsigned int number,
					 struct work_struct *orphan_work, char *why);
int mdram_device_publish(struct mdram_device *dev, bool has_data);
int mdram_device_remove(struct mdram_device *dev, bool only_orphan, char *why);

#endif
