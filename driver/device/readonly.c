// SPDX-License-Identifier: GPL-2.0

#include "device/proxy.h"
#include "device/readonly.h"
#include "device/reason.h"
#include "medium/change.h"

static bool is_readonly(struct mdram_device *dev)
{
	return mdram_medium_test(&dev->medium, MDRAM_MEDIUM_READONLY);
}

static int set_medium(struct mdram_device *dev, bool readonly, char *why)
{
	int err = mdram_device_lock(dev, &dev->contents_lock, why);

	if (err)
		return err;
	err = mdram_medium_set_readonly(&dev->medium, readonly);
	if (!err)
		set_disk_ro(dev->disk, readonly);
	mutex_unlock(&dev->contents_lock);
	return err;
}

static int flush(struct mdram_proxy *proxy, char *why)
{
	int err = mdram_proxy_flush(proxy);

	return err ? mdram_refuse(why, err, "cached writes could not be flushed") : 0;
}

/*
 * No buffered write that has returned may be lost, so the cache is shut first and the medium last.
 * The block layer logs a warning for what is written in between, which the first flush makes rare.
 */
static int stop_writes(struct mdram_device *dev, struct mdram_proxy *proxy, bool vouched, char *why)
{
	int err = mdram_proxy_claim(proxy);

	if (err == -EBUSY && !vouched)
		return mdram_refuse(
			why, err,
			"cannot become read-only while held, or mounted here or in another namespace");
	if (err != -EINTR)
		err = flush(proxy, why);
	if (err)
		return err;

	set_disk_ro(dev->disk, true);
	err = flush(proxy, why) ?: set_medium(dev, true, why);
	if (err)
		set_disk_ro(dev->disk, false);
	return err;
}

int mdram_readonly_begin(struct mdram_device *dev, bool vouched, char *why)
{
	int err = mdram_device_lock(dev, &dev->readonly_lock, why);
	struct mdram_proxy *proxy;

	if (err)
		return err;
	if (is_readonly(dev))
		goto unlock;
	proxy = mdram_proxy_start(dev, why);
	err = PTR_ERR_OR_ZERO(proxy);
	if (err)
		goto unlock;
	err = stop_writes(dev, proxy, vouched, why);
	mdram_proxy_end(proxy);
unlock:
	mutex_unlock(&dev->readonly_lock);
	return err;
}

int mdram_readonly_end(struct mdram_device *dev, char *why)
{
	int err;

	/* While a device is read-only, no holder of the lock is waiting for I/O. */
	if (!is_readonly(dev))
		return 0;
	err = mdram_device_lock(dev, &dev->readonly_lock, why);
	if (err)
		return err;
	err = set_medium(dev, false, why);
	mutex_unlock(&dev->readonly_lock);
	return err;
}
