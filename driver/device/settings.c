// SPDX-License-Identifier: GPL-2.0

#include <linux/nospec.h>

#include "device/readonly.h"
#include "device/reason.h"
#include "device/settings.h"
#include "medium/change.h"

static int set_bandwidth(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value && set->value < MDRAM_MIN_BANDWIDTH)
		return mdram_refuse(set->reason, -EINVAL,
				    "the least bandwidth is %llu bytes a second",
				    MDRAM_MIN_BANDWIDTH);
	mdram_throttle_set_bandwidth(&dev->queues.throttle, set->value);
	return 0;
}

static int set_latency(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value > MDRAM_MAX_LATENCY_NS)
		return mdram_refuse(set->reason, -EINVAL, "the longest latency is %llu seconds",
				    MDRAM_MAX_LATENCY_NS / NSEC_PER_SEC);
	mdram_throttle_set_latency(&dev->queues.throttle, set->value);
	return 0;
}

static int set_locking(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value > MDRAM_LOCKING_GLOBAL)
		return mdram_refuse(set->reason, -EINVAL, "locking is queue or global");
	if (set->value == MDRAM_LOCKING_GLOBAL && dev->medium.type == MDRAM_TYPE_SWAP)
		return mdram_refuse(
			set->reason, -EOPNOTSUPP,
			"global locking does not apply to the swap type, whose I/O sleeps");
	assign_bit(MDRAM_MEDIUM_GLOBAL_LOCK, &dev->medium.flags,
		   set->value == MDRAM_LOCKING_GLOBAL);
	return 0;
}

static int set_readonly(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value > 1)
		return mdram_refuse(set->reason, -EINVAL, "readonly is 0 or 1");
	if (!set->value)
		return mdram_readonly_end(dev, set->reason);
	return mdram_readonly_begin(dev, set->flags & MDRAM_SET_HOLDERS_READ_ONLY, set->reason);
}

static int set_limit(struct mdram_device *dev, struct mdram_set *set)
{
	struct mdram_medium *medium = &dev->medium;
	int err;

	if (set->value && medium->type != MDRAM_TYPE_RAM)
		return mdram_refuse(set->reason, -EOPNOTSUPP,
				    "a limit applies only to the ram type");
	err = mdram_device_lock(dev, &dev->contents_lock, set->reason);
	if (err)
		return err;
	if (set->value && mdram_medium_policy(medium).reserve &&
	    set->value < mdram_medium_used_bytes(medium))
		err = mdram_refuse(set->reason, -EINVAL, "the device has %llu bytes reserved",
				   mdram_medium_used_bytes(medium));
	else
		mdram_medium_set_limit(medium, set->value);
	mutex_unlock(&dev->contents_lock);
	return err;
}

static int set_label(struct mdram_device *dev, struct mdram_set *set)
{
	int err = mdram_label_set(&dev->label, set->label, set->reason);

	/* udev makes links from the label, for the partitions too. */
	if (!err)
		disk_uevent(dev->disk, KOBJ_CHANGE);
	return err;
}

static int set_keep(struct mdram_device *dev, struct mdram_set *set)
{
	if (set->value > 1)
		return mdram_refuse(set->reason, -EINVAL, "keep is 0 or 1");
	return mdram_device_set_keep(dev, set->value, set->reason);
}

/* Each runs under settings_lock, unless it can wait for something else and so takes its own. */
static const struct setter {
	int (*set)(struct mdram_device *dev, struct mdram_set *set);
	bool locks_itself;
} setters[] = {
	[MDRAM_SETTING_BANDWIDTH] = { .set = set_bandwidth },
	[MDRAM_SETTING_LATENCY] = { .set = set_latency },
	[MDRAM_SETTING_LOCKING] = { .set = set_locking },
	[MDRAM_SETTING_READONLY] = { .set = set_readonly, .locks_itself = true },
	[MDRAM_SETTING_LIMIT] = { .set = set_limit, .locks_itself = true },
	[MDRAM_SETTING_LABEL] = { .set = set_label },
	[MDRAM_SETTING_KEEP] = { .set = set_keep },
};

int mdram_settings_apply(struct mdram_device *dev, struct mdram_set *set)
{
	const struct setter *setter;
	int err;

	if (set->setting >= ARRAY_SIZE(setters))
		return mdram_refuse(set->reason, -EINVAL, "there is no setting %u", set->setting);
	setter = &setters[array_index_nospec(set->setting, ARRAY_SIZE(setters))];
	if (setter->locks_itself)
		return setter->set(dev, set);

	err = mdram_device_lock(dev, &dev->settings_lock, set->reason);
	if (err)
		return err;
	err = setter->set(dev, set);
	mutex_unlock(&dev->settings_lock);
	return err;
}
