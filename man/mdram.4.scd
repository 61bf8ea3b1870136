mdram(4)

; SPDX-License-Identifier: GPL-2.0

# NAME

mdram - RAM disks with a lock per queue and copy-on-write clones

# SYNOPSIS

*modprobe mdram* [_parameter_=_value_...]

# DESCRIPTION

The driver provides block devices, _/dev/mdramN_, with partitions _/dev/mdramNpM_. They take reads,
writes, flushes, discards and write-zeroes, polled I/O and *RWF_NOWAIT*. Each sector is read and
written atomically, but a longer I/O is not, and one that fails may be partly done. *mdramctl*(8)
creates and changes the devices. Their contents last until the device is destroyed, the module is
unloaded or the machine stops.

Where the kernel has them, a *ram* device takes *RWF_ATOMIC* writes of up to 64 KiB, and a device that
is not reserved takes *FALLOC_FL_WRITE_ZEROES*, which frees memory as a discard does. A partition
takes atomic writes only if it starts at a multiple of 64 KiB.

A device has one of three types:

*ram*
	Kernel memory. Each page is allocated when it is first written, and the rest reads as zeros.
	A discard frees each page that it leaves all zero. *BLKZEROOUT* keeps the pages. The memory
	cannot be reclaimed, and is charged to no cgroup. It is wiped when freed only with
	*init_on_free=1*.

*swap*
	Memory that the kernel may swap out. It does not count against *max_memory*. If the
	machine's swap space stalls, a shrink can wait for it, and cannot be killed.

*null*
	Drops what is written, and reads as zeros.

Only a reserved *ram* device can be swap space. On any other, *swapon*(2) fails with *EOPNOTSUPP*. A
swap file or a mapped device on such a device is not refused, but swapping to it frees no memory and
can stall the machine for minutes.

A simulated power cut can tear a write between sectors, but metadata only between blocks of 4 KiB.
Metadata is all that a mounted filesystem writes, except for the data of its regular files.

# PARAMETERS

Put parameters in _/etc/modprobe.d/mdram.conf_, as in *options mdram nr_devices=0 max_memory=8G*. A size
is a whole number, with the suffixes of *mdramctl*(8). A wrong parameter fails the load, and the
kernel log has the reason. *max_memory*, *max_pool*, *cache_size*, *copy* and *handover* can be
changed later, in _/sys/module/mdram/parameters_.

*nr_devices*
	Devices to create at load, 0 to 256. Default: 1. There can be 1024 in all.

*size*
	The size of each of those, up to 16T, rounded up to a sector. Default: half of RAM.

*sector_size*
	512, 1024, 2048 or 4096; also the default for later devices. Default: 512.

*queues*
	Queues for each device. Default, and the most: one for each CPU.

*poll_queues*
	0 turns polled I/O off. With *queue_mode=mq*, the number of extra queues for it, at most one
	for each CPU. Default: 1.

*queue_mode*
	*bio* carries out an I/O in the call that submits it. *mq* goes through blk-mq, which is
	slower and offers I/O schedulers. Only *mq* splits requests: *bio* ignores a lowered
	_queue/max_sectors_kb_. Default: *bio*.

	While a device is being created with *mq*, taking a CPU offline or online can fail with
	*EBUSY*; try again. This avoids a crash in the blk-mq of Linux 6.12.

*max_memory*
	The most memory for all *ram* devices together, with their tables, write caches and
	recordings. It leaves out each device's fixed structures. Default: three quarters of RAM,
	not counting the movable zone and CMA, which the driver cannot use. The driver also leaves
	the machine 1/32 of its RAM, or 128 MiB if that is less.

*memory_used*
	Read-only: the bytes that count against *max_memory*. Memory that clones share counts once.
	What a small discard frees still counts for about a tenth of a second.

*max_pool*
	The most freed memory to keep in a pool for later writes, which are faster with it. Default:
	an eighth of RAM, counted as for *max_memory*. The pool gives memory back when the kernel is
	short of it, after one to two seconds without use, and when a device is destroyed. It takes
	only what *max_memory* leaves, and counts as *KReclaimable* and *MemAvailable*.

*pool_bytes*
	Read-only: the bytes in the pool now. They are not part of *memory_used*.

*cache_size*
	How many bytes of writes a device's write cache holds, each rounded to whole pages. Default:
	64M. The cache keeps the data that those writes replaced. That counts against *max_memory*,
	and not against a device's limit. When any device finds no memory, all caches make their
	writes durable to free it.

*copy*
	How to copy I/O of 4 KiB or more. Default: *auto*, which takes what
	was fastest in a measurement at load. The others force one routine: *memcpy* is the kernel's
	own. On x86-64, *movsb* is the CPU's string instruction, and *burst* runs that instruction after
	asking the cache for the whole page. *prefetch* is a loop of ordinary moves that asks 2 KiB
	ahead. *stream* is a loop that writes past the caches; reads then keep the automatic choice.

*copy_choice*
	Read-only: the routines in force, as in _read=movsb,prefetch write=stream,stream_
	_cached\_write=memcpy,burst fresh\_write=movsb,movsb_. The first of each pair is for I/O below
	64 KiB. _cached\_write_ is used when recent writes were read back at once, and _fresh\_write_ for
	memory that the kernel has just zeroed.

