mdramctl(8)

; SPDX-License-Identifier: GPL-2.0

# NAME

mdramctl - manage mdram RAM disks

# SYNOPSIS

*mdramctl* [_command_] [_option_...] [_argument_...]

# DESCRIPTION

Lists, creates and changes the devices of *mdram*(4). Only root can change them.

A _DEV_ is a path, a name such as *mdram0*, a number, a label or a mount point. A number or a
label comes before a directory of the same name; write *./*_NAME_ for that. The name is looked up once.
If that device is destroyed meanwhile, the command fails, even if a new device has taken its name.

A device is _held_ while another driver, such as device mapper, md or loop, is built on it.

A command that needs the I/O of a slow device waits for it, and can be killed. It holds up no other
command meanwhile. After a kill, the device counts as in use until that I/O ends.

A _SIZE_ is in bytes, or has a suffix in either letter case: K, M, G, T and KiB, MiB, GiB, TiB are
binary, and KB, MB, GB, TB decimal. *1.5G* is allowed. The size of a device can also be a share of
the machine's RAM, such as *25%*, and is rounded up to a whole sector.

*-h*, *--help*
	Show the help, of one command if that is given.

*-V*, *--version*
	Show the version.

# COMMANDS

## list [DEV...]

Shows those devices, or all. This is the default command, but a _DEV_ needs the word *list*. If
one of them has lost data, the column LOST is added last, unless *--output* names all the columns.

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
	Up to 16T. The default is the length of the image, or else half of RAM.

*-t*, *--type* *ram*|*swap*|*null*
	The default is *ram*. Only that type takes *--reserve*, *--compress*, *--limit*, *--node* and
	*--cache*, and only it can be cloned, crashed and rolled back.
	*null* takes no image and no filesystem.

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
	finds the data adds 1/4096, or up to an eighth if the data is widely scattered. See *MEMORY*.

*--node* _N_
	Take memory from this NUMA node. Only data that would otherwise be lost goes to another.

*--cache* *none*|*writeback*
	With *writeback*, the disk has a volatile write cache, and *crash* can lose the writes that
	were not flushed. An image or a new filesystem is durable from the start. Default: *none*.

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
	An ext filesystem keeps no blocks for root, and has *discard* among its default mount options.

*--tune* *ram*|*none*
	With *ram*, ext4 is made without *metadata_csum* and mounted with *dioread_lock*, and XFS
	is made without *rmapbt*. Your own options win. The default is *ram*, or *none* with a write
	cache. A cache or a write fault that comes later brings a remount with *dioread_nolock*, but no
	checksums.

*--mkfs-options* _ARGS_
	More arguments for mkfs. Quotes group words, and nothing is expanded.

*--nr-inodes* _N_
	Give an ext filesystem inodes for at least this many files; *k* and *m* are binary. Each
	takes 256 bytes of the disk. The default is one for each 4K, or each 2K below 512M. XFS and
	btrfs make inodes as they need them.

*--mount* _DIR_
	Mount the device there. The filesystem is ext4 unless *--fs* or *--from* says otherwise.
	Unmounting destroys the device, and so does the end of the mount's namespace. A new filesystem
	is empty, and takes the mode, owner and group of _DIR_. The remaining options need this one.

*--mount-options* _LIST_
	As for *mount -o*. *discard* is added, so that deleting files frees their memory, unless the
	list has *nodiscard* or the device is reserved.

*--keep*
	Keep the device when it is unmounted.

*--mode* _OCTAL_
	Set the permissions of the mounted directory.

*--uid* _USER_
	Set its owner.

*--gid* _GROUP_
	Set its group.

## destroy DEV...

Removes each device that is not in use, and frees its memory. It unmounts nothing.

## resize DEV [+]SIZE

Changes the size, or with *+* adds to it. New space reads as zeros. A read-only device is refused.

A mounted ext2, ext3, ext4, XFS or btrfs grows to fill the device, even if the size stays the same.
Where it cannot, as in a partition or on a read-only mount, the device grows with a warning. A
filesystem that is not mounted is left alone. *--mode*, *--uid* and *--gid* change the mounted
directory.

*--device-only*
	Leave a mounted filesystem at its size.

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
	*yes* is refused while the device is mounted read-write or held. It does not wait for a program
	that is writing, which learns of the refusal only from *fsync*(2).

*limit*=_SIZE_
	As *--limit*. Below the present use, it stops growth and frees nothing; a reserved device
	refuses that. A mounted filesystem with no steward may then shut down, as its metadata
	cannot grow.

*lost*=_SIZE_
	The count in the column LOST. Set it to 0 once you have repaired the disk's contents.

*label*=_LABEL_
	As *--label*. An empty one removes the label.

*keep*=*yes*|*no*
	With *yes*, a device that was made with its mount stays when it is unmounted, so that it can
	be checked or saved. With *no*, the device goes with its last user. That is refused if it has
	none.

*cache*=*none*|*writeback*
	As *--cache*. Switching it off makes all writes durable. Switch it on before device mapper
	takes the disk, because a mapped device passes on flushes only if the disk had a cache at
	that time.

*flush-latency*=_TIME_
	Each flush waits this long before it takes effect. At most 10s; *0* or *off* ends it. Other
	I/O is not slowed, and nor are FUA writes.

*stall*=*yes*|*no*
	With *yes*, all new I/O waits. It goes on with *no*.

## clone DEV

Makes a writable copy, and prints its path. The two share memory until either writes, and either
can be destroyed first. The clone inherits the sector size, limit, node, reserve and compress. It
takes *--label* and *--readonly*. A reserved device shares nothing: its data is copied.

It also takes *--mount*, *--mount-options*, *--tune*, *--keep*, *--mode*, *--uid* and *--gid*, as
*create* does. A btrfs that is mounted in this way gets a new UUID. One from an image does only if its UUID
is mounted already.

## rollback DEV SOURCE

Gives _DEV_ the contents, size and partitions of _SOURCE_, sharing memory as a clone does. _DEV_
must be unused and writable, and have the same sector size. It keeps its label and settings, and the
data must fit its limit.

## save DEV FILE

Writes a sparse raw image. _FILE_ is replaced only when the image is complete and flushed. It keeps
its owner and mode; a new file has mode 0600. It must be a regular file, and not on _DEV_ itself. On a
filesystem without *O_TMPFILE*, such as NFS, *kill -9* leaves a partial _.mdramctl-\*_ file beside it.

The image is taken from a temporary clone, so writers go on meanwhile, and what they change needs
new memory. A device that cannot be cloned, for its type or for want of memory, stays frozen during
the copy, and the save fails if anything writes to it. It cannot be saved to an overlay or a loop
device that is made of its own files.

## run -- COMMAND...

Runs _COMMAND_ in a new ext4 disk, with mounts and process IDs of its own. When _COMMAND_ ends or
*mdramctl* is killed, the disk and all the job's processes go. Signals are passed on. A program such as
*./build.sh* is taken from the current directory, *$MDRAM_START_DIR*, if it is there. *$MDRAM_DEVICE* is
the disk. *--size*, *--limit*, *--fs*, *--mkfs-options*, *--mount-options* and *--tune* are as for
*create*. A frozen or stalled disk remains if its job is killed with an enclosing job or test.

*--from* _DEV_|_IMAGE_
	Use a clone, or a copy of a raw image. *--size* makes it larger.

*--at* _DIR_
	Mount the disk here, and keep the working directory.

*--user* _USER_
	Run as this user, who becomes the owner of every file on the disk. It is mounted with
	*nosuid* and *nodev*. As with *setpriv*(1), the job still shares your terminal.

## crash DEV

Makes a device that holds what a power cut at this instant could leave of _DEV_, and prints its
path. It flushes and freezes nothing. The new device is a clone in every other way, and has no cache
and no faults. It takes *--label*.

*--lose* *all*|*none*|*random*|*torn*
	What becomes of the unflushed writes in the cache. *random* loses or keeps each. *torn* also
	tears some between sectors. Default: *all*.

*--seed* _N_
	The same seed and the same writes give the same device. Without this, a seed is drawn and
	shown on standard error.

## fault DEV [KIND|clear]

Adds a fault, of which a device can have 32. *clear* removes them all. With neither, it shows them,
with how many more I/Os each will strike and how many it has struck. *--json* gives that as
*{"faults": [{kind, offset, length, count, hits}]}*, where a count of 0 stands for all. A fault keeps
the range that it was given in this list, until all of that is repaired.

*read*
	Reads that touch the range fail with *EIO*. A write or a discard repairs the sectors that it
	covers.

*corrupt*
	Reads succeed, with each byte of the range inverted. It is repaired in the same way.

*write*
	Writes and discards that touch the range fail with *EIO*, and change nothing.

*flush*
	Flushes fail with *EIO*, and make nothing durable. It takes no range.

*--offset* _SIZE_
	Where the range starts: a multiple of the sector size. Default: 0.

*--length* _SIZE_
	Likewise its length. Default: the rest of the device.

*--count* _N_
	Strike the next _N_ I/Os, and then go. Read-ahead that fails is not counted, since the
	kernel hides that failure.

The kernel sends no flushes to a disk with no cache. So with a flush fault or a *flush-latency*, the
disk declares a cache, though its writes stay durable. After a flush fault has gone by its count,
the disk goes on declaring one until *clear*.

## crashtest -- COMMAND...

Records _COMMAND_ on a new disk, runs a check in many states that a power cut could have left, and names
the calls behind each failure. Progress goes to standard error.

_COMMAND_ must exit with 0, and may print 64 MiB. It runs up to seven times, each time on a new disk and
after *--prepare*. Each run reads the same bytes from the standard input, unless that is a terminal; a
pipe is read ahead. _COMMAND_ runs in the disk, as does each _LINE_. A program that comes first in
either, and is named by a relative path with a slash, is taken from the current directory if it is there.

The calls are followed with *seccomp*(2)'s user notification, which a program can then not use itself.
It can use *ptrace*(2). A line of source needs debug information in the program's own file.

A test in which nothing fails is too weak to pass, and exits with 4, if:

- _COMMAND_ wrote nothing to the disk.
- It printed several lines at once after a sync, as from a buffer, unless the check reads the disk and
  not *$MDRAM_OUTPUT*.
- It printed only to its standard error, and the check reads *$MDRAM_OUTPUT*.
- It wrote a file outside the disk, and synced that or the check read it.
- *--time-limit* left a schedule, or *--portable*, with no state checked.
- *--portable* could not follow every call, or the check fails its states even with nothing lost.

*--check* _LINE_
	A line for *sh* that fails if the state is bad. Needed. The last 4 KiB of its output are
	kept. *$MDRAM_OUTPUT* names a file with the whole lines that _COMMAND_ had written to its
	standard output before the cut. Once _COMMAND_ has ended, a last line without a newline is
	there too. *$MDRAM_DEVICE* is the disk, and *$MDRAM_START_DIR* the
	current directory. After a failure the check runs on more states, to find the cause.

*--prepare* _LINE_
	A line for *sh* to run in the disk first. What it writes is durable.

*--user* _USER_
	Run _COMMAND_ and both lines as this user, who then owns the disk's top directory. *HOME*,
	*USER* and *LOGNAME* are that user's.

*--from* _DEV_|_IMAGE_
	Start from a copy of this device or raw image, which holds a filesystem. The device may be
	mounted, and its name comes before a file's. Otherwise the disk is new, and takes *--size*
	(default: 1G), *--sector-size*, *--fs* and *--mkfs-options* as for *create*.
	*--mount-options* applies to every mount. The filesystem has mkfs's own settings and no
	*discard*, as on a real disk.

*--schedule* _LIST_
	The ways to time write-back, each of which is one run: *kernel*, *names*, *order*, *later*,
	*reverse*, *mixed* and *part*. *kernel* leaves it to the kernel. The default is *kernel*, and then
	each other that could make a difference to the calls of that run.

*--portable*
	Also check states that POSIX allows and this filesystem may not produce. They lose a change of
	names whose directory is not synced yet, or the unsynced data of a file that has been renamed or
	linked. The changes in one directory keep their order, unless it is never synced.

*--states* _N_
	How many states to check, over all runs. There are fewer if no more differ. The default is two
	for each cut, but between 100 and 1000.

*--seed* _N_
	Repeat the random choices of the test that showed this seed.

*--jobs* _N_
	How many checks may run at once. Default: 1. With more, each has a network of its own, with only
	the loopback device, but they share all files outside the disk. On btrfs they still take turns.

*--check-timeout* _TIME_
	A check that takes longer is killed, and its state has failed. 0 is no limit. Default: 5m.

*--time-limit* _TIME_
	End the test by then, and report on the states so far. After a failure, half of the time
	that is left goes to finding causes.

*--fail-fast*
	Stop at the first state that fails, and find its cause.

*--max-recording* _SIZE_
	The most bytes of writes to record in one run, which take up to as much memory. Each write or
	flush counts as at least a page. Past this or *max_memory*, the test ends with an error. A run
	steers write-back twice for each MiB at most. Default: 1G. Calls are named only within a run's
	first 256 MiB of data.

*--save* _FILE_
	Write the first state that fails to this file, as for *save*, and its *$MDRAM_OUTPUT* to
	_FILE_*.output*. It is as the cut left it, with no journal replayed.

*--bundle* _DIR_
	Keep each state that fails in this directory, which must be new or empty. The bundle also has
	the report, the check, and the files below the current directory that the check's line names.
	Its _bundle.json_ gives its _format_, which is 1. Later versions will read it.

*--replay* _DIR_
	In place of a test, run the check on one state of a bundle. *--check* gives another check. The
	bundle's own runs as the test's did, so replay only bundles that you trust.

*--state* _N_
	The state to replay. The default is the first cause's example.

*--shell*
	With *--replay*, open *$SHELL* in the state. *$MDRAM_CHECK* has the check's line.

*--junit* _FILE_
	Also write JUnit's XML. Each cause is a failed test case, and a weak test is an error.

*-J*, *--json*
	Print one document, with the keys below. It is printed after an error, *SIGINT*, *SIGTERM* or
	*SIGHUP* too, and the files of the other options are written. A second signal ends the test at once.

[[ *Key*
:< *Meaning*
|  result, error
:  passed, failed, weak or error; and the error's message, or null
|  states, seed, seconds
:  how many were checked; the seed; the time of the checks alone
|  failures[]
:  {state, seed, output, cause, cut, cause_index, portable}. States count from 1, by run and then by time. _output_ is the check's, or why the state does not mount. _cause_ and _cut_ are for people
|  causes[]
:  {states, state, portable, calls[], output, advice}: how many failed from it, one of them, whether only *--portable* showed it, and the check's output in the smallest
|  calls[]
:  {call, path, target, fate, reason, source, offset, length, count}. _target_ is the new name of a rename or link. _count_ is of the calls that are alike
|  call
:  create, mkdir, symlink, link, rename, unlink, rmdir, write, mmap, truncate, fallocate, chmod, print, or disk for a write that no call explains
|  fate
:  lost, torn, kept or "not reached"
|  coverage
:  {schedules[], calls, chances, steered, cuts, covered_cuts, lines, covered_lines, planned_states, torn_states, portable_states}. _chances_ are those to steer. _lines_ are the first run's cuts that come next after a printed line
|  weaknesses[], notes[]
:  why the test is too weak; and what a pass leaves open

# MEMORY

If a limit or *max_memory* is below the size of the disks that it covers, file data may take only
seven eighths of it, or all but 256 MiB of a large one. The rest is kept for metadata.

Each ext2, ext3, ext4, XFS or btrfs on a whole device that is not reserved has a process,
*mdram-steward*. It makes *write*(2) fail with *ENOSPC* before memory runs out, by setting ext4's
_reserved_clusters_ or XFS's pool of reserved blocks. Near a bound it may also sync the filesystem,
trim it, and remount it with *sync*. If it is at work during an unmount, the filesystem ends a
moment after *umount* returns.

What such a filesystem has accepted is kept even beyond the limit and *max_memory*. If no memory is
left for it at all, the kernel ends a program. Writing a large file back can need its size in
free memory for a moment. So the steward may sync any disk whose dirty pages are a fifth of the
available memory. Without a steward, accepted data is kept only within the bounds. If the steward is
killed, that data is kept while the machine can spare the memory.

Some writes need memory but no free space: overwrites on a clone, on a *--compress* disk or of an
image's zeros, and writes to over 8 MiB of space from *fallocate*(2). When such a *write*(2) fails,
its range holds the old data or the new, and the file's size is between the old and the new. The
first few MiB that fail are stored all the same. Later ones are dropped, and can give *EIO* on
btrfs, and on ext4 with Linux 6.1.

Where dropping a failed write could harm other data, the driver stores it past the bound, and slows
the program down. That happens if another thread or mapping can write to the file, or if the steward
is stopped. It also happens on an ext4 that has unwritten space from *fallocate*(2). With
*dioread_lock* or *nodelalloc*, it happens just after another call has changed the file.

A store to a clone's mapping counts as accepted once *msync*(2) has succeeded or the file is closed.
Until then, a call that fails on the same descriptor can lose it.

Another process, *mdram-watcher*, starts a steward for a filesystem that something else mounts, and
replaces one that was killed. *create*, *clone*, *crash* and *set* start it for a device that
outlives its mounts. Both processes move to the root cgroup and to the mount namespace of process 1,
and end by themselves.

*clone*, *save* and *rollback* refuse a source that has lost data. An error from *fault* is no such
loss. On XFS before Linux 6.6, a lost write can also damage a file that shares blocks with it by a
reflink.

*-f*, *--force*
	Copy it all the same.

# CONSISTENCY

*clone*, *save* and *rollback* flush the source and freeze each filesystem on it or its partitions
for the instant of the copy. A process named *mdram-thaw* thaws each of them even if *mdramctl* is
killed. If both are killed at once, run *fsfreeze --unfreeze* on the mount point. What a program
holds in its own memory is not in the copy.

A filesystem is also thawed when *mdramctl* has made no progress for 10 seconds: it is stopped, or
waits for a slow device or for another frozen filesystem. A *save* without a clone then fails if the
device has changed. Otherwise the command warns. A thaw that waits for its own disk ends only when
that I/O does.

The commands warn that the copy is only crash-consistent where they cannot freeze: under another driver,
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
|  LOST
:  lost_bytes
:  accepted data that was not kept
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
|  CACHE
:  cache
:  write cache: none or writeback
|  FLUSHTIME
:  flush_latency_ns
:  time for a flush, or 0
|  STALL
:  stall
:  holds all I/O
|  CACHED
:  cached_bytes
:  writes that a power cut could lose
|  FAULTS
:  faults
:  faults that are active; in JSON, a list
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
|  FLUSHES
:  flushes
:  flushes of a write cache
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

0 for success, 1 for failure, 2 for wrong usage. 3 if a state of *crashtest* failed, and 4 if
none did but the test was too weak to count as a pass.

*run* ends as its command did. It gives 125 for its own failure, lost data or a disk that remains,
126 if the command cannot run, and 127 if that is not found.

# EXAMPLES

```
mdramctl create --size 2G --fs xfs --mount /mnt
zstdcat disk.img.zst | mdramctl create --size 8G --from - --label golden
mdramctl crashtest --fs xfs --check ./check.sh -- ./writer
```

# SEE ALSO

*mdram*(4), *mount.mdram*(8), *mdram.conf*(5), *mdbench*(1), *fsfreeze*(8), *losetup*(8)
