/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Ioctls of /dev/mdram-control. Each needs CAP_SYS_ADMIN.
 *
 * A struct grows only at its end, and zero in a new field means the old behaviour, so programs
 * and modules of different ages work together. Unknown flags and non-zero reserved fields get
 * EINVAL, as does a struct that is shorter than in version 1.1.0. A non-zero field that the module
 * does not know gets E2BIG.
 *
 * Every struct starts with @reason. When a call fails, the driver leaves a phrase there that
 * gives the cause, or an empty string if errno says it all.
 *
 * A device's number is used again once the device is gone. Its id is not: that is the disk's
 * sequence number, as in /sys/block/mdramN/diskseq. A call that gives both fails with ENODEV if a
 * newer device has the number. With an id of 0, it acts on the device that has the number when the
 * call begins.
 *
 * A call that waits for a device's I/O can be killed, and holds up no call on another device.
 */
#ifndef _UAPI_MDRAM_H
#define _UAPI_MDRAM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define MDRAM_CONTROL_NAME "mdram-control"

/* An empty directory in /sys/fs, on which a program can mount in private and leave no trace. */
#define MDRAM_MOUNT_POINT_NAME "mdram"

/*
 * A directory in /sys/module/mdram. It has a file for each label, which holds the device's number.
 * The file's name is the prefix and the label, since a label can be "." or "..".
 */
#define MDRAM_LABELS_NAME "labels"
#define MDRAM_LABEL_PREFIX "mdram-"

/* Both include the terminating NUL. */
#define MDRAM_REASON_SIZE 160
#define MDRAM_LABEL_SIZE 64

#define MDRAM_MAX_DEVICES 1024
#define MDRAM_MAX_FAULTS 32
#define MDRAM_MAX_SIZE (1ULL << 44)
#define MDRAM_MIN_BANDWIDTH 4096ULL
#define MDRAM_MAX_LATENCY_NS 10000000000ULL

enum mdram_type {
	MDRAM_TYPE_RAM = 0,
	MDRAM_TYPE_SWAP = 1,
	MDRAM_TYPE_NULL = 2,
};

enum mdram_locking {
	MDRAM_LOCKING_QUEUE = 0,
	MDRAM_LOCKING_GLOBAL = 1,
};

enum mdram_cache_mode {
	MDRAM_CACHE_NONE = 0,
	MDRAM_CACHE_WRITEBACK = 1,
};

/* What a power cut does to the writes in a cache. */
enum mdram_lose {
	MDRAM_LOSE_NONE = 0,
	MDRAM_LOSE_ALL = 1,
	MDRAM_LOSE_RANDOM = 2, /* each is lost or kept */
	MDRAM_LOSE_TORN = 3, /* each is lost, kept, or torn between sectors */
};

/* Return a close-on-exec descriptor. The device goes when that and its last user are gone. */
#define MDRAM_CREATE_SCRATCH (1U << 0)
#define MDRAM_CREATE_READONLY (1U << 1)
/* The other three apply to MDRAM_TYPE_RAM alone, as does a limit. */
#define MDRAM_CREATE_RESERVE (1U << 2)
#define MDRAM_CREATE_COMPRESS (1U << 3)
#define MDRAM_CREATE_NODE (1U << 4)

/**
 * struct mdram_create - argument of MDRAM_IOC_CREATE
 * @reason: out: why the call failed
 * @size: bytes; a multiple of the sector size
 * @limit: most bytes of memory to use, or 0 for no limit of its own
 * @flags: MDRAM_CREATE_*
 * @type: enum mdram_type
 * @sector_size: 512, 1024, 2048 or 4096, or 0 for the module's default
 * @node: NUMA node, with MDRAM_CREATE_NODE; otherwise 0
 * @number: out: the N of /dev/mdramN
 * @fd: out: the descriptor that holds a scratch device, or -1
 * @label: empty, or unique text with no '/' or control character that is not "N" or "mdramN"
 * @id: out: the id of the new device
 */
struct mdram_create {
	char reason[MDRAM_REASON_SIZE];
	__aligned_u64 size;
	__aligned_u64 limit;
	__u32 flags;
	__u32 type;
	__u32 sector_size;
	__u32 node;
	__u32 number;
	__s32 fd;
	char label[MDRAM_LABEL_SIZE];
	__aligned_u64 id;
};

