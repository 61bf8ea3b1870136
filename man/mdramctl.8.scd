mdramctl(8)

; SPDX-License-Identifier: GPL-2.0

# NAME

mdramctl - manage mdram RAM disks

# SYNOPSIS

*mdramctl* [_command_] [_option_...] [_argument_...]

# DESCRIPTION

Lists, creates and changes the devices of *mdram*(4). All commands but *list* need root.

A _DEV_ is a path, a name such as *mdram0*, a number or a label. It means the device that has that
name when the command starts. If that device is destroyed meanwhile, the command fails.

A command that needs the I/O of a slow device waits for it, and can be killed. It holds up no other
command meanwhile.

A _SIZE_ is in bytes, or has a suffix in either letter case: K, M, G, T and KiB, MiB, GiB, TiB are
binary, and KB, MB, GB, TB decimal. *1.5G* is allowed. The size of a device can also be a share of
the machine's RAM, such as *25%*.

*-h*, *--help*
	Show the help, of one command if that is given.

*-V*, *--version*
	Show the version.

# COMMANDS

## list [DEV...]

Shows those devices, or all. This is the default command, but a _DEV_ needs the word *list*.

*-J*, *--json*
	Print one document, *{"devices": [...]}*. Each device has every column but QUEUE under its
	key, and *queues*, with the counters of each queue. *--output* narrows that to its columns,
	and *--queues* then adds *queues*. Bytes that are not UTF-8 are spelt _\\xNN_.

*-c*, *--counters*
	Show the counters.

*-q*, *--queues*
	Show the counters, on a line for each queue.

*-o*, *--output* _LIST_
	Show these columns, by name or JSON key in either letter case, separated by commas. With a
	leading *+*, add them.

*-b*, *--bytes*
	Print sizes in bytes and times in nanoseconds.

*-n*, *--noheadings*
	Leave out the heading line.

## create

Makes a device and prints its path. It loads the module if need be. If any step fails, or the
command is killed, no device is left. It warns if the size exceeds the memory that the device may
use.

*-s*, *--size* _SIZE_
	A multiple of the sector size, up to 16T. Needed unless an image gives it, whose length is
	then rounded up to a sector.

*-t*, *--type* *ram*|*swap*|*null*
	The default is *ram*. Only that type takes *--reserve*, *--compress*, *--limit* and *--node*,
	and only it can be cloned and rolled back. *null* takes no image and no filesystem.

*-L*, *--label* _LABEL_
	A unique name of up to 63 bytes, with no slash or control character. It cannot be a number
	or look like *mdram0*.

*--sector-size* _BYTES_
	512, 1024, 2048 or 4096. The default is the module's.

*--reserve*
	Allocate all the memory now, so that no write can fail for want of it. A discard zeroes its
	range and frees nothing. Growing or cloning the device reserves again, or fails.

*--compress*
	Store a chunk that is written as one repeated byte in no memory. Not with *--reserve*.

*--limit* _SIZE_
	Use at most this much memory for data, counting what is shared with clones. The table that
	finds the data adds 1/4096, or up to an eighth if the data is widely scattered. While a
	filesystem is mounted, the last eighth of a limit below the size, up to 256 MiB, is kept for
	its metadata.

*--node* _N_
	Take memory from this NUMA node and no other.

*-r*, *--readonly*
	Refuse writes and discards, once the image is loaded or the filesystem is made.

*--from* _IMAGE_
	Load a raw image, from a file, a device or a pipe; *-* is standard input. A pipe needs
	*--size*. Zeros take no memory.

*--fs* _TYPE_
	Make this filesystem. With *--from*, nothing is made, and this is the type for *--mount*.
	The journal of a new or mounted ext3, ext4 or XFS gets its memory at once, so that it can be
	written when memory has run out. If the size exceeds the memory that the device may use, and
	there are no *--mkfs-options*, an ext journal is sized to that memory.

*--mkfs-options* _ARGS_
	More arguments for mkfs. Quotes group words, and nothing is expanded.

*--mount* _DIR_
	Mount the device there. The filesystem is ext4 unless *--fs* or *--from* says otherwise.
	Unmounting destroys the device. The remaining options need this one.

*--mount-options* _LIST_
	As for *mount -o*. With *discard*, deleting files frees their memory.

*--keep*
	Keep the device when it is unmounted.

*--mode* _OCTAL_
	Set the permissions of the mounted directory.

*--uid* _USER_
	Set its owner.

*--gid* _GROUP_
	Set its group.

## destroy DEV...

Removes each device that is not in use, and frees its memory.

## resize DEV [+]SIZE

Changes the size, or with *+* adds to it. A device can grow while it is mounted; grow the
filesystem afterwards. New space reads as zeros. A read-only device is refused.

*-f*, *--force*
	Allow shrinking, which loses what is cut off. It is refused while the device is mounted or
	held, or a partition is open.

## set DEV KEY=VALUE...

Changes all of these settings, or none. *0* or *off* ends a bandwidth, a latency or a limit. Setting
a bandwidth or a latency ends at once the I/O that is waiting for the old one.

