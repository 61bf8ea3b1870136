// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>
#include <linux/nodemask.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "device/device.h"
#include "device/reason.h"
#include "device/size.h"
#include "device/sysfs.h"
#include "store/memory.h"

static int mdram_open(MDRAM_COMPAT_OPEN_ARGS)
{
	struct mdram_device *dev = MDRAM_COMPAT_OPEN_DISK->private_data;

	lockdep_assert_held(&dev->disk->open_mutex);
	return dev->state == MDRAM_STATE_DYING ? -ENXIO : 0;
}

static void mdram_release(MDRAM_COMPAT_RELEASE_ARGS)
{
	struct mdram_device *dev = disk->private_data;

	lockdep_assert_held(&disk->open_mutex);
	if (dev->state == MDRAM_STATE_ORPHAN)
		schedule_work(dev->orphan_work);
}

static const struct block_device_operations bio_operations = {
	.owner = THIS_MODULE,
	.open = mdram_open,
	.release = mdram_release,
	.submit_bio = mdram_bio_submit,
};

static const struct block_device_operations mq_operations = {
	.owner = THIS_MODULE,
	.open = mdram_open,
	.release = mdram_release,
};

static int check_config(const struct mdram_config *config, char *why)
{
	const struct mdram_policy *policy = &config->policy;
	bool placed = policy->node != NUMA_NO_NODE;

	if (config->type != MDRAM_TYPE_RAM &&
	    (policy->reserve || policy->compress || policy->limit || placed))
		return mdram_refuse(why, -EOPNOTSUPP,
				    "reserve, compress, limit and node apply only to the ram type");
	if (policy->reserve && policy->compress)
		return mdram_refuse(
			why, -EINVAL,
			"a reserved device keeps all its memory, so it cannot compress");
	if (placed && !node_state(policy->node, N_MEMORY))
		return mdram_refuse(why, -EINVAL, "there is no NUMA node %d with memory",
				    policy->node);
	return mdram_size_check(config->size, config->sector_size, why);
}

/* Explains a medium's failure to get memory, and returns @err. @limit is the device's own, or 0. */
int mdram_device_no_memory(char *why, int err, u64 limit)
{
	char own[48] = "";

	if (err != -ENOSPC)
		return err;
	if (limit)
		snprintf(own, sizeof(own), ", and the device's limit is %llu MiB", limit >> 20);
	return mdram_refuse(
		why, err,
		"not enough memory: %llu MiB is available, max_memory is %llu MiB with %llu in use%s",
		(u64)si_mem_available() >> (20 - PAGE_SHIFT), mdram_memory_max() >> 20,
		mdram_memory_used() >> 20, own);
}

static int init_medium(struct mdram_device *dev, const struct mdram_config *config, char *why)
{
	struct mdram_medium *medium = mdram_device_medium(dev);
	int err;

	err = mdram_medium_init(medium, config->type, &config->policy);
	if (err)
		return err;

	if (config->source) {
		/* Like its source, a clone may be over a limit that was lowered. */
		medium->store.policy.limit = 0;
		err = mdram_medium_copy(medium, mdram_device_medium(config->source));
		medium->store.policy.limit = config->policy.limit;
	} else {
		err = mdram_medium_resize(medium, config->size);
	}
	if (err) {
		mdram_medium_destroy(medium);
		return mdram_device_no_memory(why, err, config->policy.limit);
	}
	if (config->readonly)
		mdram_medium_set_readonly(medium, true);
	return 0;
}

static int init_front(struct mdram_front *front, const struct mdram_config *config,
		      const char *name)
{
	unsigned int nr_queues = config->nr_queues + (config->mq ? config->nr_poll_queues : 0);
	int err;

	err = mdram_engine_init(&front->engine, nr_queues, name);
	if (err)
		return err;
	if (config->mq)
		err = mdram_mq_init(front, config->nr_poll_queues);
	else
		err = mdram_bio_init(front, config->nr_poll_queues);
	if (err)
		mdram_engine_destroy(&front->engine);
	return err;
}

static void destroy_front(struct mdram_front *front, bool mq)
{
	mdram_engine_destroy(&front->engine);
	if (mq)
		mdram_mq_destroy(front);
	else
		mdram_bio_destroy(front);
}