/* Reserve no memory for the clone of a reserved device: copy only what is not zero. */
#define MDRAM_CLONE_SPARSE (1U << 5)

/**
 * struct mdram_clone - argument of MDRAM_IOC_CLONE
 * @reason: out: why the call failed
 * @source: number of the device to copy, of MDRAM_TYPE_RAM
 * @flags: MDRAM_CREATE_SCRATCH, MDRAM_CREATE_READONLY, MDRAM_CLONE_SPARSE
 * @number: out: the N of /dev/mdramN
 * @fd: out: the descriptor that holds a scratch device, or -1
 * @label: as in struct mdram_create
 * @source_id: the id of @source, or 0
 * @id: out: the id of the new device
 * @lose: enum mdram_lose
 * @reserved: 0
 * @seed: the same seed and the same writes give the same losses
 *
 * The clone holds what had reached the source at one instant, less what a power cut at that instant
 * would @lose from its write cache. The source keeps all its writes. Flushing caches and freezing
 * filesystems is the caller's job, since the kernel's bdev_freeze() misses partitions and btrfs.
 * The clone inherits the sector size, limit, node, reserve and compress, and no other setting.
 */
struct mdram_clone {
	char reason[MDRAM_REASON_SIZE];
	__u32 source;
	__u32 flags;
	__u32 number;
	__s32 fd;
	char label[MDRAM_LABEL_SIZE];
	__aligned_u64 source_id;
	__aligned_u64 id;
	__u32 lose;
	__u32 reserved;
	__aligned_u64 seed;
};

/**
 * struct mdram_destroy - argument of MDRAM_IOC_DESTROY
 * @reason: out: why the call failed
 * @number: the device; EBUSY while it is open or held by its scratch descriptor
 * @flags: 0
 * @id: the id of the device, or 0
 */
struct mdram_destroy {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__aligned_u64 id;
};

#define MDRAM_RESIZE_SHRINK (1U << 0)

/**
 * struct mdram_resize - argument of MDRAM_IOC_RESIZE
 * @reason: out: why the call failed
 * @number: the device
 * @flags: MDRAM_RESIZE_SHRINK allows a smaller size, unless the device is mounted or held
 * @size: bytes; a multiple of the sector size
 * @id: the id of the device, or 0
 */
struct mdram_resize {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__aligned_u64 size;
	__aligned_u64 id;
};

/**
 * struct mdram_rollback - argument of MDRAM_IOC_ROLLBACK
 * @reason: out: why the call failed
 * @number: the device that takes the contents and size of @source; EBUSY while it is open
 * @source: a device with the same sector size; both are of MDRAM_TYPE_RAM
 * @flags: 0
 * @reserved: 0
 * @id: the id of the device, or 0
 * @source_id: the id of @source, or 0
 */
struct mdram_rollback {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 source;
	__u32 flags;
	__u32 reserved;
	__aligned_u64 id;
	__aligned_u64 source_id;
};

enum mdram_setting {
	MDRAM_SETTING_BANDWIDTH = 0, /* bytes a second, or 0 */
	MDRAM_SETTING_LATENCY = 1, /* nanoseconds, or 0 */
	MDRAM_SETTING_LOCKING = 2, /* enum mdram_locking */
	MDRAM_SETTING_READONLY = 3, /* 0 or 1 */
	MDRAM_SETTING_LIMIT = 4, /* bytes, or 0 */
	MDRAM_SETTING_LABEL = 5,
	MDRAM_SETTING_KEEP = 6, /* 1 to stay; 0 to go with its last user, which it must have */
	MDRAM_SETTING_CACHE = 7, /* enum mdram_cache_mode */
	MDRAM_SETTING_FLUSH_LATENCY = 8, /* nanoseconds, or 0 */
	MDRAM_SETTING_STALL = 9, /* 0 or 1 */
	MDRAM_SETTING_LOST = 10, /* bytes of accepted writes that were not kept; 0 after a repair */
};

/*
 * The driver can tell that a device is mounted or held, but not whether for writing, so it
 * refuses to make such a device read-only. With this flag the caller vouches that no holder writes.
 */
#define MDRAM_SET_HOLDERS_READ_ONLY (1U << 0)

/**
 * struct mdram_set - argument of MDRAM_IOC_SET
 * @reason: out: why the call failed
 * @number: the device
 * @flags: MDRAM_SET_*
 * @setting: enum mdram_setting
 * @reserved: 0
 * @value: the value of any setting but the label
 * @label: the value of MDRAM_SETTING_LABEL
 * @id: the id of the device, or 0
 */
