// SPDX-License-Identifier: GPL-2.0
/* The file's private data is its device, or NULL once that is kept. */

#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/module.h>

#include "control/registry.h"
#include "control/scratch.h"

static long scratch_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	if (command != MDRAM_IOC_KEEP)
		return -ENOTTY;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (mdram_registry_lock())
		return -EINTR;
	if (file->private_data)
		mdram_device_set_state(file->private_data, MDRAM_STATE_KEPT);
	file->private_data = NULL;
	mdram_registry_unlock();
	return 0;
}

static int scratch_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		mdram_registry_let_go(file->private_data);
	return 0;
}

static const struct file_operations scratch_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = scratch_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = scratch_release,
};

/* @dev is in MDRAM_STATE_HELD, and on success the file's last fput() ends that. */
struct file *mdram_scratch_open(struct mdram_device *dev)
{
	return anon_inode_getfile("[mdram-scratch]", &scratch_operations, dev, O_RDONLY);
}
