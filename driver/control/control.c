// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "control/control.h"
#include "control/registry.h"
#include "control/scratch.h"
#include "device/contents.h"
#include "device/reason.h"
#include "device/settings.h"

/**
 * struct call - one ioctl, from start to end
 * @arg: its argument; every kind starts with the reason
 * @created: the device that it made, which goes again if the caller cannot be told
 * @file: the file that holds @created, if that is a scratch device
 * @fd: the number reserved for @file
 */
struct call {
	union {
		char reason[MDRAM_REASON_SIZE];
		struct mdram_create create;
		struct mdram_clone clone;
		struct mdram_destroy destroy;
		struct mdram_resize resize;
		struct mdram_rollback rollback;
		struct mdram_set set;
		struct mdram_seek seek;
	} arg;
	struct mdram_device *created;
	struct file *file;
	int fd;
};

static struct mdram_config default_config;

static int check_flags(struct call *call, u32 flags, u32 known, u32 reserved)
{
	if (flags & ~known)
		return mdram_refuse(call->arg.reason, -EINVAL, "unknown flags %#x", flags & ~known);
	if (reserved)
		return mdram_refuse(call->arg.reason, -EINVAL, "a reserved field is not zero");
	return 0;
}

static int hold(struct call *call)
{
	struct file *file;

	call->fd = get_unused_fd_flags(O_CLOEXEC);
	if (call->fd < 0)
		return call->fd;
	file = mdram_scratch_open(call->created);
	if (IS_ERR(file)) {
		put_unused_fd(call->fd);
		return PTR_ERR(file);
	}
	call->file = file;
	return 0;
}

static int make_device(struct call *call, struct mdram_config *config, u32 flags, u32 *number,
		       s32 *fd)
{
	struct mdram_device *dev;
	int err;

	config->scratch = flags & MDRAM_CREATE_SCRATCH;
	config->readonly = flags & MDRAM_CREATE_READONLY;
	dev = mdram_registry_create(config, call->arg.reason);
	if (IS_ERR(dev))
		return PTR_ERR(dev);

	call->created = dev;
	err = config->scratch ? hold(call) : 0;
	*number = dev->number;
	*fd = call->file ? call->fd : -1;
	return err;
}

static int do_create(struct call *call)
{
	struct mdram_create *arg = &call->arg.create;
	struct mdram_config config = default_config;
	bool placed = arg->flags & MDRAM_CREATE_NODE;
	int err;

	err = check_flags(call, arg->flags,
			  MDRAM_CREATE_SCRATCH | MDRAM_CREATE_READONLY | MDRAM_CREATE_RESERVE |
				  MDRAM_CREATE_COMPRESS | MDRAM_CREATE_NODE,
			  placed ? 0 : arg->node);
	if (err)
		return err;
	if (arg->type > MDRAM_TYPE_NULL)
		return mdram_refuse(arg->reason, -EINVAL, "there is no type %u", arg->type);
	if (arg->node >= MAX_NUMNODES)
		return mdram_refuse(arg->reason, -EINVAL, "there is no NUMA node %u", arg->node);

	config.type = arg->type;
	config.size = arg->size;
	config.sector_size = arg->sector_size ?: config.sector_size;
	config.label = arg->label;
	config.policy.limit = arg->limit;
	config.policy.node = placed ? arg->node : NUMA_NO_NODE;
	config.policy.reserve = arg->flags & MDRAM_CREATE_RESERVE;
	config.policy.compress = arg->flags & MDRAM_CREATE_COMPRESS;
	return make_device(call, &config, arg->flags, &arg->number, &arg->fd);
}

static int do_clone(struct call *call)
{
	struct mdram_clone *arg = &call->arg.clone;
	struct mdram_config config = default_config;
	struct mdram_medium *medium;
	int err;

	err = check_flags(call, arg->flags,
			  MDRAM_CREATE_SCRATCH | MDRAM_CREATE_READONLY | MDRAM_CLONE_SPARSE, 0);
	if (err)
		return err;
	config.source = mdram_registry_find(arg->source, arg->reason);
	if (IS_ERR(config.source))
		return PTR_ERR(config.source);
	medium = mdram_device_medium(config.source);
	if (medium->type != MDRAM_TYPE_RAM)
		return mdram_refuse(arg->reason, -EOPNOTSUPP, "only the ram type can be cloned");

	config.size = medium->size;
	config.sector_size = bdev_logical_block_size(config.source->disk->part0);
	config.label = arg->label;
	mutex_lock(&config.source->lock);
	config.policy = medium->store.policy;
	mutex_unlock(&config.source->lock);
	if (arg->flags & MDRAM_CLONE_SPARSE)
		config.policy.reserve = false;
	return make_device(call, &config, arg->flags, &arg->number, &arg->fd);
}

