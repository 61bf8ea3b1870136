// SPDX-License-Identifier: GPL-2.0
/* The file's private data is a reference to its device. */

#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/module.h>

#include "control/registry.h"
#include "control/scratch.h"
#include "uapi/mdram.h"

static long scratch_ioctl(struct file *file, unsigned int code, unsigned long argument)
{
	char why[MDRAM_REASON_SIZE];

	if (code != MDRAM_IOC_KEEP)
		return -ENOTTY;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return mdram_device_set_keep(file->private_data, true, why);
}

static int scratch_release(struct inode *inode, struct file *file)
{
	mdram_registry_let_go(file->private_data);
	mdram_device_put(file->private_data);
	return 0;
}

static const struct file_operations scratch_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = scratch_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = scratch_release,
};

/* @dev is held, and on success the file's last fput() ends that. */
struct file *mdram_scratch_open(struct mdram_device *dev)
{
	struct file *file =
		anon_inode_getfile("[mdram-scratch]", &scratch_operations, dev, O_RDONLY);

	if (!IS_ERR(file))
		mdram_device_get(dev);
	return file;
}
