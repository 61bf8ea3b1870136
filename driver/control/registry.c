// SPDX-License-Identifier: GPL-2.0

#include <linux/async.h>
#include <linux/xarray.h>

#include "control/registry.h"
#include "device/reason.h"
#include "device/steward.h"

/* An entry holds a reference. A number stays taken until its disk is wholly removed. */
static DEFINE_XARRAY_ALLOC(devices);

/* The removals of orphans. Each holds a reference. */
static ASYNC_DOMAIN_EXCLUSIVE(removals);

/* Returns the first device from *@number to @last, with a reference, or NULL. */
static struct mdram_device *get_next(unsigned long *number, unsigned long last)
{
	struct mdram_device *dev;

	xa_lock(&devices);
	dev = xa_find(&devices, number, last, XA_PRESENT);
	if (dev)
		mdram_device_get(dev);
	xa_unlock(&devices);
	return dev;
}

static void forget(struct mdram_device *dev)
{
	xa_erase(&devices, dev->number);
	mdram_device_put(dev);
}

int mdram_registry_destroy(struct mdram_device *dev, bool only_orphan, char *why)
{
	int err = mdram_device_remove(dev, only_orphan, why);

	if (!err)
		forget(dev);
	return err;
}

static void destroy_unused(void)
{
	char why[MDRAM_REASON_SIZE];
	struct mdram_device *dev;
	unsigned long number;

	for (number = 0; (dev = get_next(&number, ULONG_MAX)); number++) {
		mdram_registry_destroy(dev, false, why);
		mdram_device_put(dev);
	}
}

void mdram_registry_wake_stewards(void)
{
	struct mdram_device *dev;
	unsigned long number;

	for (number = 0; (dev = get_next(&number, ULONG_MAX)); number++) {
		mdram_steward_wake(dev);
		mdram_device_put(dev);
	}
}

static void remove_orphan(void *dev, async_cookie_t cookie)
{
	char why[MDRAM_REASON_SIZE];

	mdram_registry_destroy(dev, true, why);
	mdram_device_put(dev);
}

/*
 * A last close holds the disk's open_mutex, so it leaves the removal to this. Removals run side by
 * side, since del_gendisk() sleeps for a whole grace period, and orphans can come faster than that.
 */
static void orphan_work_fn(struct work_struct *work)
{
	struct mdram_device *dev;
	unsigned long number;

	for (number = 0; (dev = get_next(&number, ULONG_MAX)); number++) {
		if (mdram_device_awaits_removal(dev))
			async_schedule_domain(remove_orphan, dev, &removals);
		else
			mdram_device_put(dev);
	}
}

static DECLARE_WORK(orphan_work, orphan_work_fn);

/* Makes a device with the lowest free number. */
struct mdram_device *mdram_registry_create(const struct mdram_config *config, char *why)
{
	struct mdram_device *dev;
	u32 number;
	int err;

	err = xa_alloc(&devices, &number, NULL, XA_LIMIT(0, MDRAM_MAX_DEVICES - 1), GFP_KERNEL);
	if (err == -EBUSY)
		err = mdram_refuse(why, -ENOSPC, "there are %d devices, which is the most",
				   MDRAM_MAX_DEVICES);
	if (err)
		return ERR_PTR(err);

	dev = mdram_device_create(config, number, &orphan_work, why);
	if (IS_ERR(dev)) {
		xa_erase(&devices, number);
		return dev;
	}

	/* Listed first, so that whoever sees the disk finds it. A reserved entry cannot fail. */
	mdram_device_get(dev);
	xa_store(&devices, number, dev, GFP_KERNEL);
	err = mdram_device_publish(dev, config->source);
	if (!err)
		return dev;
	forget(dev);
	mdram_device_put(dev);
	return ERR_PTR(err);
}

/* An @id of 0 matches any device. */
struct mdram_device *mdram_registry_find(unsigned int number, u64 id, char *why)
{
	unsigned long index = number;
	struct mdram_device *dev = get_next(&index, number);
	int err = 0;

	if (!dev)
		return ERR_PTR(mdram_refuse(why, -ENODEV, "there is no device mdram%u", number));
	if (id && id != mdram_device_id(dev))
		err = mdram_refuse(why, -ENODEV,
				   "mdram%u was destroyed, and a newer device has its number",
				   number);
	else if (wait_for_completion_killable(&dev->published))
		err = -EINTR;
	if (!err)
		return dev;
	mdram_device_put(dev);
	return ERR_PTR(err);
}

/* Ends the hold on a scratch device. Unless it is kept, it goes now or after its last close. */
void mdram_registry_let_go(struct mdram_device *dev)
{
	char why[MDRAM_REASON_SIZE];

	mdram_device_let_go(dev);
	if (mdram_registry_destroy(dev, true, why) == -EINTR)
		schedule_work(&orphan_work);
}

/*
 * At unload nothing is open, as that would hold the module. After a failed load udev may be, and
 * the module's memory is freed regardless, so wait.
 */
void mdram_registry_exit(void)
{
	cancel_work_sync(&orphan_work);
	async_synchronize_full_domain(&removals);
	for (destroy_unused(); !xa_empty(&devices); destroy_unused())
		schedule_timeout_uninterruptible(HZ / 10);
}
