// SPDX-License-Identifier: GPL-2.0

#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "device/failure.h"
#include "device/reason.h"

static bool has_cache(struct mdram_device *dev)
{
	return mdram_medium_test(&dev->medium, MDRAM_MEDIUM_CACHED);
}

/* Comes before a change that needs flushes, with @needed, and after any other. */
static int declare_cache(struct mdram_device *dev, bool needed)
{
	int err = 0;

	lockdep_assert_held(&dev->settings_lock);
	needed = needed || has_cache(dev) || dev->queues.hold.flush_latency ||
		 mdram_faults_have(&dev->queues.impair.faults, MDRAM_FAULT_FLUSH);
	if (needed != dev->declares_cache)
		err = mdram_compat_declare_cache(dev->disk, needed);
	if (!err)
		dev->declares_cache = needed;
	return err;
}

/* Waits for the writes that began before a flag was set, and so go unnoted. Those never stall. */
static void wait_for_unnoted_writes(struct mdram_device *dev)
{
	synchronize_rcu_expedited();
	flush_workqueue(dev->queues.workers);
}

int mdram_failure_set_cache(struct mdram_device *dev, bool on, char *why)
{
	int err;

	if (!on) {
		mdram_impair_set_cache(&dev->queues.impair, false);
		return declare_cache(dev, false);
	}
	if (dev->medium.type != MDRAM_TYPE_RAM)
		return mdram_refuse(why, -EOPNOTSUPP, "a write cache applies only to the ram type");
	if (has_cache(dev))
		return 0;
	/* The block layer may have taken the FUA flag off such I/O, and off that in the workers. */
	if (mdram_hold_has_stalled_io(&dev->queues.hold))
		return mdram_refuse(why, -EBUSY,
				    "I/O that expects no cache is stalled; lift the stall first");
	err = declare_cache(dev, true);
	if (err)
		return err;
	mdram_impair_set_cache(&dev->queues.impair, true);
	/* A write that still waits above the driver, as under io.max, has lost its FUA for good. */
	wait_for_unnoted_writes(dev);
	mdram_impair_drain_cache(&dev->queues.impair);
	return 0;
}

int mdram_failure_set_flush_latency(struct mdram_device *dev, u64 latency)
{
	int err = latency ? declare_cache(dev, true) : 0;

	if (err)
		return err;
	mdram_hold_set_flush_latency(&dev->queues.hold, latency);
	return declare_cache(dev, false);
}

/* Turns a length of 0 into the rest of the device. */
static int check_range(struct mdram_device *dev, struct mdram_fault *fault)
{
	unsigned int sector_size = bdev_logical_block_size(dev->disk->part0);
	u64 size = READ_ONCE(dev->medium.size);

	if (fault->kind == MDRAM_FAULT_CLEAR || fault->kind == MDRAM_FAULT_FLUSH)
		return fault->offset || fault->length
			       ? mdram_refuse(fault->reason, -EINVAL, "this fault takes no range")
			       : 0;
	if (!IS_ALIGNED(fault->offset | fault->length, sector_size))
		return mdram_refuse(
			fault->reason, -EINVAL,
			"the offset and the length must be multiples of the sector size, %u",
			sector_size);
	if (fault->offset >= size || fault->length > size - fault->offset)
		return mdram_refuse(fault->reason, -EINVAL,
				    "the range passes the end of the device, at byte %llu", size);
	fault->length = fault->length ?: size - fault->offset;
	return 0;
}

static int change_faults(struct mdram_device *dev, struct mdram_fault *fault)
{
	struct mdram_faults *faults = &dev->queues.impair.faults;
	int err;

	if (fault->kind == MDRAM_FAULT_CLEAR) {
		mdram_faults_clear(faults);
		return 0;
	}
	err = declare_cache(dev, fault->kind == MDRAM_FAULT_FLUSH);
	if (!err)
		err = mdram_faults_add(faults, fault->kind, fault->offset,
				       fault->offset + fault->length, fault->count);
	if (err == -ENOSPC)
		return mdram_refuse(fault->reason, err, "it has %d faults, which is the most",
				    MDRAM_MAX_FAULTS);
	return err;
}

