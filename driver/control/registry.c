// SPDX-License-Identifier: GPL-2.0

#include "control/registry.h"
#include "device/reason.h"

/* Covers @devices, and serialises creating, destroying, resizing, cloning and rolling back. */
static DEFINE_MUTEX(registry_lock);
static struct mdram_device *devices[MDRAM_MAX_DEVICES];

static bool destroy_if_unused(struct mdram_device *dev)
{
	lockdep_assert_held(&registry_lock);
	if (!mdram_device_condemn(dev))
		return false;
	devices[dev->number] = NULL;
	mdram_device_destroy(dev);
	return true;
}

/* A last close holds the disk's open_mutex, so it leaves the removal to this. */
static void orphan_work_fn(struct work_struct *work)
{
	unsigned int i;

	mutex_lock(&registry_lock);
	for (i = 0; i < MDRAM_MAX_DEVICES; i++) {
		if (devices[i] && devices[i]->state == MDRAM_STATE_ORPHAN)
			destroy_if_unused(devices[i]);
	}
	mutex_unlock(&registry_lock);
}

static DECLARE_WORK(orphan_work, orphan_work_fn);

/* Reserving many gigabytes holds the lock for seconds, so the wait can be killed. */
int mdram_registry_lock(void)
{
	return mutex_lock_killable(&registry_lock);
}

void mdram_registry_unlock(void)
{
	mutex_unlock(&registry_lock);
}

/* Makes a device with the lowest free number. */
struct mdram_device *mdram_registry_create(const struct mdram_config *config, char *why)
{
	struct mdram_device *dev;
	unsigned int number = 0;

	lockdep_assert_held(&registry_lock);
	while (number < MDRAM_MAX_DEVICES && devices[number])
		number++;
	if (number == MDRAM_MAX_DEVICES)
		return ERR_PTR(mdram_refuse(why, -ENOSPC, "there are %d devices, which is the most",
					    MDRAM_MAX_DEVICES));

	dev = mdram_device_create(config, number, &orphan_work, why);
	if (!IS_ERR(dev))
		devices[number] = dev;
	return dev;
}

struct mdram_device *mdram_registry_find(unsigned int number, char *why)
{
	lockdep_assert_held(&registry_lock);
	if (number >= MDRAM_MAX_DEVICES || !devices[number])
		return ERR_PTR(mdram_refuse(why, -ENODEV, "there is no device mdram%u", number));
	return devices[number];
}

int mdram_registry_destroy(struct mdram_device *dev, char *why)
{
	if (dev->state == MDRAM_STATE_HELD)
		return mdram_refuse(why, -EBUSY,
				    "in use: a running program holds it as a scratch device");
	if (!destroy_if_unused(dev))
		return mdram_refuse(why, -EBUSY, "in use: it or a partition is mounted or open");
	return 0;
}

/* Destroys the device now if it is unused, and otherwise after its last close. */
void mdram_registry_orphan(struct mdram_device *dev)
{
	mdram_device_set_state(dev, MDRAM_STATE_ORPHAN);
	destroy_if_unused(dev);
}

/* For the closing of a scratch descriptor, which cannot fail. */
void mdram_registry_let_go(struct mdram_device *dev)
{
	mutex_lock(&registry_lock);
	mdram_registry_orphan(dev);
	mutex_unlock(&registry_lock);
}

/*
 * At unload nothing is open, as that would hold the module. After a failed load udev may be, and
 * the module's memory is freed regardless, so wait.
 */
void mdram_registry_exit(void)
{
	unsigned int i;

	mutex_lock(&registry_lock);
	for (i = 0; i < MDRAM_MAX_DEVICES; i++) {
		while (devices[i] && !destroy_if_unused(devices[i]))
			schedule_timeout_uninterruptible(HZ / 10);
	}
	mutex_unlock(&registry_lock);
	cancel_work_sync(&orphan_work);
}
