/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One disk. Locks are taken in this order:
 *
 *   the registry's lock          which devices exist; held for a whole ioctl
 *   mdram_device.lock            settings and size
 *   the block layer's claim      keeps mounts away
 *   gendisk.open_mutex           openers, and @state
 *   mdram_medium.gate            stops I/O; never two at once
 *   collect_lock
 *   mdram_engine.global_lock     or mdram_queue.lock, never both
 *   mdram_slot.lock              one chunk; never two at once
 *   retired_lock
 *
 * labels_lock and mdram_queue.list_lock are taken last, with nothing of the driver's inside them.
 * Removing a disk waits for its sysfs files, so those never take the registry's lock.
 */
#ifndef MDRAM_DEVICE_DEVICE_H
#define MDRAM_DEVICE_DEVICE_H

#include "device/label.h"
#include "queue/front.h"

enum mdram_state {
	/* Stays until it is destroyed. */
	MDRAM_STATE_KEPT,
	/* A scratch device, held by its descriptor. */
	MDRAM_STATE_HELD,
	/* A scratch device whose descriptor is closed. It goes with its last opener. */
	MDRAM_STATE_ORPHAN,
	/* It has no opener, and takes none. */
	MDRAM_STATE_DYING,
};

/**
 * struct mdram_config - all that it takes to make a device
 * @type: what holds the data
 * @size: bytes
 * @sector_size: bytes
 * @policy: for MDRAM_TYPE_RAM
 * @readonly: refuse writes
 * @scratch: start in MDRAM_STATE_HELD
 * @label: see mdram_label_set()
 * @source: a device whose contents it starts with, or NULL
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
	bool mq;
	unsigned int nr_queues;
	unsigned int nr_poll_queues;
};

/**
 * struct mdram_device - one disk
 * @front: its I/O path
 * @disk: its disk
 * @number: the N of mdramN
 * @state: written under the registry's lock and the disk's open_mutex; either is enough to read it
 * @orphan_work: queued when an orphan may have lost its last opener
 * @lock: serialises changes to the settings, the size and the table as a whole. Whoever waits for
 *        I/O with it held lifts the throttle, since nobody else then could.
 * @label: its label
 * @sysfs: its files
 */
struct mdram_device {
	struct mdram_front front;
	struct gendisk *disk;
	unsigned int number;
	enum mdram_state state;
	struct work_struct *orphan_work;
	struct mutex lock; /* settings and size */
	struct mdram_label label;
	struct mdram_sysfs *sysfs;
};

static inline struct mdram_medium *mdram_device_medium(struct mdram_device *dev)
{
	return &dev->front.engine.medium;
}

struct mdram_device *mdram_device_create(const struct mdram_config *config, unsigned int number,
					 struct work_struct *orphan_work, char *why);
void mdram_device_set_state(struct mdram_device *dev, enum mdram_state state);
bool mdram_device_condemn(struct mdram_device *dev);
void mdram_device_destroy(struct mdram_device *dev);
int mdram_device_no_memory(char *why, int err, u64 limit);

#endif