static int do_destroy(struct call *call)
{
	struct mdram_destroy *arg = &call->arg.destroy;
	struct mdram_device *dev = mdram_registry_find(arg->number, arg->reason);
	int err = check_flags(call, arg->flags, 0, 0) ?: PTR_ERR_OR_ZERO(dev);

	return err ?: mdram_registry_destroy(dev, arg->reason);
}

static int do_resize(struct call *call)
{
	struct mdram_resize *arg = &call->arg.resize;
	struct mdram_device *dev = mdram_registry_find(arg->number, arg->reason);
	int err = check_flags(call, arg->flags, MDRAM_RESIZE_SHRINK, 0) ?: PTR_ERR_OR_ZERO(dev);

	if (err)
		return err;
	return mdram_contents_resize(dev, arg->size, arg->flags & MDRAM_RESIZE_SHRINK, arg->reason);
}

static int do_rollback(struct call *call)
{
	struct mdram_rollback *arg = &call->arg.rollback;
	struct mdram_device *source = mdram_registry_find(arg->source, arg->reason);
	struct mdram_device *dev = mdram_registry_find(arg->number, arg->reason);
	int err = check_flags(call, arg->flags, 0, arg->reserved);

	if (!err)
		err = PTR_ERR_OR_ZERO(dev) ?: PTR_ERR_OR_ZERO(source);
	return err ?: mdram_contents_rollback(dev, source, arg->reason);
}

static int do_set(struct call *call)
{
	struct mdram_set *arg = &call->arg.set;
	struct mdram_device *dev = mdram_registry_find(arg->number, arg->reason);
	int err = check_flags(call, arg->flags, MDRAM_SET_HOLDERS_READ_ONLY, arg->reserved);

	if (!err)
		err = PTR_ERR_OR_ZERO(dev);
	return err ?: mdram_settings_apply(dev, arg);
}

static int do_seek(struct call *call)
{
	struct mdram_seek *arg = &call->arg.seek;
	struct mdram_device *dev = mdram_registry_find(arg->number, arg->reason);
	int err = check_flags(call, arg->flags, 0, 0) ?: PTR_ERR_OR_ZERO(dev);

	if (!err)
		arg->offset = mdram_medium_next_data(mdram_device_medium(dev), arg->offset);
	return err;
}

/* No struct has grown yet, so the size in each number is also the least that a caller may give. */
static const struct handler {
	unsigned int command;
	int (*run)(struct call *call);
	bool answers;
} handlers[] = {
	{ .command = MDRAM_IOC_CREATE, .run = do_create, .answers = true },
	{ .command = MDRAM_IOC_DESTROY, .run = do_destroy },
	{ .command = MDRAM_IOC_RESIZE, .run = do_resize },
	{ .command = MDRAM_IOC_CLONE, .run = do_clone, .answers = true },
	{ .command = MDRAM_IOC_ROLLBACK, .run = do_rollback },
	{ .command = MDRAM_IOC_SET, .run = do_set },
	{ .command = MDRAM_IOC_SEEK, .run = do_seek, .answers = true },
};

static const struct handler *find_handler(unsigned int command)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (!((handlers[i].command ^ command) & ~IOCSIZE_MASK))
			return &handlers[i];
	}
	return NULL;
}

/* Hands a new device over to the caller, or after a failure takes it away again. */
static void conclude(struct call *call, int err)
{
	if (call->file && !err) {
		fd_install(call->fd, call->file);
		return;
	}
	if (call->file) {
		call->file->private_data = NULL;
		fput(call->file);
		put_unused_fd(call->fd);
	}
	if (call->created && err)
		mdram_registry_orphan(call->created);
}

static long control_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	const struct handler *handler = find_handler(command);
	void __user *user = (void __user *)argument;
	struct call call = {};
	size_t size;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (!handler)
		return -ENOTTY;
	size = min_t(size_t, _IOC_SIZE(handler->command), sizeof(call.arg));
	if (_IOC_SIZE(command) < size)
		return -EINVAL;
	err = copy_struct_from_user(&call.arg, size, user, _IOC_SIZE(command));
	if (err)
		return err;
	memset(call.arg.reason, 0, sizeof(call.arg.reason));

	if (mdram_registry_lock())
		return -EINTR;
	err = handler->run(&call);
	if ((err || handler->answers) && copy_to_user(user, &call.arg, size))
		err = err ?: -EFAULT;
	conclude(&call, err);
	mdram_registry_unlock();
	return err;
}

static const struct file_operations control_operations = {
	.owner = THIS_MODULE,
	.open = nonseekable_open,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice control_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = MDRAM_CONTROL_NAME,
	.fops = &control_operations,
	.mode = 0600,
};

/* @defaults gives new devices their queues, and a sector size where the caller gives none. */
int mdram_control_init(const struct mdram_config *defaults)
{
	default_config = *defaults;
	return misc_register(&control_device);
}

void mdram_control_exit(void)
{
	misc_deregister(&control_device);
}
