/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One disk. Locks are taken in this order:
 *
 *   mdram_device.readonly_lock   one change to read-only at a time
 *   the block layer's claim      keeps mounts away
 *   gendisk.open_mutex           keeps openers away
 *   mdram_device.contents_lock   size and table; of two devices, the lower address first
 *   mdram_device.settings_lock
 *   mdram_medium.gate            stops I/O; never two at once
 *   collect_lock
 *   mdram_queue_set.global_lock  or mdram_queue.lock, never both
 *   mdram_slot.lock              one chunk; never two at once
 *   retired_lock
 *
 * The registry's lock, labels_lock, mdram_device.state_lock, mdram_queue.polled_lock and
 * mdram_delay_line.lock are taken last, with nothing of the driver's inside them.
 *
 * Whoever holds one of the first three may be waiting for I/O that never ends. Only a proxy takes
 * the block layer's two; see proxy.h. Nothing further down is held while an I/O has yet to end,
 * but for the swap type, which waits at the gate for the machine's swap space.
 */
#ifndef MDRAM_DEVICE_DEVICE_H
#define MDRAM_DEVICE_DEVICE_H

#include <linux/completion.h>
#include <linux/kref.h>

#include "device/label.h"
#include "medium/medium.h"
#include "queue/front.h"
#include "queue/queue.h"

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
 * @front: takes its I/O from the block layer
 * @queues: carry that out
 * @medium: holds its contents
 * @disk: its disk
 * @number: the N of mdramN
 * @ref: keeps the struct, @disk, @front and @queues. The contents go earlier, at the removal.
 * @published: done once the disk is added, or has failed to be
 * @state_lock: covers the next four
 * @users: openers and proxies, which keep it from being removed
 * @held: its scratch descriptor is open, which does the same unless @keep is set
 * @keep: it stays when nothing uses or holds it. Otherwise it is then an orphan, and goes.
 * @removed: it takes no more users, and no call acts on it. Set under @contents_lock too.
 * @orphan_work: queued when the device has become an orphan
 * @readonly_lock: held from the first flush to the moment that the device is read-only
 * @contents_lock: covers the size, the limit, the read-only state and the table as a whole
 * @settings_lock: covers changes to the other settings, and the lifting of the throttle
 * @stale_caches: shrinks whose cached pages beyond the new end are yet to be dropped
 * @label: its label
 * @sysfs: its files
 */
struct mdram_device {
	struct mdram_front front;
	struct mdram_queue_set queues;
	struct mdram_medium medium;
	struct gendisk *disk;
	unsigned int number;
	struct kref ref;
	struct completion published;
	spinlock_t state_lock; /* users, held, keep, removed */
	unsigned int users;
	bool held;
	bool keep;
	bool removed;
	struct work_struct *orphan_work;
	struct mutex readonly_lock; /* one change to read-only at a time */
	struct mutex contents_lock; /* size, limit, read-only, table */
	struct mutex settings_lock; /* the other settings */
	atomic_t stale_caches;
	struct mdram_label label;
	struct mdram_sysfs *sysfs;
};

/* Unlike the number, no other device has this, before or after. */
static inline u64 mdram_device_id(const struct mdram_device *dev)
{
	return dev->disk->diskseq;
}

/* lifecycle.c: making and freeing it. */
struct mdram_device *mdram_device_create(const struct mdram_config *config, unsigned int number,
					 struct work_struct *orphan_work, char *why);
int mdram_device_publish(struct mdram_device *dev, bool has_data);
int mdram_device_remove(struct mdram_device *dev, bool only_orphan, char *why);
void mdram_device_get(struct mdram_device *dev);
void mdram_device_put(struct mdram_device *dev);
int mdram_device_no_memory(char *why, int err, u64 limit);

/* device.c: who uses it, and when it may go. */
int mdram_device_use(struct mdram_device *dev, char *why);
void mdram_device_unuse(struct mdram_device *dev);
int mdram_device_set_keep(struct mdram_device *dev, bool keep, char *why);
void mdram_device_disown(struct mdram_device *dev);
void mdram_device_let_go(struct mdram_device *dev);
int mdram_device_condemn(struct mdram_device *dev, bool only_orphan, char *why);
int mdram_device_lock(struct mdram_device *dev, struct mutex *lock, char *why);
int mdram_device_lock_pair(struct mdram_device *first, struct mdram_device *second, char *why);

#endif
