// SPDX-License-Identifier: GPL-2.0

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/recorder.h"
#include "device/failure.h"
#include "device/reason.h"

#define PARTS_AT_ONCE 16

/**
 * struct recorder - the private data of the file
 * @dev: a reference to the device, which may be removed meanwhile
 * @recording: the recording
 * @complete: it has stopped with no error, so that anyone may read it with no lock
 */
struct recorder {
	struct mdram_device *dev;
	struct mdram_recording recording;
	bool complete;
};

static bool is_complete(struct recorder *recorder)
{
	/* Pairs with mdram_recorder_poll(). */
	return smp_load_acquire(&recorder->complete);
}

static struct mdram_event event_of(const struct mdram_note *note)
{
	const struct mdram_write *write = &note->write;

	if (mdram_note_is_flush(note))
		return (struct mdram_event){ .mark = note->mark, .kind = MDRAM_EVENT_FLUSH };
	return (struct mdram_event){
		.offset = write->pos,
		.length = write->end - write->pos,
		.mark = note->mark,
		.kind = write->durable ? MDRAM_EVENT_DURABLE_WRITE : MDRAM_EVENT_WRITE,
		.unit_bits = ilog2(write->unit),
		.flags = write->metadata ? MDRAM_EVENT_METADATA : 0,
	};
}

static ssize_t recorder_read(struct file *file, char __user *to, size_t len, loff_t *pos)
{
	const size_t size = sizeof(struct mdram_event);
	struct recorder *recorder = file->private_data;
	size_t done;

	if (!is_complete(recorder))
		return -EBUSY;
	if (*pos % size || len < size)
		return -EINVAL;
	for (done = 0; len - done >= size; done += size) {
		struct mdram_note *note = xa_load(&recorder->recording.notes, (*pos + done) / size);
		struct mdram_event event;

		if (!note)
			break;
		event = event_of(note);
		if (copy_to_user(to + done, &event, size))
			return -EFAULT;
		cond_resched();
	}
	*pos += done;
	return done;
}

static void free_recorder(struct recorder *recorder)
{
	u64 count;

	mdram_impair_poll(&recorder->dev->queues.impair, &recorder->recording, true, &count);
	mdram_recording_destroy(&recorder->recording);
	mdram_device_put(recorder->dev);
	kfree(recorder);
}

static int recorder_release(struct inode *inode, struct file *file)
{
	free_recorder(file->private_data);
	return 0;
}

static const struct file_operations recorder_operations = {
	.owner = THIS_MODULE,
	.read = recorder_read,
	.release = recorder_release,
};

/* Returns a reference to the file, NULL for none, or an error pointer. */
static struct file *get_marker(struct mdram_record *arg)
{
	struct file *file;

	if (!(arg->flags & MDRAM_RECORD_MARKER))
		return NULL;
	file = fget(arg->marker);
	if (file && S_ISREG(file_inode(file)->i_mode))
		return file;
	if (file)
		fput(file);
	return ERR_PTR(mdram_refuse(arg->reason, -EBADF, "the marker is not a regular file"));
}

/* Starts a recording of @dev, and returns its file or an error pointer. */
struct file *mdram_recorder_open(struct mdram_device *dev, struct mdram_record *arg)
{
	struct recorder *recorder = kzalloc(sizeof(*recorder), GFP_KERNEL);
	struct file *file = recorder ? get_marker(arg) : ERR_PTR(-ENOMEM);
	int err;

	if (IS_ERR(file)) {
		kfree(recorder);
		return file;
	}
	mdram_device_get(dev);
	recorder->dev = dev;
	mdram_recording_init(&recorder->recording, arg->limit ?: U64_MAX, file);

	err = mdram_failure_record(dev, &recorder->recording, arg->reason);
	file = err ? ERR_PTR(err)
		   : anon_inode_getfile("[mdram-recording]", &recorder_operations, recorder,
					O_RDONLY);
	if (IS_ERR(file))
		free_recorder(recorder);
	return file;
}

/* Returns a reference to the file of a recording, or NULL. */
static struct file *find(int fd, char *why)
{
	struct file *file = fget(fd);

	if (file && file->f_op == &recorder_operations)
		return file;
	if (file)
		fput(file);
	mdram_refuse(why, -EBADF, "descriptor %d is not a recording", fd);
	return NULL;
}

int mdram_recorder_poll(struct mdram_progress *arg)
{
	struct file *file = find(arg->recording, arg->reason);
	bool stop = arg->flags & MDRAM_PROGRESS_STOP;
	struct recorder *recorder;
	int err;

	if (!file)
		return -EBADF;
	recorder = file->private_data;
	err = mdram_impair_poll(&recorder->dev->queues.impair, &recorder->recording, stop,
				&arg->events);
	if (err == -E2BIG)
		err = mdram_refuse(arg->reason, -EFBIG, "the recording has passed its limit");
	else if (err == -ENOSPC)
		mdram_refuse_memory(arg->reason, err, 0);
	else if (!err && stop)
		smp_store_release(&recorder->complete, true); /* pairs with is_complete() */
	if (!err && (arg->flags & MDRAM_PROGRESS_HOLD))
		mdram_hold_direct_writes(&recorder->dev->queues.hold);
	fput(file);
	return err;
}

/* Returns a reference to the file of a complete recording, or an error pointer. */
static struct file *find_complete(int fd, char *why)
{
	struct file *file = find(fd, why);

	if (!file)
		return ERR_PTR(-EBADF);
	if (is_complete(file->private_data))
		return file;
	fput(file);
	return ERR_PTR(mdram_refuse(why, -EBUSY, "the recording is not complete"));
}

static struct mdram_recording *recording_of(struct file *file)
{
	struct recorder *recorder = file->private_data;

	return &recorder->recording;
}

int mdram_recorder_replay(struct mdram_device *dev, struct mdram_replay *arg)
{
	struct file *file = find_complete(arg->recording, arg->reason);
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	err = mdram_failure_replay(dev, recording_of(file), arg->first, arg->count, arg->reason);
	fput(file);
	return err;
}

/* The parts are fetched with no lock held, since a page fault may wait for a stalled disk. */
int mdram_recorder_replay_parts(struct mdram_device *dev, struct mdram_replay_parts *arg)
{
	const struct mdram_part __user *from = u64_to_user_ptr(arg->parts);
	struct file *file = find_complete(arg->recording, arg->reason);
	struct mdram_part parts[PARTS_AT_ONCE];
	u64 left = arg->count;
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	do {
		size_t count = min_t(u64, left, ARRAY_SIZE(parts));

		if (copy_from_user(parts, from, count * sizeof(*parts)))
			err = mdram_refuse(arg->reason, -EFAULT, "the parts cannot be read");
		else
			err = mdram_failure_replay_parts(dev, recording_of(file), parts, count,
							 arg->reason);
		from += count;
		left -= count;
	} while (left && !err);
	fput(file);
	return err;
}