struct mdram_set {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__u32 setting;
	__u32 reserved;
	__aligned_u64 value;
	char label[MDRAM_LABEL_SIZE];
	__aligned_u64 id;
};

/**
 * struct mdram_seek - argument of MDRAM_IOC_SEEK
 * @reason: out: why the call failed
 * @number: the device
 * @flags: 0
 * @offset: in: where to start. Out: the first byte from there on that may not be zero, or the
 *          device's size if there is none. It says nothing of writes that are in the page cache.
 * @id: the id of the device, or 0
 * @end: out: where the next hole after that byte begins, or the device's size
 */
struct mdram_seek {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__aligned_u64 offset;
	__aligned_u64 id;
	__aligned_u64 end;
};

enum mdram_fault_kind {
	MDRAM_FAULT_CLEAR = 0, /* removes all the device's faults */
	MDRAM_FAULT_READ = 1, /* reads fail, until a write repairs the sector */
	MDRAM_FAULT_WRITE = 2, /* writes and discards fail, and change nothing */
	MDRAM_FAULT_FLUSH = 3, /* flushes fail, and make nothing durable */
	MDRAM_FAULT_CORRUPT = 4, /* reads give inverted bytes, until a write repairs the sector */
};

/**
 * struct mdram_fault - argument of MDRAM_IOC_FAULT, which adds a fault to those of a device
 * @reason: out: why the call failed
 * @number: the device
 * @flags: 0
 * @kind: enum mdram_fault_kind
 * @reserved: 0
 * @offset: the first byte of the range; a multiple of the sector size. A flush has no range.
 * @length: likewise its length, or 0 for the rest of the device
 * @count: how many I/Os it strikes before it goes, or 0 for all
 * @id: the id of the device, or 0
 */
struct mdram_fault {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__u32 kind;
	__u32 reserved;
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 count;
	__aligned_u64 id;
};

#define MDRAM_RECORD_MARKER (1U << 0)

/**
 * struct mdram_record - argument of MDRAM_IOC_RECORD, which starts to record writes and flushes
 * @reason: out: why the call failed
 * @number: a device of MDRAM_TYPE_RAM. It cannot be resized or rolled back meanwhile.
 * @flags: MDRAM_RECORD_*
 * @marker: with MDRAM_RECORD_MARKER, a descriptor of a regular file; otherwise 0
 * @fd: out: a close-on-exec descriptor that holds the recording. Once the recording has stopped,
 *      reading this gives a struct mdram_event for each event.
 * @limit: most bytes to record, or 0 for no limit of its own. Each event counts as whole pages, at
 *         least one.
 * @id: the id of the device, or 0
 */
struct mdram_record {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__s32 marker;
	__s32 fd;
	__aligned_u64 limit;
	__aligned_u64 id;
};

enum mdram_event_kind {
	MDRAM_EVENT_WRITE = 0, /* or a discard */
	MDRAM_EVENT_DURABLE_WRITE = 1, /* with FUA, or with no cache */
	MDRAM_EVENT_FLUSH = 2,
};

/* The write or discard is a mounted filesystem's own, and holds no data of a regular file. */
#define MDRAM_EVENT_METADATA (1U << 0)

/**
 * struct mdram_event - one event of a recording. Its size is fixed.
 * @offset: the first byte of a write
 * @length: its length
 * @mark: the size of the marker just before the event took effect, or 0 if there is none
 * @kind: enum mdram_event_kind
 * @unit_bits: a power cut can tear the write at the multiples of 2 to this power, and nowhere else
 * @flags: MDRAM_EVENT_METADATA
 */
struct mdram_event {
	__aligned_u64 offset;
	__aligned_u64 length;
	__aligned_u64 mark;
	__u32 kind;
	__u16 unit_bits;
	__u16 flags;
};

#define MDRAM_PROGRESS_STOP (1U << 0)

/*
 * A program's direct writes that come within MDRAM_HOLD_NS wait until then, before they have any
 * effect. So a flush that was not ordered after them overtakes them, as it can on a real disk.
 * It applies only to a device with a write cache.
 */
#define MDRAM_PROGRESS_HOLD (1U << 1)
#define MDRAM_HOLD_NS 50000000ULL

