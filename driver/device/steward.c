// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>

#include "device/steward.h"

static const char *const stage_names[] = { MDRAM_STAGE_NAMES };

static ssize_t stage_show(struct device *disk, struct device_attribute *attr, char *page)
{
	struct mdram_device *dev = dev_to_disk(disk)->private_data;

	return sysfs_emit(page, "%s\n", stage_names[READ_ONCE(dev->queues.room.stage)]);
}

static ssize_t stage_store(struct device *disk, struct device_attribute *attr, const char *text,
			   size_t len)
{
	int stage = sysfs_match_string(stage_names, text);

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (stage < 0)
		return stage;
	return mdram_device_set_stage(dev_to_disk(disk)->private_data, stage) ?: len;
}

static ssize_t journal_store(struct device *disk, struct device_attribute *attr, const char *text,
			     size_t len)
{
	struct mdram_device *dev = dev_to_disk(disk)->private_data;
	u64 pos, end;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (sscanf(text, "%llu %llu", &pos, &end) != 2 || pos > end ||
	    end > READ_ONCE(dev->medium.size))
		return -EINVAL;
	mdram_room_note_journal(&dev->queues.room, pos, end);
	return len;
}

static DEVICE_ATTR_RW(stage);
static DEVICE_ATTR_WO(journal);

static struct attribute *files[] = { &dev_attr_stage.attr, &dev_attr_journal.attr, NULL };

const struct attribute_group mdram_steward_group = { .name = "steward", .attrs = files };

/* For what it should not wait to find out: a close, which may be an unmount, or a new bound. */
void mdram_steward_wake(struct mdram_device *dev)
{
	char why[MDRAM_REASON_SIZE];

	/* A user keeps the files in place. */
	if (!READ_ONCE(dev->queues.room.stage) || mdram_device_use(dev, why))
		return;
	sysfs_notify(&disk_to_dev(dev->disk)->kobj, mdram_steward_group.name,
		     dev_attr_stage.attr.name);
	mdram_device_unuse(dev);
}