*handover*
	*Y*, the default, lets idle CPUs carry out a part of write-back, and of large direct writes
	where that proves faster. *N* keeps each write on the CPU that submits it.

	Only CPUs that the submitting thread may use take part, but for write-back that is often the
	kernel's flusher. No cgroup is charged for their time. It applies to *ram* devices with
	*queue_mode=bio*, no global lock, and nothing that slows them or makes them fail.

# FILES

_/dev/mdram-control_
	Takes the ioctls that _driver/uapi/mdram.h_ in the source describes. They need
	*CAP_SYS_ADMIN*.

_/dev/disk/by-id/mdram-LABEL_, _mdram-LABEL-partN_
	udev's links to a labelled device, with an underscore for each character that udev does not
	allow. The usual links, such as _by-uuid_, appear once *mdramctl* has filled the device. If
	a copy has the UUID of a real disk, that disk keeps the link.

_/sys/fs/mdram/_
	An empty directory. *mdramctl crashtest* mounts its disks there, in a namespace of its own.

_/sys/module/mdram/labels/mdram-LABEL_
	Holds the number of the device that has this label.

_/sys/block/mdramN/steward/_
	For *mdramctl*'s own use. It can change with any release.

_/sys/block/mdramN/mdram/_
	Holds the following files. A partition has no such directory.

## Settings

Writing needs *CAP_SYS_ADMIN*. *mdramctl*(8) describes each under *set*.

*bandwidth*, *latency*, *limit*
	Bytes a second, nanoseconds and bytes. The first and the last take a size's suffix. 0 is off.

*flush-latency*, *stall*
	Nanoseconds; 0 or 1. When a stall ends, the flushes that waited go first, so they need not
	cover the writes that waited with them.

*locking*, *cache*, *label*
	Text. A new label sends a _change_ uevent.

*readonly*
	0 or 1. Writing 1 is refused while the device is held or mounted at all, even read-only.

*keep*
	0 or 1: the opposite of *scratch*.

*lost*
	The bytes of buffered writes, of metadata and of a filesystem's zeroing that found no
	memory. A copy inherits the count.

## Properties

*type*, *queue_mode*, *size_bytes*, *sector_size*, *chunk_size*
	As above. Sizes are in bytes. A chunk is the range of a device that has one lock.

*queues*
	The number of queues, the poll queues of *queue_mode=mq* included.

*reserve*, *compress*, *scratch*
	0 or 1. A scratch device is destroyed when its creator and its last user have let go of it.

*node*
	The NUMA node that its memory comes from, or -1 for any.

*faults*
	A line for each fault: its kind, offset and length, how many more I/Os it strikes or 0 for all,
	and how many it has struck.

## Counters

*used_bytes*, *shared_bytes*
	The memory that holds its data, and how much of that another device refers to as well.

*room_bytes*, *dirty_bytes*
	How much more file data the device can accept, and what it has yet to get from the page cache.
	The room is negative beyond a bound, and about 2^62 if the device needs no more memory.

*table_bytes*
	The memory of the table that finds its chunks: 4 KiB for each 16 MiB and each 8 GiB of the
	device that has been written to. A chunk that is kept as single pages takes 192 bytes more,
	which count only in *memory_used*.

*cached_bytes*, *flushes*
	How much of the write cache a power cut could lose, and the flushes that have succeeded while
	the device had a cache, a fault or a throttle.

*failed_allocations*
	I/Os that failed for want of memory.

*handed_over*, *handover_ns*
	Writes that an idle CPU has carried out, and the time that they took. The time also covers
	writes that a worker finished on the submitter's own CPU, while the submitter slept.

*reads*, *read_bytes*, *writes*, *write_bytes*, *discards*, *discard_bytes*
	I/Os that succeeded, and their bytes. Write-zeroes counts as a discard.

*lock_contentions*, *lock_wait_ns*
	How often a queue's lock or the global lock was found taken, and the time spent waiting.

*queue0*, *queue1*, ...
	The last eight counters for one queue, on one line and in that order.

# ERRORS

*ENOSPC*
	A write needs memory, and the device is at its limit, all devices are at *max_memory*, or
	the machine is nearly out of memory. The kernel log gives the cause, at most twice a minute.
	After a direct write, earlier data is intact. A buffered write is counted in *lost*, and
	*fsync*(2) then gives *ENOSPC* or *EIO*. A file's range then reads as zeros, or as that
	file's earlier data.

*EIO*
	A fault has struck; see *mdramctl*(8).

*EAGAIN*
	A write with *RWF_NOWAIT* needs memory and finds none at once. A worker finishes the write
	instead if it is polled, handed over or delayed by _io.max_. So it does on a device that is
	throttled, has a cache or a fault, or is of the *swap* type, and with *queue_mode=mq* or
	*poll_queues=0*.

# SEE ALSO

*mdramctl*(8), *mount.mdram*(8), *mdram.conf*(5), *mdbench*(1), *loop*(4), *tmpfs*(5)
