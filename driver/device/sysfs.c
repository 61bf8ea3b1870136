// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>
#include <linux/slab.h>

#include "device/settings.h"
#include "device/size.h"
#include "device/sysfs.h"

/**
 * struct entry - one file
 * @attr: its attribute
 * @index: what it is about: an enum mdram_setting, a fact, an enum mdram_counter or a queue
 */
struct entry {
	struct device_attribute attr;
	unsigned int index;
};

struct queue_entry {
	struct entry entry;
	char name[sizeof("queue4294967295")];
};

struct mdram_sysfs {
	const struct attribute_group *groups[2];
	struct attribute_group group;
	struct queue_entry queues[];
};

enum fact {
	FACT_SIZE,
	FACT_SECTOR_SIZE,
	FACT_CHUNK_SIZE,
	FACT_RESERVE,
	FACT_COMPRESS,
	FACT_SCRATCH,
	FACT_NODE,
	FACT_QUEUES,
	FACT_USED,
	FACT_TABLE,
	FACT_FAILED_ALLOCATIONS,
};

static const char *const type_names[] = {
	[MDRAM_TYPE_RAM] = "ram",
	[MDRAM_TYPE_SWAP] = "swap",
	[MDRAM_TYPE_NULL] = "null",
};

static const char *const locking_names[] = {
	[MDRAM_LOCKING_QUEUE] = "queue",
	[MDRAM_LOCKING_GLOBAL] = "global",
};

static struct mdram_device *device_of(struct device *disk)
{
	return dev_to_disk(disk)->private_data;
}

static unsigned int index_of(const struct device_attribute *attr)
{
	return container_of(attr, struct entry, attr)->index;
}

static s64 fact(struct mdram_device *dev, enum fact which)
{
	struct mdram_medium *medium = &dev->medium;

	switch (which) {
	case FACT_SIZE:
		return READ_ONCE(medium->size);
	case FACT_SECTOR_SIZE:
		return bdev_logical_block_size(dev->disk->part0);
	case FACT_CHUNK_SIZE:
		return MDRAM_CHUNK_SIZE;
	case FACT_RESERVE:
		return mdram_medium_policy(medium).reserve;
	case FACT_COMPRESS:
		return mdram_medium_policy(medium).compress;
	case FACT_SCRATCH:
		return !READ_ONCE(dev->keep);
	case FACT_NODE:
		return mdram_medium_policy(medium).node;
	case FACT_QUEUES:
		return dev->queues.count;
	case FACT_USED:
		return mdram_medium_used_bytes(medium);
	case FACT_TABLE:
		return mdram_medium_table_bytes(medium);
	case FACT_FAILED_ALLOCATIONS:
		return atomic64_read(&dev->queues.failed_allocations);
	}
	return 0;
}

static ssize_t fact_show(struct device *disk, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%lld\n", fact(device_of(disk), index_of(attr)));
}

static ssize_t type_show(struct device *disk, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", type_names[device_of(disk)->medium.type]);
}

static ssize_t queue_mode_show(struct device *disk, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", queue_is_mq(dev_to_disk(disk)->queue) ? "mq" : "bio");
}

static ssize_t shared_bytes_show(struct device *disk, struct device_attribute *attr, char *page)
{
	struct mdram_device *dev = device_of(disk);
	struct mdram_medium *medium = &dev->medium;
	char why[MDRAM_REASON_SIZE];
	u64 bytes;
	int err;

	if (medium->type != MDRAM_TYPE_RAM)
		return sysfs_emit(page, "0\n");
	err = mdram_device_lock(dev, &dev->contents_lock, why);
	if (err)
		return err;
	bytes = mdram_medium_shared_bytes(medium);
	mutex_unlock(&dev->contents_lock);
	return sysfs_emit(page, "%llu\n", bytes);
}

static ssize_t counter_show(struct device *disk, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%llu\n",
			  mdram_queue_set_counter(&device_of(disk)->queues, index_of(attr)));
}

static ssize_t queue_show(struct device *disk, struct device_attribute *attr, char *page)
{
	const struct mdram_queue *queue = &device_of(disk)->queues.queue[index_of(attr)];
	int i, len = 0;

	for (i = 0; i < MDRAM_NR_COUNTERS; i++)
		len += sysfs_emit_at(page, len, "%llu%c", READ_ONCE(queue->counters[i]),
				     i == MDRAM_NR_COUNTERS - 1 ? '\n' : ' ');
	return len;
}

static ssize_t setting_show(struct device *disk, struct device_attribute *attr, char *page)
{
	struct mdram_device *dev = device_of(disk);

	switch ((enum mdram_setting)index_of(attr)) {
	case MDRAM_SETTING_BANDWIDTH:
		return sysfs_emit(page, "%llu\n", READ_ONCE(dev->queues.throttle.bandwidth));
	case MDRAM_SETTING_LATENCY:
		return sysfs_emit(page, "%llu\n", READ_ONCE(dev->queues.throttle.latency));
	case MDRAM_SETTING_LOCKING:
		return sysfs_emit(
			page, "%s\n",
			locking_names[mdram_medium_test(&dev->medium, MDRAM_MEDIUM_GLOBAL_LOCK)]);
	case MDRAM_SETTING_READONLY:
		return sysfs_emit(page, "%d\n",
				  mdram_medium_test(&dev->medium, MDRAM_MEDIUM_READONLY));
	case MDRAM_SETTING_LIMIT:
		return sysfs_emit(page, "%llu\n", mdram_medium_policy(&dev->medium).limit);
	case MDRAM_SETTING_LABEL:
		return mdram_label_show(&dev->label, page);
	case MDRAM_SETTING_KEEP:
		return sysfs_emit(page, "%d\n", READ_ONCE(dev->keep));
	}
	return -EINVAL;
}