/**
 * struct mdram_progress - argument of MDRAM_IOC_PROGRESS, which counts the events of a recording
 * @reason: out: why the call failed
 * @recording: its descriptor
 * @flags: MDRAM_PROGRESS_STOP stops it first. MDRAM_PROGRESS_HOLD acts on its device.
 * @events: out: how many it has
 *
 * Fails with EFBIG if the recording has passed its limit, or ENOSPC if it has found no memory. It
 * has then lost all its events. Until then, their memory counts against max_memory.
 */
struct mdram_progress {
	char reason[MDRAM_REASON_SIZE];
	__s32 recording;
	__u32 flags;
	__aligned_u64 events;
};

/**
 * struct mdram_replay - argument of MDRAM_IOC_REPLAY, which repeats recorded events on a device
 * @reason: out: why the call failed
 * @number: a device of MDRAM_TYPE_RAM. The events pass its write cache, but not its page cache.
 *          A reader that races them can see a part of any write, even of an atomic one.
 * @flags: 0
 * @recording: the descriptor of a recording that has stopped
 * @reserved: 0
 * @first: the first event to repeat, counted from 0
 * @count: how many. After a failure, some may be done.
 * @id: the id of the device, or 0
 */
struct mdram_replay {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__s32 recording;
	__u32 reserved;
	__aligned_u64 first;
	__aligned_u64 count;
	__aligned_u64 id;
};

/**
 * struct mdram_part - a range of one recorded write
 * @event: the write, counted from 0
 * @offset: the first byte, on the device; a multiple of 512
 * @length: likewise, and not 0
 */
struct mdram_part {
	__aligned_u64 event;
	__aligned_u64 offset;
	__aligned_u64 length;
};

/**
 * struct mdram_replay_parts - argument of MDRAM_IOC_REPLAY_PARTS, which repeats parts of writes
 * @reason: out: why the call failed
 * @number: as in struct mdram_replay
 * @flags: 0
 * @recording: as in struct mdram_replay
 * @reserved: 0
 * @parts: the address of an array of struct mdram_part, which are repeated in its order
 * @count: how many. After a failure, some may be done.
 * @id: the id of the device, or 0
 */
struct mdram_replay_parts {
	char reason[MDRAM_REASON_SIZE];
	__u32 number;
	__u32 flags;
	__s32 recording;
	__u32 reserved;
	__aligned_u64 parts;
	__aligned_u64 count;
	__aligned_u64 id;
};

#define MDRAM_IOC_MAGIC 0xB9

#define MDRAM_IOC_CREATE _IOWR(MDRAM_IOC_MAGIC, 0x40, struct mdram_create)
#define MDRAM_IOC_DESTROY _IOWR(MDRAM_IOC_MAGIC, 0x41, struct mdram_destroy)
#define MDRAM_IOC_RESIZE _IOWR(MDRAM_IOC_MAGIC, 0x42, struct mdram_resize)
#define MDRAM_IOC_CLONE _IOWR(MDRAM_IOC_MAGIC, 0x43, struct mdram_clone)
#define MDRAM_IOC_ROLLBACK _IOWR(MDRAM_IOC_MAGIC, 0x44, struct mdram_rollback)
#define MDRAM_IOC_SET _IOWR(MDRAM_IOC_MAGIC, 0x45, struct mdram_set)
#define MDRAM_IOC_SEEK _IOWR(MDRAM_IOC_MAGIC, 0x47, struct mdram_seek)
#define MDRAM_IOC_FAULT _IOWR(MDRAM_IOC_MAGIC, 0x48, struct mdram_fault)
#define MDRAM_IOC_RECORD _IOWR(MDRAM_IOC_MAGIC, 0x49, struct mdram_record)
#define MDRAM_IOC_PROGRESS _IOWR(MDRAM_IOC_MAGIC, 0x4A, struct mdram_progress)
#define MDRAM_IOC_REPLAY _IOWR(MDRAM_IOC_MAGIC, 0x4B, struct mdram_replay)
#define MDRAM_IOC_REPLAY_PARTS _IOWR(MDRAM_IOC_MAGIC, 0x4C, struct mdram_replay_parts)

/* On a scratch descriptor: the device stays until it is destroyed, like any other. */
#define MDRAM_IOC_KEEP _IO(MDRAM_IOC_MAGIC, 0x46)

#endif /* _UAPI_MDRAM_H */
