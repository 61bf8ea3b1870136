// SPDX-License-Identifier: GPL-2.0

#include <linux/capability.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "control/control.h"
#include "control/recorder.h"
#include "control/registry.h"
#include "control/scratch.h"
#include "device/contents.h"
#include "device/failure.h"
#include "device/reason.h"
#include "device/settings.h"

/**
 * struct call - one ioctl, from start to end
 * @arg: its argument; every kind starts with the reason
 * @dev: a reference to the device that it acts on, if any
 * @source: a reference to the device that it copies, if any
 * @created: a reference to the device that it made, which goes again if the caller cannot be told
 * @file: a new file for the caller: that of a recording, or of @created if that is scratch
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
		struct mdram_fault fault;
		struct mdram_record record;
		struct mdram_progress progress;
		struct mdram_replay replay;
		struct mdram_replay_parts replay_parts;
	} arg;
	struct mdram_device *dev;
	struct mdram_device *source;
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

static int find(struct call *call, u32 number, u64 id, struct mdram_device **found)
{
	struct mdram_device *dev = mdram_registry_find(number, id, call->arg.reason);

	if (IS_ERR(dev))
		return PTR_ERR(dev);
	*found = dev;
	return 0;
}

/* Finds a number for a new @file, which may be an error pointer. */
static int hand_out(struct call *call, struct file *file)
{
	if (IS_ERR(file))
		return PTR_ERR(file);
	call->fd = get_unused_fd_flags(O_CLOEXEC);
	if (call->fd < 0) {
		fput(file);
		return call->fd;
	}
	call->file = file;
	return 0;
}

static int make_device(struct call *call, struct mdram_config *config, u32 flags, u32 *number,
		       u64 *id, s32 *fd)
{
	struct mdram_device *dev;
	int err;

	config->scratch = flags & MDRAM_CREATE_SCRATCH;
	config->readonly = flags & MDRAM_CREATE_READONLY;
	dev = mdram_registry_create(config, call->arg.reason);
	if (IS_ERR(dev))
		return PTR_ERR(dev);

	call->created = dev;
	err = config->scratch ? hand_out(call, mdram_scratch_open(dev)) : 0;
	*number = dev->number;
	*id = mdram_device_id(dev);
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
	return make_device(call, &config, arg->flags, &arg->number, &arg->id, &arg->fd);
}

static int do_clone(struct call *call)
{
	struct mdram_clone *arg = &call->arg.clone;
	struct mdram_config config = default_config;
	struct mdram_medium *medium;
	int err;

	err = check_flags(call, arg->flags,
			  MDRAM_CREATE_SCRATCH | MDRAM_CREATE_READONLY | MDRAM_CLONE_SPARSE,
			  arg->reserved);
	if (!err && arg->lose > MDRAM_LOSE_TORN)
		err = mdram_refuse(arg->reason, -EINVAL, "there is no loss %u", arg->lose);
	if (!err)
		err = find(call, arg->source, arg->source_id, &call->source);
	if (err)
		return err;
	medium = &call->source->medium;
	if (medium->type != MDRAM_TYPE_RAM)
		return mdram_refuse(arg->reason, -EOPNOTSUPP, "only the ram type can be cloned");

	config.source = call->source;
	config.cut = (struct mdram_cut){ arg->lose, arg->seed };
	config.size = READ_ONCE(medium->size);
	config.sector_size = bdev_logical_block_size(call->source->disk->part0);
	config.label = arg->label;
	config.policy = mdram_medium_policy(medium);
	if (arg->flags & MDRAM_CLONE_SPARSE)
		config.policy.reserve = false;
	return make_device(call, &config, arg->flags, &arg->number, &arg->id, &arg->fd);
}

static int do_destroy(struct call *call)
{
	struct mdram_destroy *arg = &call->arg.destroy;
	int err = check_flags(call, arg->flags, 0, 0);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_registry_destroy(call->dev, false, arg->reason);
}

static int do_resize(struct call *call)
{
	struct mdram_resize *arg = &call->arg.resize;
	bool may_shrink = arg->flags & MDRAM_RESIZE_SHRINK;
	int err = check_flags(call, arg->flags, MDRAM_RESIZE_SHRINK, 0);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_contents_resize(call->dev, arg->size, may_shrink, arg->reason);
}

static int do_rollback(struct call *call)
{
	struct mdram_rollback *arg = &call->arg.rollback;
	int err = check_flags(call, arg->flags, 0, arg->reserved);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	if (!err)
		err = find(call, arg->source, arg->source_id, &call->source);
	return err ?: mdram_contents_rollback(call->dev, call->source, arg->reason);
}

static int do_set(struct call *call)
{
	struct mdram_set *arg = &call->arg.set;
	int err = check_flags(call, arg->flags, MDRAM_SET_HOLDERS_READ_ONLY, arg->reserved);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_settings_apply(call->dev, arg);
}