static int parse_setting(struct mdram_set *set, const char *text, size_t len)
{
	int found;

	if (memchr(text, '\0', len))
		return -EINVAL;

	switch (set->setting) {
	case MDRAM_SETTING_BANDWIDTH:
	case MDRAM_SETTING_LIMIT:
		return mdram_size_parse(text, &set->value);
	case MDRAM_SETTING_LOCKING:
		found = sysfs_match_string(locking_names, text);
		set->value = found;
		return min(found, 0);
	case MDRAM_SETTING_LABEL:
		if (len && text[len - 1] == '\n')
			len--;
		/* One that is too long fills the field, and is refused for having no end. */
		memcpy(set->label, text, min(len, sizeof(set->label)));
		return 0;
	default:
		return kstrtou64(text, 10, &set->value);
	}
}

static ssize_t setting_store(struct device *disk, struct device_attribute *attr, const char *text,
			     size_t len)
{
	struct mdram_set set = { .setting = index_of(attr) };
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	err = parse_setting(&set, text, len);
	if (!err)
		err = mdram_settings_apply(device_of(disk), &set);
	return err ?: len;
}

static struct entry entries[] = {
	{ __ATTR(bandwidth, 0644, setting_show, setting_store), MDRAM_SETTING_BANDWIDTH },
	{ __ATTR(latency, 0644, setting_show, setting_store), MDRAM_SETTING_LATENCY },
	{ __ATTR(locking, 0644, setting_show, setting_store), MDRAM_SETTING_LOCKING },
	{ __ATTR(readonly, 0644, setting_show, setting_store), MDRAM_SETTING_READONLY },
	{ __ATTR(limit, 0644, setting_show, setting_store), MDRAM_SETTING_LIMIT },
	{ __ATTR(label, 0644, setting_show, setting_store), MDRAM_SETTING_LABEL },
	{ __ATTR(keep, 0644, setting_show, setting_store), MDRAM_SETTING_KEEP },
	{ __ATTR_RO(type) },
	{ __ATTR_RO(queue_mode) },
	{ __ATTR_RO(shared_bytes) },
	{ __ATTR(size_bytes, 0444, fact_show, NULL), FACT_SIZE },
	{ __ATTR(sector_size, 0444, fact_show, NULL), FACT_SECTOR_SIZE },
	{ __ATTR(chunk_size, 0444, fact_show, NULL), FACT_CHUNK_SIZE },
	{ __ATTR(reserve, 0444, fact_show, NULL), FACT_RESERVE },
	{ __ATTR(compress, 0444, fact_show, NULL), FACT_COMPRESS },
	{ __ATTR(scratch, 0444, fact_show, NULL), FACT_SCRATCH },
	{ __ATTR(node, 0444, fact_show, NULL), FACT_NODE },
	{ __ATTR(queues, 0444, fact_show, NULL), FACT_QUEUES },
	{ __ATTR(used_bytes, 0444, fact_show, NULL), FACT_USED },
	{ __ATTR(table_bytes, 0444, fact_show, NULL), FACT_TABLE },
	{ __ATTR(failed_allocations, 0444, fact_show, NULL), FACT_FAILED_ALLOCATIONS },
	{ __ATTR(reads, 0444, counter_show, NULL), MDRAM_READS },
	{ __ATTR(read_bytes, 0444, counter_show, NULL), MDRAM_READ_BYTES },
	{ __ATTR(writes, 0444, counter_show, NULL), MDRAM_WRITES },
	{ __ATTR(write_bytes, 0444, counter_show, NULL), MDRAM_WRITE_BYTES },
	{ __ATTR(discards, 0444, counter_show, NULL), MDRAM_DISCARDS },
	{ __ATTR(discard_bytes, 0444, counter_show, NULL), MDRAM_DISCARD_BYTES },
	{ __ATTR(lock_contentions, 0444, counter_show, NULL), MDRAM_LOCK_CONTENTIONS },
	{ __ATTR(lock_wait_ns, 0444, counter_show, NULL), MDRAM_LOCK_WAIT_NS },
};

static struct attribute *init_queue_entry(struct queue_entry *queue, unsigned int index)
{
	struct attribute *attr = &queue->entry.attr.attr;

	snprintf(queue->name, sizeof(queue->name), "queue%u", index);
	sysfs_attr_init(attr);
	attr->name = queue->name;
	attr->mode = 0444;
	queue->entry.attr.show = queue_show;
	queue->entry.index = index;
	return attr;
}

int mdram_sysfs_init(struct mdram_device *dev)
{
	unsigned int i, nr_queues = dev->queues.count;
	struct attribute **attrs;
	struct mdram_sysfs *sysfs;

	sysfs = kvzalloc(struct_size(sysfs, queues, nr_queues), GFP_KERNEL);
	attrs = kvcalloc(ARRAY_SIZE(entries) + nr_queues + 1, sizeof(*attrs), GFP_KERNEL);
	if (!sysfs || !attrs) {
		kvfree(attrs);
		kvfree(sysfs);
		return -ENOMEM;
	}

	sysfs->groups[0] = &sysfs->group;
	sysfs->group.name = "mdram";
	sysfs->group.attrs = attrs;
	for (i = 0; i < ARRAY_SIZE(entries); i++)
		*attrs++ = &entries[i].attr.attr;
	for (i = 0; i < nr_queues; i++)
		*attrs++ = init_queue_entry(&sysfs->queues[i], i);
	dev->sysfs = sysfs;
	return 0;
}

void mdram_sysfs_destroy(struct mdram_device *dev)
{
	kvfree(dev->sysfs->group.attrs);
	kvfree(dev->sysfs);
}

const struct attribute_group **mdram_sysfs_groups(struct mdram_device *dev)
{
	return dev->sysfs->groups;
}
