// SPDX-License-Identifier: GPL-2.0

#include <linux/nospec.h>

#include "compat/compat.h"
#include "device/reason.h"
#include "device/settings.h"

static void set_speed(struct mdram_engine *engine, u64 *setting, u64 value)
{
	mdram_engine_unthrottle(engine);
	WRITE_ONCE(*setting, value);
	mdram_engine_throttle(engine);
}

static int set_bandwidth(struct mdram_device *dev, struct mdram_set *set)
{
	struct mdram_engine *engine = &dev->front.engine;

	if (set->value && set->value < MDRAM_MIN_BANDWIDTH)
		return mdram_refuse(set->reason, -EINVAL,
				    "the least bandwidth is %llu bytes a second",
				    MDRAM_MIN_BANDWIDTH);
	set_speed(engine, &engine->throttle.bandwidth, set->value);
	return 0;
}

static int set_latency(struct mdram_device *dev, struct mdram_set *set)
{
	struct mdram_engine *engine = &dev->front.engine;

	if (set->value > MDRAM_MAX_LATENCY_NS)
		return mdram_refuse(set->reason, -EINVAL, "the longest latency is %llu seconds",
				    MDRAM_MAX_LATENCY_NS / NSEC_PER_SEC);
	set_speed(engine, &engine->throttle.latency, set->value);
	return 0;
}

static int set_locking(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value > MDRAM_LOCKING_GLOBAL)
		return mdram_refuse(set->reason, -EINVAL, "locking is queue or global");
	if (set->value == MDRAM_LOCKING_GLOBAL && mdram_device_medium(dev)->type == MDRAM_TYPE_SWAP)
		return mdram_refuse(
			set->reason, -EOPNOTSUPP,
			"global locking does not apply to the swap type, whose I/O sleeps");
	assign_bit(MDRAM_DETOUR_SERIAL, &mdram_device_medium(dev)->detours,
		   set->value == MDRAM_LOCKING_GLOBAL);
	return 0;
}

/* Each partition has a page cache of its own. */
static int sync_disk(struct gendisk *disk)
{
	struct block_device *part;
	unsigned long index;
	int err = 0;

	mutex_lock(&disk->open_mutex);
	xa_for_each(&disk->part_tbl, index, part)
		err = sync_blockdev(part) ?: err;
	mutex_unlock(&disk->open_mutex);
	return err;
}

/*
 * No buffered write that has returned may be lost, so the cache is shut first and the medium last.
 * The block layer logs a warning for what is written in between, which the first sync makes rare.
 */
static int stop_writes(struct mdram_device *dev, char *why)
{
	int err = sync_disk(dev->disk);

	if (!err) {
		set_disk_ro(dev->disk, true);
		err = sync_disk(dev->disk);
	}
	if (err) {
		set_disk_ro(dev->disk, false);
		return mdram_refuse(why, err, "cached writes could not be flushed");
	}
	mdram_medium_set_readonly(mdram_device_medium(dev), true);
	return 0;
}

static int make_readonly(struct mdram_device *dev, struct mdram_set *set)
{
	bool claimed = !mdram_compat_claim(dev->disk, dev);
	int err;

	if (!claimed && !(set->flags & MDRAM_SET_HOLDERS_READ_ONLY))
		return mdram_refuse(set->reason, -EBUSY,
				    "cannot become read-only while mounted read-write or held");

	err = stop_writes(dev, set->reason);
	if (claimed)
		bd_abort_claiming(dev->disk->part0, dev);
	return err;
}

static int set_readonly(struct mdram_device *dev, struct mdram_set *set)
{
	struct mdram_medium *medium = mdram_device_medium(dev);
	int err;

	if (set->value > 1)
		return mdram_refuse(set->reason, -EINVAL, "readonly is 0 or 1");
	if (set->value == mdram_medium_is(medium, MDRAM_DETOUR_READONLY))
		return 0;
	if (!set->value) {
		mdram_medium_set_readonly(medium, false);
		set_disk_ro(dev->disk, false);
		return 0;
	}
	/* The claim, too, can wait for I/O: that of another claim in progress. */
	mdram_engine_unthrottle(&dev->front.engine);
	err = make_readonly(dev, set);
	mdram_engine_throttle(&dev->front.engine);
	return err;
}

static int set_limit(struct mdram_device *dev, struct mdram_set *set)
{
	struct mdram_medium *medium = mdram_device_medium(dev);

	if (set->value && medium->type != MDRAM_TYPE_RAM)
		return mdram_refuse(set->reason, -EOPNOTSUPP,
				    "a limit applies only to the ram type");
	if (set->value && medium->store.policy.reserve &&
	    set->value < mdram_medium_used_bytes(medium))
		return mdram_refuse(set->reason, -EINVAL, "the device has %llu bytes reserved",
				    mdram_medium_used_bytes(medium));
	WRITE_ONCE(medium->store.policy.limit, set->value);
	return 0;
}

static int set_label(struct mdram_device *dev, struct mdram_set *set)
{
	int err = mdram_label_set(&dev->label, set->label, set->reason);

	/* udev makes links from the label, for the partitions too. */
	if (!err)
		disk_uevent(dev->disk, KOBJ_CHANGE);
	return err;
}

static int (*const setters[])(struct mdram_device *dev, struct mdram_set *set) = {
	[MDRAM_SETTING_BANDWIDTH] = set_bandwidth, [MDRAM_SETTING_LATENCY] = set_latency,
	[MDRAM_SETTING_LOCKING] = set_locking,	   [MDRAM_SETTING_READONLY] = set_readonly,
	[MDRAM_SETTING_LIMIT] = set_limit,	   [MDRAM_SETTING_LABEL] = set_label,
};

int mdram_settings_apply(struct mdram_device *dev, struct mdram_set *set)
{
	int err;

	if (set->setting >= ARRAY_SIZE(setters))
		return mdram_refuse(set->reason, -EINVAL, "there is no setting %u", set->setting);
	if (mutex_lock_killable(&dev->lock))
		return -EINTR;
	err = setters[array_index_nospec(set->setting, ARRAY_SIZE(setters))](dev, set);
	mutex_unlock(&dev->lock);
	return err;
}
