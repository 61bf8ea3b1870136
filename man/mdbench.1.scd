mdbench(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

mdbench - measure how storage scales, and name the limit

# SYNOPSIS

*mdbench* [_workload_] [_option_...]

*mdbench exec* [_option_...] *--* _command_...

*mdbench compare* [_option_...] _baseline.json_ _other.json_...

*mdbench report* [_option_...] _result.json_

# DESCRIPTION

*mdbench* runs the same work in 1 to N workers at once, and says where they lose their time.
*report* shows a saved result again, and *compare* gives the ratios between results. Both take only
the output options, and read standard input for *-*. *compare* also takes directories of results.

With no target, mdbench makes a scratch device: an *mdram*(4) device if the module is loaded, or else a
loop device over memory. Without root, or if neither can be made, it uses a temporary directory, and
has no raw figures.

A _SIZE_ is in bytes, or has a suffix in either letter case: K, M, G, T and KiB, MiB, GiB, TiB are
binary, and KB, MB, GB, TB decimal. So *4kb* is 4,000 bytes, where *fio*(1) takes it for 4,096. A
count may end in k, M or G, for thousands, millions or billions. A _TIME_ is in seconds, or has a
unit, as in *500ms* or *1h*.

The names of options, workloads and their choices may be in any letter case. A list may have blanks
after its commas.

# WORKLOADS

*extract*
	The default. Each worker extracts a tree into its own directory. Without *--tarball*, that
	is a seeded tree of 5,664 entries and 127 MiB. *--count* and *--size* change it, and either
	alone scales the other. The report includes the *dd* workload.

*raw*
	Direct I/O, each worker in its own region of a device or file, or in its own file under
	*--dir*. The regions share 512 MiB. A sample lasts *--duration*, and overwrites or reads
	regions that were filled beforehand. With *--size* or *--count* and no *--duration*, it is
	one pass or that many I/Os, and writes go to an emptied target. Reads leave a file's time of
	access alone, where the user may ask for that.

*dd*
	Runs *dd*(1) with *bs=1024k count=100* to the device and to a file on it: buffered, flushed
	and direct. *--block-size* and *--size* change that. Without *--size*, it writes at most
	16,384 blocks.

*stat*
	Each worker calls *stat*(2) 100,000 times on its own file. By default it runs at all three
	levels of *--sharing*.

*read*
	Each worker reads a cached file of 512 KiB 10,000 times, in calls of at most 1 MiB.

*files*
	Each worker creates 10,000 files of 1 KiB, writes them again in place, syncs, lists that many
	names (find), lists them with *stat*(2) (du), and removes its files. Each phase is timed.

*msync*
	Each worker dirties every page of a shared mapping of 128 MiB, or of *--count* pages, and
	calls *msync*(2). Both phases are timed. The default size is at most an eighth of the
	available memory.

*exec*
	Each worker runs the command in its own directory, without a shell and with no input. Its
	output is shown only if it fails, which fails the run. When it ends, the rest of its process
	group is killed.

# OPTIONS

## Runs

*--concurrency* _N_|_LIST_
	Runs 1, _N_, the number of CPUs if that lies between, and a few more levels. A list such as
	*1,3,10* is taken as given. The default is the number of CPUs.

*--no-sweep*
	Runs _N_ alone.

*--repeat* _N_
	The samples of each level or row of dd: 5, or 3 for *extract*, *raw* and with *--quick*. With 1, there is no
	traced pass.

*--quick*
	Makes the default amounts 8 to 32 times smaller.

*--vary* _KEY_=_A_,_B_,...
	Repeats the workload with each value, interleaved. Several give every combination. Settings
	are restored afterwards, and two runs cannot vary one setting at once. The keys are:

	- *fs*, *engine*, *device*, *dir*, *sharing*, *pattern*, *block-size* and *depth*, as their
	  options.
	- *mount* and *mkfs*, which add options. A *+* stands for a comma, as in
	  *mount=noatime+sync,async*. *mkfs=none* adds nothing.
	- *tune*=none,ram: the settings of *mdramctl create --tune*.
	- *disks*=one,each: up to 256 workers get a scratch disk each, and flush it themselves.
	- *cgroups*=one,each: each worker's programs get a cgroup, and so a flusher. For *exec* and
	  *--engine=tar*.
	- *at-once*=_N_: the workers take turns, _N_ at a time.
	- *writeback*=kernel,worker: *extract* starts each file's write-back, with *sync_file_range*(2).
	- *sysctl.*_NAME_.
	- *mdram.*_NAME_, for *bandwidth*, *latency*, *locking*, *limit*, *cache* and *flush-latency*.

*--remedies*
	Tries other set-ups at the top level, and reports those that are faster, with the commands
	that apply them. The run takes about three times as long, or more if it is very short. As root,
	some samples change the machine's dirty limits. Not for *dd*, or with *--keep*.

*--verify*
	Checks every byte that *extract*, *read*, *files* or *msync* wrote, off the clock and
	after emptying the caches.

*--test-verdict*
	Reruns the top level with half of mdram's bandwidth, with added latency, and with half the
	CPUs, to see which of them the throughput follows. The first two need mdram. Not for *dd*.

*--dry-run*
	Checks the input, the memory and the target, shows the plan, and writes nothing. So it cannot
	find out what a filesystem lacks.

## Target

*--device* _DEV_
	A block device. It is *erased*, unless the workload is *raw* with read patterns alone. That
	reads what the device holds, fills nothing, and allows the device to be in use. mdbench asks
	before it erases, and with no terminal needs *--force*. It never erases a device that is
	mounted, swap space or held by another driver, or that has such a partition.

*--dir* _DIR_
	Works in a new directory under _DIR_.

*--file* _FILE_
	For *raw*. A new file is removed afterwards. Writing to an existing one needs *--force*, and is
	refused while a loop device uses it. Nothing is created under _/dev_, except in _/dev/shm_.

*--device-size* _SIZE_
	The size of the scratch device. By default it suits the work and the filesystem. For *exec* it
	also bounds the memory, so btrfs may wait in *reserve_bytes* unless you raise it.

*--fs* _TYPE_,...
	The filesystem to make on a device. The default is ext4. This and the next two do not apply
	to *raw* or with *--dir*. *tmpfs* and *ramfs* are mounted without a device, and need root.

*--mkfs-options* _ARGS_
	More arguments for mkfs, split at blanks. Quotes are honoured.

*--mount-options* _LIST_
	As for *mount -o*.

*--cache* warm|cold
	With *cold*, empties the target's caches before each phase, by mounting it again. That flush
	counts towards the phase before. Under *--dir*, only the files' pages are dropped, and not
	their names and inodes.

*--force*
	Overwrites the device or file without asking.

*--keep*
	Leaves the last sample's files, and prints the command that removes them. For *raw*, it needs
	*--dir* or *--file*.

## Work

*--tarball* _FILE_
	The one archive that *extract* extracts, or that *exec* unpacks beforehand. It may also be a
	directory, whose symbolic links are not followed, or *-* for standard input.

*--decompress*
	Each *extract* worker also decodes the archive, on the clock.

*--copies* _N_
	How many times each *extract* worker extracts the archive in a sample.

*--engine* uring|sync|tar
	io_uring (the default), plain system calls, or GNU *tar*(1) on an uncompressed copy in
	memory. *raw* and *dd* take the first two, and the other workloads always use *sync*.
	*io_uring* and *psync* name those two too. With *sync*, the depth is 1.

*--count* _N_
	Each worker's entries, I/Os, calls, reads, files or pages. Not with *--tarball*.

*--size* _SIZE_
	Each worker's bytes. For *files*, the size of each file. *msync* takes this or *--count*.

*--block-size* _SIZE_,...
	The bytes of one I/O of *raw*, *dd* or *read*, or of the *dd* comparison in *extract*. For
	*raw*, 1 MiB in order and 4 KiB at random. A list is swept, except by *extract*. Direct I/O
	needs a multiple of the device's sector.

*--sharing* _LEVEL_,...
	For *stat*, *read* and *files*. *shared*: all workers use one directory, or for *read* one
	file. *private*: each has its own; this is the default for *read* and *files*. *stat* looks
	up a bare name with *private*, and an absolute path with *shared*. With *parent*, which only
	*stat* takes, each worker has its own directory but uses an absolute path, so the workers
	share only the directories above.

*--pattern* _NAME_,...
	*write*, *read*, *randwrite*, *randread*, or *randrw*, which mixes the last two. *raw* runs
	the first four by default. *msync* takes *write* and *randwrite*, the second by default.
	*randrw* counts as writing, even at 100% reads.

*--read-percent* _N_
	The chance that an I/O of *randrw* is a read, from 0 to 100. The default is 50.

*--depth* _N_,...
	Each *raw* worker's I/Os in flight: 4 in order, and 32 at random. A list is swept: the
	report is one table, and the values are not ranked, since they are different work.

*--duration* _SECONDS_
	The length of a *raw* sample, which may have a unit. The default is 1.

*--ramp* _TIME_
	Does the I/O of each *raw* sample for this long before the clock starts. The sample's writes
	are then overwrites, even with *--size*. With *--buffered*, its flush includes what the ramp
	left.

*--interval* _TIME_
	The step of a *raw* sample's throughput over time, from 1 ms. The default is a second, or a
	tenth of a shorter *--duration*. It doubles when a sample would pass 65,536 points, or a
	result 262,144. The text report shows the steps if you give this option, or a sample lasts
	10 s.

*--fdatasync* _N_
	After every _N_ writes, a *raw* worker waits for its I/O and calls *fdatasync*(2). So at
	most _N_ writes are in flight. These calls get percentiles of their own.

*--fsync* _N_
	The same with *fsync*(2).

*--poll*
	Makes *raw* poll for its completions. That needs io_uring, direct I/O, and a device with
	_queue/io_poll_ set, such as mdram, or NVMe after *modprobe nvme poll_queues=*_N_. The
	verdict counts polling as work.

*--buffered*
	Makes *raw* use the page cache. The flush is timed.

*--sync-range* _SIZE_
	The bytes of each *msync*(2) call, a multiple of the page size. The default is the whole
	mapping.

*--prepare* _COMMAND_
	A line for *sh*(1), run in each *exec* worker's directory before the clock starts.

## Output

A file is replaced only by a complete one, and never if it is an input. A run that measured nothing
writes no file.

*--json*
	Prints the result as one JSON document. A failure is in its *error* key. There is no document
	after wrong usage.

*--csv*
	Prints one row for each sample. Not with *--json*.

*--output* _FILE_
	Saves the result as JSON.

*--html* _FILE_
	Saves the report as one page, which has no script and loads nothing else.

*--fail-if-slower* _PERCENT_
	Makes *compare* a gate, which fails if any variant and level is shown to be that much slower.

*-h*, *--help*
	Shows the help.

*-V*, *--version*
	Shows the version.

## fio's names

Each of these counts only when it is written in full. With *--rw*, the default workload is *raw*.

- *--rw* and *--readwrite* mean *--pattern*, and *--rwmixread* means *--read-percent*.
- *--bs* and *--blocksize* mean *--block-size*, and *--iodepth* means *--depth*.
- *--numjobs* means *--concurrency* with *--no-sweep*.
- *--runtime* means *--duration*, and *--ramp_time* means *--ramp*.
- *--ioengine* means *--engine*, *--hipri* means *--poll*, and *--directory* means *--dir*.

# LIMITS

A run may have 4,096 workers, 64 levels, 64 variants, 10,000 samples a level and 65,536 copies. *--vary*
takes 8 keys of 32 values. The depth may be 4,096, and the block size 1 GiB.

A tree may have 1,000,000 entries and 8 GiB of data and paths. A path may have 256 components and
4,095 bytes, with 255 in each name. An archive may decompress to 16 GiB. The headers of one entry
may take 64 MiB or 1/64 of the available memory, whichever is less, and a zip or 7z directory eight
times that.

A generated tree may take a quarter of the available memory. An archive's tree may take half, and so
may the copy of a pipe. mdbench as a whole may take 90%. A target in memory, such as tmpfs, brd,
zram or a sparse mdram device, may take 60% of the rest, within the limits of the cgroup and of
mdram. An mdram device of the *swap* type may also take 60% of the free swap space.

# ENVIRONMENT

*TMPDIR*
	Where mount points and the temporary directory go. The default is _/tmp_.

*NO_COLOR*
	Turns colour off.

# EXIT STATUS

0 for success, 1 for a failure, and 2 for wrong usage. With *--fail-if-slower*, 3 for slower and 4 for
unclear. After a signal, mdbench cleans up and then dies of that signal.

# EXAMPLES

```
mdbench --concurrency=10 --remedies
mdbench files --sharing=shared --vary fs=ext4,xfs --html report.html
```

# SEE ALSO

*mdbench-result*(5), *mdram*(4), *mdramctl*(8), *dd*(1), *fio*(1)