int mdram_failure_set_fault(struct mdram_device *dev, struct mdram_fault *fault)
{
	int err;

	if (fault->kind > MDRAM_FAULT_CORRUPT)
		return mdram_refuse(fault->reason, -EINVAL, "there is no fault %u", fault->kind);
	if (fault->kind == MDRAM_FAULT_CLEAR && fault->count)
		return mdram_refuse(fault->reason, -EINVAL, "clearing takes no count");
	err = check_range(dev, fault) ?: mdram_device_lock(dev, &dev->settings_lock, fault->reason);
	if (err)
		return err;
	err = change_faults(dev, fault);
	/* If this is interrupted, the disk only gets flushes that it has no use for. */
	declare_cache(dev, false);
	mutex_unlock(&dev->settings_lock);
	return err;
}

static int lock_ram_contents(struct mdram_device *dev, char *why)
{
	if (dev->medium.type != MDRAM_TYPE_RAM)
		return mdram_refuse(why, -EOPNOTSUPP, "recordings apply only to the ram type");
	return mdram_device_lock(dev, &dev->contents_lock, why);
}

/* The caller keeps a reference to @dev until it has stopped the recording. */
int mdram_failure_record(struct mdram_device *dev, struct mdram_recording *recording, char *why)
{
	int err = lock_ram_contents(dev, why);

	if (err)
		return err;
	if (mdram_impair_record(&dev->queues.impair, recording))
		err = mdram_refuse(why, -EBUSY, "it is being recorded already");
	mutex_unlock(&dev->contents_lock);
	if (!err)
		wait_for_unnoted_writes(dev);
	return err;
}

static int replay_one(struct mdram_device *dev, struct mdram_note *note, u64 pos, u64 end,
		      char *why)
{
	cond_resched();
	if (fatal_signal_pending(current))
		return -EINTR;
	if (mdram_medium_test(&dev->medium, MDRAM_MEDIUM_READONLY))
		return mdram_refuse(why, -EROFS, "the device is read-only");
	if (end > dev->medium.size)
		return mdram_refuse(why, -EINVAL, "the recording passes the end of the device");
	return mdram_refuse_memory(why, mdram_impair_replay(&dev->queues.impair, note, pos, end),
				   mdram_medium_policy(&dev->medium).limit);
}

/* @recording has stopped. */
int mdram_failure_replay(struct mdram_device *dev, struct mdram_recording *recording, u64 first,
			 u64 count, char *why)
{
	int err;

	if (first > recording->count || count > recording->count - first)
		return mdram_refuse(why, -EINVAL, "the recording has only %lu events",
				    recording->count);
	err = lock_ram_contents(dev, why);
	if (err)
		return err;
	for (; count && !err; first++, count--) {
		struct mdram_note *note = xa_load(&recording->notes, first);

		err = replay_one(dev, note, note->write.pos, note->write.end, why);
	}
	mutex_unlock(&dev->contents_lock);
	return err;
}

static int replay_part(struct mdram_device *dev, struct mdram_recording *recording,
		       const struct mdram_part *part, char *why)
{
	struct mdram_note *note =
		part->event < recording->count ? xa_load(&recording->notes, part->event) : NULL;

	if (!note || mdram_note_is_flush(note))
		return mdram_refuse(why, -EINVAL, "the recording has no write as event %llu",
				    part->event);
	if (!part->length || !IS_ALIGNED(part->offset | part->length, SECTOR_SIZE))
		return mdram_refuse(why, -EINVAL, "a part of event %llu is not whole sectors",
				    part->event);
	if (part->offset < note->write.pos || part->offset > note->write.end ||
	    part->length > note->write.end - part->offset)
		return mdram_refuse(why, -EINVAL, "a part of event %llu lies outside that write",
				    part->event);
	return replay_one(dev, note, part->offset, part->offset + part->length, why);
}

/* @recording has stopped. */
int mdram_failure_replay_parts(struct mdram_device *dev, struct mdram_recording *recording,
			       const struct mdram_part *parts, size_t count, char *why)
{
	int err = lock_ram_contents(dev, why);

	if (err)
		return err;
	for (; count && !err; parts++, count--)
		err = replay_part(dev, recording, parts, why);
	mutex_unlock(&dev->contents_lock);
	return err;
}