*bandwidth*=_SIZE_
	The most bytes a second, for reads and writes together. At least 4K. After a pause, a burst
	may use up to 5 ms of the idle time.

*latency*=_TIME_
	The least time for an I/O, with a unit: *ns*, *us*, *ms* or *s*. At most 10s. One I/O may end
	up to 250 us early, to make up for others that woke late.

*locking*=*queue*|*global*
	With *global*, all queues share one lock, and hold it while they copy. This makes a known
	bottleneck. Not for the *swap* type.

*readonly*=*yes*|*no*
	*yes* is refused while the device is mounted read-write or held.

*limit*=_SIZE_
	As *--limit*. Below the present use, it stops growth and frees nothing; a reserved device
	refuses that. A mounted filesystem may then shut down, as its metadata cannot grow.

*label*=_LABEL_
	As *--label*. An empty one removes the label.

*keep*=*yes*|*no*
	With *yes*, a device that was made with its mount stays when it is unmounted, so that it can
	be checked or saved. With *no*, the device goes with its last user. That is refused if it has
	none.

## clone DEV

Makes a writable copy, and prints its path. The two share memory until either writes, and either
can be destroyed first. The clone inherits the sector size, limit, node, reserve and compress. It
takes *--label* and *--readonly*. A reserved device shares nothing: its data is copied.

## rollback DEV SOURCE

Gives _DEV_ the contents, size and partitions of _SOURCE_, sharing memory as a clone does. _DEV_
must be unused and writable, and have the same sector size. It keeps its label and settings, and the
data must fit its limit.

## save DEV FILE

Writes a sparse raw image. _FILE_ is replaced only when the image is complete and flushed. It keeps
its owner and mode; a new file has mode 0600. It must be a regular file, and not on _DEV_ itself.

The image is taken from a temporary clone, so writers go on meanwhile, and what they change needs
new memory. A device that cannot be cloned, for its type or for want of memory, stays frozen during
the copy, and the save fails if anything writes to it. It cannot be saved to an overlay or a loop
device that is made of its own files.

# CONSISTENCY

*clone*, *save* and *rollback* flush the source and freeze each filesystem on it or its partitions
for the instant of the copy. A process named *mdram-thaw* thaws each of them even if *mdramctl* is
killed. If both are killed at once, run *fsfreeze --unfreeze* on the mount point.

A filesystem is also thawed when *mdramctl* has made no progress for 10 seconds: it is stopped, or
waits for a slow device or for another frozen filesystem. A *save* without a clone then fails if the
device has changed. Otherwise the command warns.

They warn that the copy is only crash-consistent where they cannot freeze: under another driver,
such as device mapper or loop; under a loop device on one of the device's files; in another mount
namespace; beneath another mount; or on a filesystem that does not support it.

# COLUMNS

[[ *Column*
:[ *JSON key*
:< *Meaning*
|  PATH
:  path
:  device node
|  NUMBER
:  number
:  the N of mdramN
|  TYPE
:  type
:  ram, swap or null
|  LABEL
:  label
:  name of the device
|  SIZE
:  size_bytes
:  capacity
|  USED
:  used_bytes
:  memory in use, shared memory too
|  SHARED
:  shared_bytes
:  memory shared with clones
|  OWN
:  own_bytes
:  memory that no other device shares
|  LIMIT
:  limit_bytes
:  cap on memory, or 0
|  SECTOR
:  sector_size
:  bytes in a sector
|  RO
:  readonly
:  refuses writes
|  RESERVE
:  reserve
:  all memory is allocated
|  COMPRESS
:  compress
:  runs of one byte take no memory
|  SCRATCH
:  scratch
:  goes with its last user
|  NODE
:  node
:  NUMA node
|  BANDWIDTH
:  bandwidth_bytes_per_s
:  cap on bytes a second, or 0
|  LATENCY
:  latency_ns
:  time for an I/O, or 0
|  LOCKING
:  locking
:  queue or global
|  MODE
:  queue_mode
:  bio or mq
|  OPTIONS
:  options
:  what differs from a plain device
|  MOUNTPOINT
:  mountpoint
:  first mount of it or a partition
|  QUEUE
:  queue
:  number of the queue, with --queues
|  READS
:  reads
:  read requests
|  READ
:  read_bytes
:  bytes read
|  WRITES
:  writes
:  write requests
|  WRITTEN
:  write_bytes
:  bytes written
|  DISCARDS
:  discards
:  discard requests
|  DISCARDED
:  discard_bytes
:  bytes discarded
|  FAILED
:  failed_allocations
:  failed allocations
|  WAITS
:  lock_contentions
:  times that a lock was found taken
|  WAITED
:  lock_wait_ns
:  time spent waiting for locks

# EXIT STATUS

0 for success, 1 for failure, 2 for wrong usage.

# EXAMPLES

```
mdramctl create --size 2G --fs xfs --mount /mnt
zstdcat disk.img.zst | mdramctl create --size 8G --from - --label golden
mdramctl clone golden --label work
mdramctl set work bandwidth=55M latency=100us
mdramctl rollback work golden
```

# SEE ALSO

*mdram*(4), *mount.mdram*(8), *mdbench*(1), *fsfreeze*(8), *losetup*(8)
