// SPDX-License-Identifier: GPL-2.0

#include "device/contents.h"
#include "device/proxy.h"
#include "device/reason.h"
#include "device/size.h"
#include "medium/change.h"

/* Whether the device may take new contents of @size bytes. */
static int check_changeable(struct mdram_device *dev, u64 size, char *why)
{
	struct mdram_medium *medium = &dev->medium;

	if (mdram_medium_test(medium, MDRAM_MEDIUM_READONLY))
		return mdram_refuse(why, -EROFS, "the device is read-only");
	if (mdram_medium_test(medium, MDRAM_MEDIUM_RECORDED))
		return mdram_refuse(why, -EBUSY, "the device is being recorded");
	/* The pages that a shrink is yet to drop would then be ones with new data. */
	if (size > READ_ONCE(medium->size) && atomic_read_acquire(&dev->stale_caches))
		return mdram_refuse(why, -EBUSY, "a shrink is still waiting for the device's I/O");
	return 0;
}

/* Returns 1 after a shrink, which needs @claimed, 0 after any other change, or an error. */
static int resize(struct mdram_device *dev, u64 size, bool claimed, char *why)
{
	struct mdram_medium *medium = &dev->medium;
	int err = mdram_device_lock(dev, &dev->contents_lock, why);
	u64 old;

	if (err)
		return err;
	old = medium->size;
	err = check_changeable(dev, size, why);
	if (err || size == old)
		goto unlock;
	if (size < old && !claimed) {
		err = mdram_refuse(why, -EINVAL, "shrinking from %llu bytes would lose data", old);
		goto unlock;
	}
	err = mdram_medium_resize(medium, size);
	if (err == -ENOSPC && mdram_impair_drain_all(NULL))
		err = mdram_medium_resize(medium, size);
	if (mdram_refuse_memory(why, err, mdram_medium_policy(medium).limit))
		goto unlock;
	set_capacity_and_notify(dev->disk, size >> SECTOR_SHIFT);
	if (size < old) {
		mdram_impair_drain_cache(&dev->queues.impair);
		atomic_inc(&dev->stale_caches);
		err = 1;
	}
unlock:
	mutex_unlock(&dev->contents_lock);
	return err;
}

static int cut_down(struct mdram_device *dev, struct mdram_proxy *proxy, u64 size, char *why)
{
	int err = mdram_proxy_claim(proxy);

	if (err == -EBUSY)
		return mdram_refuse(why, err, "cannot shrink while mounted or held");
	/* A write that fails here is reported to its writer, and is no reason to stop. */
	if (err || mdram_proxy_flush(proxy) == -EINTR || mdram_proxy_bar_openers(proxy))
		return -EINTR;
	if (dev->disk->open_partitions)
		return mdram_refuse(why, -EBUSY, "cannot shrink while a partition is open");
	err = resize(dev, size, true, why);
	return err > 0 ? mdram_proxy_cut_cache(proxy, size) : err;
}

int mdram_contents_resize(struct mdram_device *dev, u64 size, bool may_shrink, char *why)
{
	int err = mdram_size_check(size, bdev_logical_block_size(dev->disk->part0), why);
	struct mdram_proxy *proxy;

	if (!err)
		err = check_changeable(dev, size, why);
	if (err)
		return err;
	if (!may_shrink || size >= READ_ONCE(dev->medium.size))
		return resize(dev, size, false, why);

	proxy = mdram_proxy_start(dev, why);
	if (IS_ERR(proxy))
		return PTR_ERR(proxy);
	err = cut_down(dev, proxy, size, why);
	mdram_proxy_end(proxy);
	return err;
}

static int check_closed(struct mdram_device *dev, char *why)
{
	return disk_openers(dev->disk) ? mdram_refuse(why, -EBUSY, "the device is in use") : 0;
}

static int copy(struct mdram_device *dev, struct mdram_device *source, char *why)
{
	struct mdram_medium *to = &dev->medium, *from = &source->medium;
	int err = mdram_device_lock_pair(dev, source, why);

	if (err)
		return err;
	err = check_changeable(dev, from->size, why);
	if (!err)
		err = mdram_medium_copy(to, from);
	if (err == -ENOSPC && mdram_impair_drain_all(NULL))
		err = mdram_medium_copy(to, from);
	if (!mdram_refuse_memory(why, err, mdram_medium_policy(to).limit)) {
		mdram_impair_drain_cache(&dev->queues.impair);
		set_capacity(dev->disk, to->size >> SECTOR_SHIFT);
	}
	mutex_unlock(&source->contents_lock);
	mutex_unlock(&dev->contents_lock);
	return err;
}

/* With no opener there is no I/O and no cached page, and the proxy keeps it so. */
static int roll_back(struct mdram_device *dev, struct mdram_proxy *proxy,
		     struct mdram_device *source, char *why)
{
	int err = mdram_proxy_bar_openers(proxy) ?: check_closed(dev, why);

	if (!err)
		err = copy(dev, source, why);
	if (err)
		return err;
	err = mdram_proxy_rescan(proxy);
	disk_uevent(dev->disk, KOBJ_CHANGE);
	return err;
}

int mdram_contents_rollback(struct mdram_device *dev, struct mdram_device *source, char *why)
{
	unsigned int sector_size = bdev_logical_block_size(dev->disk->part0);
	unsigned int source_sector_size = bdev_logical_block_size(source->disk->part0);
	struct mdram_proxy *proxy;
	int err;

	if (dev == source)
		return mdram_refuse(why, -EINVAL, "a device cannot be its own source");
	if (dev->medium.type != MDRAM_TYPE_RAM || source->medium.type != MDRAM_TYPE_RAM)
		return mdram_refuse(why, -EOPNOTSUPP, "rollback applies only to the ram type");
	if (sector_size != source_sector_size)
		return mdram_refuse(why, -EINVAL, "the sector size is %u, and the source's is %u",
				    sector_size, source_sector_size);
	/* Refuse before waiting for an opener's I/O. */
	err = check_changeable(dev, 0, why) ?: check_closed(dev, why);
	if (err)
		return err;

	proxy = mdram_proxy_start(dev, why);
	if (IS_ERR(proxy))
		return PTR_ERR(proxy);
	err = roll_back(dev, proxy, source, why);
	mdram_proxy_end(proxy);
	return err;
}
