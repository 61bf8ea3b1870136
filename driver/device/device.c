// SPDX-License-Identifier: GPL-2.0
/*
 * Who uses a device, and when it may go. The driver counts the openers itself, since the block
 * layer's count needs open_mutex, and a partition scan holds that for as long as its I/O takes.
 */

#include <linux/slab.h>

#include "device/device.h"
#include "device/reason.h"
#include "store/limit.h"

/* Frees what mdram_device_remove() has left for the holders of references. */
static void free_device(struct kref *ref)
{
	struct mdram_device *dev = container_of(ref, struct mdram_device, ref);

	put_disk(dev->disk);
	/* The queues first: that waits for the workers and timers, which call the front end. */
	mdram_queue_set_destroy(&dev->queues);
	mdram_front_destroy(&dev->front);
	mutex_destroy(&dev->settings_lock);
	mutex_destroy(&dev->contents_lock);
	mutex_destroy(&dev->readonly_lock);
	kfree(dev);
}

void mdram_device_get(struct mdram_device *dev)
{
	kref_get(&dev->ref);
}

/* May sleep. NULL is fine. */
void mdram_device_put(struct mdram_device *dev)
{
	if (dev)
		kref_put(&dev->ref, free_device);
}

static int check_present(const struct mdram_device *dev, char *why)
{
	if (READ_ONCE(dev->removed))
		return mdram_refuse(why, -ENODEV, "mdram%u was destroyed", dev->number);
	return 0;
}

static bool is_orphan(const struct mdram_device *dev)
{
	lockdep_assert_held(&dev->state_lock);
	return !dev->keep && !dev->held && !dev->users;
}

/* A filesystem gives up its claim after its last write, and just before it closes the device. */
static bool is_mounted(const struct mdram_device *dev)
{
	lockdep_assert_held(&dev->state_lock);
	return dev->users && READ_ONCE(dev->disk->part0->bd_holder);
}

/* Keeps the device from being removed until mdram_device_unuse(). */
int mdram_device_use(struct mdram_device *dev, char *why)
{
	int err;

	spin_lock(&dev->state_lock);
	err = check_present(dev, why);
	if (!err)
		dev->users++;
	spin_unlock(&dev->state_lock);
	return err;
}

void mdram_device_unuse(struct mdram_device *dev)
{
	spin_lock(&dev->state_lock);
	if (!--dev->users)
		mdram_store_forget_purposes(&dev->medium.store);
	if (dev->queues.room.stage && !is_mounted(dev))
		mdram_room_set_stage(&dev->queues.room, MDRAM_STAGE_NONE);
	if (is_orphan(dev))
		schedule_work(dev->orphan_work);
	spin_unlock(&dev->state_lock);
}

/* A steward is for one mount, and its stage goes with that. */
int mdram_device_set_stage(struct mdram_device *dev, enum mdram_stage stage)
{
	int err = -ENXIO;

	spin_lock(&dev->state_lock);
	if (is_mounted(dev)) {
		mdram_room_set_stage(&dev->queues.room, stage);
		err = 0;
	}
	spin_unlock(&dev->state_lock);
	return err;
}

int mdram_device_set_keep(struct mdram_device *dev, bool keep, char *why)
{
	int err;

	spin_lock(&dev->state_lock);
	err = check_present(dev, why);
	if (!err && !keep && !dev->held && !dev->users)
		err = mdram_refuse(why, -EINVAL,
				   "nothing uses it, so it would go at once; destroy it instead");
	if (!err)
		WRITE_ONCE(dev->keep, keep);
	spin_unlock(&dev->state_lock);
	return err;
}

/* For a new device whose creator cannot be told of it. mdram_device_let_go() follows. */
void mdram_device_disown(struct mdram_device *dev)
{
	spin_lock(&dev->state_lock);
	WRITE_ONCE(dev->keep, false);
	spin_unlock(&dev->state_lock);
}

/* The caller removes the device if this has left it an orphan. */
void mdram_device_let_go(struct mdram_device *dev)
{
	spin_lock(&dev->state_lock);
	dev->held = false;
	spin_unlock(&dev->state_lock);
}

/* Whether it is an orphan whose removal has not begun. */
bool mdram_device_awaits_removal(struct mdram_device *dev)
{
	bool awaits;

	spin_lock(&dev->state_lock);
	awaits = is_orphan(dev) && !dev->removed;
	spin_unlock(&dev->state_lock);
	return awaits;
}

static int check_unused(const struct mdram_device *dev, bool only_orphan, char *why)
{
	if (only_orphan && !is_orphan(dev))
		return -EBUSY;
	if (dev->held && !dev->keep)
		return mdram_refuse(why, -EBUSY,
				    "in use: a running program holds it as a scratch device");
	if (dev->users)
		return mdram_refuse(
			why, -EBUSY,
			"in use: it or a partition is open, is mounted in some namespace, or has I/O to finish");
	return check_present(dev, why);
}

/* If the device is unused, shuts out all users and calls for good. Waits for no I/O. */
int mdram_device_condemn(struct mdram_device *dev, bool only_orphan, char *why)
{
	int err;

	/* While the device is in use, the holder of contents_lock may be waiting at the gate. */
	spin_lock(&dev->state_lock);
	err = check_unused(dev, only_orphan, why);
	spin_unlock(&dev->state_lock);
	if (err)
		return err;

	if (mutex_lock_killable(&dev->contents_lock))
		return -EINTR;
	spin_lock(&dev->state_lock);
	err = check_unused(dev, only_orphan, why);
	if (!err)
		WRITE_ONCE(dev->removed, true);
	spin_unlock(&dev->state_lock);
	mutex_unlock(&dev->contents_lock);
	return err;
}

static int lock_nested(struct mdram_device *dev, struct mutex *lock, unsigned int depth, char *why)
{
	int err;

	if (mutex_lock_killable_nested(lock, depth))
		return -EINTR;
	err = check_present(dev, why);
	if (err)
		mutex_unlock(lock);
	return err;
}

/* Takes @lock, one of the device's mutexes. Fails if the device is removed or the caller killed. */
int mdram_device_lock(struct mdram_device *dev, struct mutex *lock, char *why)
{
	return lock_nested(dev, lock, 0, why);
}

/* Likewise takes the contents_lock of two different devices. */
int mdram_device_lock_pair(struct mdram_device *first, struct mdram_device *second, char *why)
{
	int err;

	if (first > second)
		swap(first, second);
	err = mdram_device_lock(first, &first->contents_lock, why);
	if (err)
		return err;
	err = lock_nested(second, &second->contents_lock, SINGLE_DEPTH_NESTING, why);
	if (err)
		mutex_unlock(&first->contents_lock);
	return err;
}
