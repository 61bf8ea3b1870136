// SPDX-License-Identifier: GPL-2.0

#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/pagemap.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "device/proxy.h"

typedef int (*step_fn)(struct mdram_proxy *proxy);

/**
 * struct mdram_proxy - a thread that waits for one caller
 * @dev: the device, of which the thread has a reference and is a user
 * @thread: the thread, of which the caller has a reference
 * @owners: the caller and the thread
 * @asked: counts the caller's requests
 * @answered: counts the steps that are done
 * @step: the next step. A request with none ends the thread.
 * @size: the argument of cut_cache()
 * @result: of the last step
 * @abandoned: the caller's own: it was killed while it waited
 * @claimed: the thread's own: it holds the claim
 * @barred: the thread's own: it holds open_mutex
 */
struct mdram_proxy {
	struct mdram_device *dev;
	struct task_struct *thread;
	refcount_t owners;
	struct completion asked;
	struct completion answered;
	step_fn step;
	u64 size;
	int result;
	bool abandoned;
	bool claimed;
	bool barred;
};

static int claim(struct mdram_proxy *proxy)
{
	proxy->claimed = !mdram_compat_claim(proxy->dev->disk, proxy);
	return proxy->claimed ? 0 : -EBUSY;
}

static int bar_openers(struct mdram_proxy *proxy)
{
	mutex_lock(&proxy->dev->disk->open_mutex);
	proxy->barred = true;
	return 0;
}

static void unlock_disk(struct mdram_proxy *proxy)
{
	if (proxy->barred)
		mutex_unlock(&proxy->dev->disk->open_mutex);
	if (proxy->claimed)
		bd_abort_claiming(proxy->dev->disk->part0, proxy);
	proxy->barred = false;
	proxy->claimed = false;
}

/* Returns the first partition from *@index on, with a reference; 0 is the whole disk. */
static struct block_device *get_part(struct gendisk *disk, unsigned long *index)
{
	struct block_device *part;

	rcu_read_lock();
	while ((part = xa_find(&disk->part_tbl, index, ULONG_MAX, XA_PRESENT)) &&
	       !kobject_get_unless_zero(&part->bd_device.kobj))
		++*index;
	rcu_read_unlock();
	return part;
}

/* Takes no open_mutex, which would make every open and close wait for the I/O too. */
static int flush(struct mdram_proxy *proxy)
{
	struct block_device *part;
	unsigned long index;
	int err = 0;

	for (index = 0; (part = get_part(proxy->dev->disk, &index)); index++) {
		err = sync_blockdev(part) ?: err;
		put_device(&part->bd_device);
	}
	return err;
}

/* The contents are changed already, so a table that cannot be read is logged and is no failure. */
static int rescan(struct mdram_proxy *proxy)
{
	struct gendisk *disk = proxy->dev->disk;

	lockdep_assert_held(&disk->open_mutex);
	bdev_disk_changed(disk, false);
	/* With no opener, no last close will drop the pages that the scan has read. */
	if (!disk_openers(disk))
		truncate_inode_pages(mdram_compat_page_cache(disk), 0);
	return 0;
}

/* An opener's cached pages would bring the old data back if the device grew again. */
static int cut_cache(struct mdram_proxy *proxy)
{
	struct address_space *cache = mdram_compat_page_cache(proxy->dev->disk);

	rescan(proxy);
	/* The discard ioctl waits for a claim while it holds the next two locks. */
	unlock_disk(proxy);
	inode_lock(cache->host);
	filemap_invalidate_lock(cache);
	truncate_inode_pages(cache, proxy->size);
	filemap_invalidate_unlock(cache);
	inode_unlock(cache->host);
	atomic_dec(&proxy->dev->stale_caches);
	return 0;
}

static void put_proxy(struct mdram_proxy *proxy)
{
	if (refcount_dec_and_test(&proxy->owners))
		kfree(proxy);
}

static int proxy_fn(void *data)
{
	struct mdram_proxy *proxy = data;

	for (;;) {
		step_fn step;

		wait_for_completion_state(&proxy->asked, TASK_IDLE);
		step = xchg(&proxy->step, NULL);
		if (!step)
			break;
		proxy->result = step(proxy);
		complete(&proxy->answered);
	}
	unlock_disk(proxy);
	mdram_device_unuse(proxy->dev);
	mdram_device_put(proxy->dev);
	/* The answer to the request to end. */
	complete(&proxy->answered);
	put_proxy(proxy);
	module_put_and_kthread_exit(0);
}

static int ask(struct mdram_proxy *proxy, step_fn step)
{
	WARN_ON_ONCE(proxy->abandoned);
	WRITE_ONCE(proxy->step, step);
	complete(&proxy->asked);
	proxy->abandoned = wait_for_completion_killable(&proxy->answered);
	return proxy->abandoned ? -EINTR : proxy->result;
}

static struct mdram_proxy *alloc_proxy(struct mdram_device *dev)
{
	struct mdram_proxy *proxy = kzalloc(sizeof(*proxy), GFP_KERNEL);
	struct task_struct *thread;

	if (!proxy)
		return ERR_PTR(-ENOMEM);
	thread = kthread_create(proxy_fn, proxy, "mdram%u-proxy", dev->number);
	if (IS_ERR(thread)) {
		kfree(proxy);
		return ERR_CAST(thread);
	}
	proxy->dev = dev;
	proxy->thread = get_task_struct(thread);
	refcount_set(&proxy->owners, 2);
	init_completion(&proxy->asked);
	init_completion(&proxy->answered);
	return proxy;
}

struct mdram_proxy *mdram_proxy_start(struct mdram_device *dev, char *why)
{
	struct mdram_proxy *proxy;
	int err;

	/* A write to sysfs holds no reference to the module, which may be on its way out. */
	if (!try_module_get(THIS_MODULE))
		return ERR_PTR(-ENODEV);
	err = mdram_device_use(dev, why);
	if (err)
		goto put_module;
	proxy = alloc_proxy(dev);
	err = PTR_ERR_OR_ZERO(proxy);
	if (err)
		goto unuse;

	mdram_device_get(dev);
	wake_up_process(proxy->thread);
	mutex_lock(&dev->settings_lock);
	mdram_throttle_lift(&dev->queues.throttle);
	mutex_unlock(&dev->settings_lock);
	return proxy;

unuse:
	mdram_device_unuse(dev);
put_module:
	module_put(THIS_MODULE);
	return ERR_PTR(err);
}

void mdram_proxy_end(struct mdram_proxy *proxy)
{
	struct mdram_device *dev = proxy->dev;

	mutex_lock(&dev->settings_lock);
	mdram_throttle_restore(&dev->queues.throttle);
	mutex_unlock(&dev->settings_lock);

	complete(&proxy->asked);
	/* An idle thread ends at once. The next call then finds the device and the module free. */
	if (!proxy->abandoned) {
		wait_for_completion(&proxy->answered);
		kthread_stop(proxy->thread);
	}
	put_task_struct(proxy->thread);
	put_proxy(proxy);
}

int mdram_proxy_claim(struct mdram_proxy *proxy)
{
	return ask(proxy, claim);
}

int mdram_proxy_bar_openers(struct mdram_proxy *proxy)
{
	return ask(proxy, bar_openers);
}

int mdram_proxy_flush(struct mdram_proxy *proxy)
{
	return ask(proxy, flush);
}

int mdram_proxy_rescan(struct mdram_proxy *proxy)
{
	return ask(proxy, rescan);
}

int mdram_proxy_cut_cache(struct mdram_proxy *proxy, u64 size)
{
	proxy->size = size;
	return ask(proxy, cut_cache);
}
