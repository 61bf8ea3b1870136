// SPDX-License-Identifier: GPL-2.0

#include <linux/pagemap.h>

#include "compat/compat.h"
#include "device/contents.h"
#include "device/reason.h"
#include "device/size.h"

static int check_writable(struct mdram_device *dev, char *why)
{
	lockdep_assert_held(&dev->lock);
	if (mdram_medium_is(mdram_device_medium(dev), MDRAM_DETOUR_READONLY))
		return mdram_refuse(why, -EROFS, "the device is read-only");
	return 0;
}

static int resize(struct mdram_device *dev, u64 size, char *why)
{
	struct mdram_medium *medium = mdram_device_medium(dev);
	int err = mdram_medium_resize(medium, size);

	if (err)
		return mdram_device_no_memory(why, err, medium->store.policy.limit);
	set_capacity_and_notify(dev->disk, size >> SECTOR_SHIFT);
	return 0;
}

/* The contents are changed already, so a table that cannot be read is logged and is no failure. */
static void rescan_partitions(struct gendisk *disk)
{
	lockdep_assert_held(&disk->open_mutex);
	bdev_disk_changed(disk, false);
	/* With no opener, no last close will drop the pages that the scan has read. */
	if (!disk_openers(disk))
		truncate_inode_pages(mdram_compat_page_cache(disk), 0);
}

static int cut_down_claimed(struct mdram_device *dev, u64 size, char *why)
{
	struct gendisk *disk = dev->disk;
	int err;

	if (disk->open_partitions)
		return mdram_refuse(why, -EBUSY, "cannot shrink while a partition is open");
	err = resize(dev, size, why);
	if (!err)
		rescan_partitions(disk);
	return err;
}

/*
 * An opener's cached pages would bring the old data back if the device grew again. The discard
 * ioctl waits for a claim with these locks held, so the caller has none.
 */
static void truncate_cache(struct gendisk *disk, u64 size)
{
	struct address_space *cache = mdram_compat_page_cache(disk);

	inode_lock(cache->host);
	filemap_invalidate_lock(cache);
	truncate_inode_pages(cache, size);
	filemap_invalidate_unlock(cache);
	inode_unlock(cache->host);
}

static int cut_down(struct mdram_device *dev, u64 size, char *why)
{
	struct gendisk *disk = dev->disk;
	int err;

	if (mdram_compat_claim(disk, dev))
		return mdram_refuse(why, -EBUSY, "cannot shrink while mounted or held");
	sync_blockdev(disk->part0);
	mutex_lock(&disk->open_mutex);
	err = cut_down_claimed(dev, size, why);
	mutex_unlock(&disk->open_mutex);
	bd_abort_claiming(disk->part0, dev);
	if (!err)
		truncate_cache(disk, size);
	return err;
}

static int resize_locked(struct mdram_device *dev, u64 size, bool may_shrink, char *why)
{
	u64 old = mdram_device_medium(dev)->size;
	int err = check_writable(dev, why);

	if (err || size == old)
		return err;
	if (size > old)
		return resize(dev, size, why);
	if (!may_shrink)
		return mdram_refuse(why, -EINVAL, "shrinking from %llu bytes would lose data", old);

	mdram_engine_unthrottle(&dev->front.engine);
	err = cut_down(dev, size, why);
	mdram_engine_throttle(&dev->front.engine);
	return err;
}

int mdram_contents_resize(struct mdram_device *dev, u64 size, bool may_shrink, char *why)
{
	int err = mdram_size_check(size, bdev_logical_block_size(dev->disk->part0), why);

	if (err)
		return err;
	mutex_lock(&dev->lock);
	err = resize_locked(dev, size, may_shrink, why);
	mutex_unlock(&dev->lock);
	return err;
}

/* With no opener there is no I/O and no cached page, and open_mutex keeps it so. */
static int rollback_locked(struct mdram_device *dev, struct mdram_medium *from, char *why)
{
	struct mdram_medium *to = mdram_device_medium(dev);
	int err = check_writable(dev, why);

	if (err)
		return err;
	if (disk_openers(dev->disk))
		return mdram_refuse(why, -EBUSY, "the device is in use");
	err = mdram_medium_copy(to, from);
	if (err)
		return mdram_device_no_memory(why, err, to->store.policy.limit);

	set_capacity(dev->disk, to->size >> SECTOR_SHIFT);
	rescan_partitions(dev->disk);
	disk_uevent(dev->disk, KOBJ_CHANGE);
	return 0;
}

int mdram_contents_rollback(struct mdram_device *dev, struct mdram_device *source, char *why)
{
	unsigned int sector_size = bdev_logical_block_size(dev->disk->part0);
	unsigned int source_sector_size = bdev_logical_block_size(source->disk->part0);
	int err;

	if (dev == source)
		return mdram_refuse(why, -EINVAL, "a device cannot be its own source");
	if (mdram_device_medium(dev)->type != MDRAM_TYPE_RAM ||
	    mdram_device_medium(source)->type != MDRAM_TYPE_RAM)
		return mdram_refuse(why, -EOPNOTSUPP, "rollback applies only to the ram type");
	if (sector_size != source_sector_size)
		return mdram_refuse(why, -EINVAL, "the sector size is %u, and the source's is %u",
				    sector_size, source_sector_size);

	mutex_lock(&dev->lock);
	/* Whoever holds open_mutex may be waiting for I/O. */
	mdram_engine_unthrottle(&dev->front.engine);
	mutex_lock(&dev->disk->open_mutex);
	err = rollback_locked(dev, mdram_device_medium(source), why);
	mutex_unlock(&dev->disk->open_mutex);
	mdram_engine_throttle(&dev->front.engine);
	mutex_unlock(&dev->lock);
	return err;
}
