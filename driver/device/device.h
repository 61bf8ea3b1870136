/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One disk: its references, its users and its locks. Locks are taken in this order:
 *
 *   mdram_device.readonly_lock   one change to read-only at a time
 *   the block layer's claim      keeps mounts away
 *   gendisk.open_mutex           keeps openers away
 *   mdram_device.contents_lock   size and table; of two devices, the lower address first
 *   mdram_device.settings_lock
 *   request_queue.limits_lock    to declare a cache; nothing further down is taken inside it
 *   caches_lock                  the list of the devices that have a cache
 *   mdram_impair.lock            the order of cached or recorded writes; never two at once
 *   mdram_medium.gate            stops I/O; never two at once
 *   collect_lock
 *   mdram_queue_set.global_lock  or mdram_queue.lock, never both
 *   mdram_slot.lock              one chunk; never two at once
 *
 * These are taken last, with nothing of the driver's inside them: retired_lock, the lock of a
 * shared chunk, those of the pool and of the credit, the registry's lock, labels_lock, rooms_lock,
 * notes_lock, mdram_faults.lock, mdram_backlog.lock, mdram_queue.polled_lock and
 * mdram_delay_line.lock. Only the last is also taken inside mdram_hold.lock, only rooms_lock and
 * the credit's lock inside mdram_device.state_lock, and only notes_lock inside
 * mdram_leftovers.lock. mdram_consent.lock is taken alone.
 *
 * Whoever holds one of the first three may be waiting for I/O that never ends. Only a proxy takes
 * the block layer's two; see proxy.h. Nothing further down is held while an I/O has yet to end,
 * but for the swap type, which waits at the gate for the machine's swap space, and limits_lock,
 * which the block layer may hold while it freezes the queue. So lifting a stall takes no mutex.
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
 * struct mdram_device - one disk
 * @front: takes its I/O from the block layer
 * @queues: carry that out
 * @medium: holds its contents
 * @disk: its disk
 * @number: the N of mdramN
 * @ref: keeps the struct, @disk, @front and @queues. The contents go earlier, at the removal.
 * @published: done once the disk is added, or has failed to be
 * @state_lock: covers the next four, and changes of the steward
 * @users: openers, proxies and at first its creator, which keep it from being removed
 * @held: its scratch descriptor is open, which does the same unless @keep is set
 * @keep: it stays when nothing uses or holds it. Otherwise it is then an orphan, and goes.
 * @removed: it takes no more users, and no call acts on it. Set under @contents_lock too.
 * @orphan_work: queued when the device has become an orphan
 * @readonly_lock: held from the first flush to the moment that the device is read-only
 * @contents_lock: covers the size, the limit, the read-only state and the table as a whole
 * @settings_lock: covers changes to the other settings, and the lifting of the throttle
 * @declares_cache: the block layer passes on flushes. Covered by @settings_lock.
 * @stale_caches: shrinks whose cached pages beyond the new end are yet to be dropped
 * @label: its label
 * @sysfs: its files, until the removal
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
	bool declares_cache;
	atomic_t stale_caches;
	struct mdram_label label;
	struct mdram_sysfs *sysfs;
};

/* Unlike the number, no other device has this, before or after. */
static inline u64 mdram_device_id(const struct mdram_device *dev)
{
	return dev->disk->diskseq;
}

void mdram_device_get(struct mdram_device *dev);
void mdram_device_put(struct mdram_device *dev);

int mdram_device_use(struct mdram_device *dev, char *why);
void mdram_device_unuse(struct mdram_device *dev);
int mdram_device_set_stage(struct mdram_device *dev, enum mdram_stage stage);
int mdram_device_set_keep(struct mdram_device *dev, bool keep, char *why);
void mdram_device_disown(struct mdram_device *dev);
void mdram_device_let_go(struct mdram_device *dev);
bool mdram_device_awaits_removal(struct mdram_device *dev);
int mdram_device_condemn(struct mdram_device *dev, bool only_orphan, char *why);
int mdram_device_lock(struct mdram_device *dev, struct mutex *lock, char *why);
int mdram_device_lock_pair(struct mdram_device *first, struct mdram_device *second, char *why);

#endif