static int do_seek(struct call *call)
{
	struct mdram_seek *arg = &call->arg.seek;
	struct mdram_medium *medium;
	int err = check_flags(call, arg->flags, 0, 0);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	if (!err)
		err = mdram_device_lock(call->dev, &call->dev->contents_lock, arg->reason);
	if (err)
		return err;
	medium = &call->dev->medium;
	arg->offset = mdram_medium_seek(medium, arg->offset, SEEK_DATA);
	arg->end = mdram_medium_seek(medium, arg->offset, SEEK_HOLE);
	mutex_unlock(&call->dev->contents_lock);
	return 0;
}

static int do_fault(struct call *call)
{
	struct mdram_fault *arg = &call->arg.fault;
	int err = check_flags(call, arg->flags, 0, arg->reserved);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_failure_set_fault(call->dev, arg);
}

static int do_record(struct call *call)
{
	struct mdram_record *arg = &call->arg.record;
	bool marks = arg->flags & MDRAM_RECORD_MARKER;
	int err = check_flags(call, arg->flags, MDRAM_RECORD_MARKER, marks ? 0 : arg->marker);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	if (!err)
		err = hand_out(call, mdram_recorder_open(call->dev, arg));
	arg->fd = call->file ? call->fd : -1;
	return err;
}

static int do_progress(struct call *call)
{
	struct mdram_progress *arg = &call->arg.progress;
	int err = check_flags(call, arg->flags, MDRAM_PROGRESS_STOP | MDRAM_PROGRESS_HOLD, 0);

	return err ?: mdram_recorder_poll(arg);
}

static int do_replay(struct call *call)
{
	struct mdram_replay *arg = &call->arg.replay;
	int err = check_flags(call, arg->flags, 0, arg->reserved);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_recorder_replay(call->dev, arg);
}

static int do_replay_parts(struct call *call)
{
	struct mdram_replay_parts *arg = &call->arg.replay_parts;
	int err = check_flags(call, arg->flags, 0, arg->reserved);

	if (!err)
		err = find(call, arg->number, arg->id, &call->dev);
	return err ?: mdram_recorder_replay_parts(call->dev, arg);
}

static const struct handler {
	unsigned int code;
	int (*run)(struct call *call);
	bool answers;
} handlers[] = {
	{ .code = MDRAM_IOC_CREATE, .run = do_create, .answers = true },
	{ .code = MDRAM_IOC_DESTROY, .run = do_destroy },
	{ .code = MDRAM_IOC_RESIZE, .run = do_resize },
	{ .code = MDRAM_IOC_CLONE, .run = do_clone, .answers = true },
	{ .code = MDRAM_IOC_ROLLBACK, .run = do_rollback },
	{ .code = MDRAM_IOC_SET, .run = do_set },
	{ .code = MDRAM_IOC_SEEK, .run = do_seek, .answers = true },
	{ .code = MDRAM_IOC_FAULT, .run = do_fault },
	{ .code = MDRAM_IOC_RECORD, .run = do_record, .answers = true },
	{ .code = MDRAM_IOC_PROGRESS, .run = do_progress, .answers = true },
	{ .code = MDRAM_IOC_REPLAY, .run = do_replay },
	{ .code = MDRAM_IOC_REPLAY_PARTS, .run = do_replay_parts },
};

static const struct handler *find_handler(unsigned int code)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (!((handlers[i].code ^ code) & ~IOCSIZE_MASK))
			return &handlers[i];
	}
	return NULL;
}

/* Hands a new device or file over to the caller, or after a failure takes it away again. */
static void conclude(struct call *call, int err)
{
	if (call->file && !err) {
		fd_install(call->fd, call->file);
	} else if (call->file) {
		fput(call->file);
		put_unused_fd(call->fd);
	}
	if (call->created && err) {
		mdram_device_disown(call->created);
		mdram_registry_let_go(call->created);
	}
	mdram_device_put(call->created);
	mdram_device_put(call->source);
	mdram_device_put(call->dev);
}

static long control_ioctl(struct file *file, unsigned int code, unsigned long argument)
{
	const struct handler *handler = find_handler(code);
	void __user *user = (void __user *)argument;
	struct call call = {};
	size_t size;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (!handler)
		return -ENOTTY;
	size = min_t(size_t, _IOC_SIZE(handler->code), sizeof(call.arg));
	err = copy_struct_from_user(&call.arg, size, user, _IOC_SIZE(code));
	if (err)
		return err;
	memset(call.arg.reason, 0, sizeof(call.arg.reason));

	if (_IOC_SIZE(code) < size) {
		size = _IOC_SIZE(code);
		err = mdram_refuse(call.arg.reason, -EINVAL,
				   "this program is too old for the loaded module; upgrade it");
	} else {
		err = handler->run(&call);
	}
	if ((err || handler->answers) && copy_to_user(user, &call.arg, size))
		err = err ?: -EFAULT;
	conclude(&call, err);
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
	int err = sysfs_create_mount_point(fs_kobj, MDRAM_MOUNT_POINT_NAME);

	if (err)
		return err;
	default_config = *defaults;
	err = misc_register(&control_device);
	if (err)
		sysfs_remove_mount_point(fs_kobj, MDRAM_MOUNT_POINT_NAME);
	return err;
}

void mdram_control_exit(void)
{
	misc_deregister(&control_device);
	sysfs_remove_mount_point(fs_kobj, MDRAM_MOUNT_POINT_NAME);
}