static int init_disk(struct mdram_device *dev, const struct mdram_config *config, const char *name)
{
	struct queue_limits limits = {
		.logical_block_size = config->sector_size,
		.physical_block_size = SZ_4K,
		.max_hw_sectors = MDRAM_ATOMIC_BYTES >> SECTOR_SHIFT,
		.max_segments = USHRT_MAX,
		.max_segment_size = UINT_MAX,
		.discard_granularity = MDRAM_CHUNK_SIZE,
		.max_hw_discard_sectors = SZ_2G >> SECTOR_SHIFT,
		.max_write_zeroes_sectors = SZ_2G >> SECTOR_SHIFT,
	};
	struct gendisk *disk;

	disk = mdram_compat_alloc_disk(config->mq ? &dev->front.tags : NULL, &limits,
				       config->nr_poll_queues);
	if (IS_ERR(disk))
		return PTR_ERR(disk);

	/* With no major number, the disk and its partitions get theirs from the block layer. */
	strscpy(disk->disk_name, name, sizeof(disk->disk_name));
	disk->fops = config->mq ? &mq_operations : &bio_operations;
	disk->private_data = dev;
	disk->queue->queuedata = &dev->front;
	blk_queue_flag_set(QUEUE_FLAG_NOMERGES, disk->queue);
	set_capacity(disk, config->size >> SECTOR_SHIFT);
	if (config->readonly)
		set_disk_ro(disk, true);
	dev->disk = disk;
	return 0;
}

/*
 * A scan for partitions opens the disk, and the close waits for the caller's return to user space.
 * A load that fails later could not wait for that, so a disk of zeros is not scanned.
 */
static int publish(struct mdram_device *dev, bool has_data)
{
	int err;

	assign_bit(GD_SUPPRESS_PART_SCAN, &dev->disk->state, !has_data);
	err = device_add_disk(NULL, dev->disk, mdram_sysfs_groups(dev));
	clear_bit(GD_SUPPRESS_PART_SCAN, &dev->disk->state);
	return err;
}

/**
 * mdram_device_create() - make a device, and publish it once nothing else can fail
 * @config: the device
 * @number: an unused N for mdramN
 * @orphan_work: see struct mdram_device
 * @why: takes the reason for a refusal
 *
 * Return: the device, or an error pointer.
 */
struct mdram_device *mdram_device_create(const struct mdram_config *config, unsigned int number,
					 struct work_struct *orphan_work, char *why)
{
	char name[DISK_NAME_LEN];
	struct mdram_device *dev;
	int err;

	err = check_config(config, why);
	if (err)
		return ERR_PTR(err);
	dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	if (!dev)
		return ERR_PTR(-ENOMEM);
	dev->number = number;
	dev->state = config->scratch ? MDRAM_STATE_HELD : MDRAM_STATE_KEPT;
	dev->orphan_work = orphan_work;
	mutex_init(&dev->lock);
	snprintf(name, sizeof(name), "mdram%u", number);

	err = mdram_label_set(&dev->label, config->label, why);
	if (err)
		goto free_device;
	err = init_medium(dev, config, why);
	if (err)
		goto clear_label;
	err = init_front(&dev->front, config, name);
	if (err)
		goto destroy_medium;
	err = mdram_sysfs_init(dev);
	if (err)
		goto destroy_front;
	err = init_disk(dev, config, name);
	if (err)
		goto destroy_sysfs;
	err = publish(dev, config->source);
	if (err)
		goto put_disk;
	return dev;

put_disk:
	put_disk(dev->disk);
destroy_sysfs:
	mdram_sysfs_destroy(dev);
destroy_front:
	destroy_front(&dev->front, config->mq);
destroy_medium:
	mdram_medium_destroy(mdram_device_medium(dev));
clear_label:
	mdram_label_clear(&dev->label);
free_device:
	kfree(dev);
	return ERR_PTR(err);
}

void mdram_device_set_state(struct mdram_device *dev, enum mdram_state state)
{
	mutex_lock(&dev->disk->open_mutex);
	WRITE_ONCE(dev->state, state);
	mutex_unlock(&dev->disk->open_mutex);
}

/* If nobody has the disk or a partition open, shuts all openers out for good and returns true. */
bool mdram_device_condemn(struct mdram_device *dev)
{
	bool unused;

	mutex_lock(&dev->disk->open_mutex);
	unused = !disk_openers(dev->disk);
	if (unused)
		WRITE_ONCE(dev->state, MDRAM_STATE_DYING);
	mutex_unlock(&dev->disk->open_mutex);
	return unused;
}

/* The device is condemned, so it has no I/O. Its memory is back when this returns. */
void mdram_device_destroy(struct mdram_device *dev)
{
	bool mq = queue_is_mq(dev->disk->queue);

	del_gendisk(dev->disk);
	/* A plug's callback that ended the last bio may still be on its way out. */
	synchronize_rcu_expedited();
	put_disk(dev->disk);
	mdram_sysfs_destroy(dev);
	destroy_front(&dev->front, mq);
	mdram_medium_destroy(mdram_device_medium(dev));
	mdram_label_clear(&dev->label);
	mutex_destroy(&dev->lock);
	kfree(dev);
}
