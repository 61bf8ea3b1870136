mdbench-result(5)

; SPDX-License-Identifier: GPL-2.0

# NAME

mdbench-result - the JSON and CSV output of mdbench

# SYNOPSIS

```
mdbench --output result.json
jq '.runs[0].levels[] | [.concurrency, .effective_concurrency]' result.json
```

# DESCRIPTION

A result has a run for each variant, a run has levels, and a level has samples. Times are in seconds,
and sizes are in bytes. What could not be measured is null. A later *mdbench*(1) may add keys.
Bytes that are not UTF-8 are spelt _\\xNN_, and so are control characters in text and HTML reports.

*report* and *compare* load only the measurements, and work out the rest again. They ignore unknown
keys, and accept UTF-16, a byte-order mark and Windows line ends. A file may have 256 MiB, and its
lists may be as long as a run can make them. Loading takes about eight times the file's size in
memory, and stops if that is not available. A large file with far more values than a real result is
refused.

# THE RESULT

*schema_version*, *version*, *workload*, *started*
	The number 1, mdbench's version, the workload's name, and the time in UTC.

*error*
	Why the command failed. The document still holds what was measured.

*output_error*
	Why *--output* or *--html* could not be written. If nothing else failed, *error* has the same
	text, and the result loads as complete.

*kept*
	The directory or file that *--keep* left.

*settings*
	The options. It always has *concurrency* (as text, such as "1,2,4"), *repeat*, *cache*,
	*quick* and *verify*. It has *count*, *size* and *direct* if the workload does. It has these
	if you gave them: *block_size*, *depth*, *duration*, *sync_range*, *pattern*, *sharing*,
	*tarball*, *prepare*, *mkfs_options*, *decompress*, *copies*, *read_percent*, *fsync*,
	*fdatasync*, *poll*, *ramp* and *interval*. A swept option is in *variant* instead.

*input*
	Its *description*, and a *fingerprint* of its data and amounts. A tree has *entries*,
	*bytes* and the number of entries *skipped*. An archive also has its *format*, the *copies*
	that each worker extracted, and *decode_seconds*, the CPU time to decompress it once.

*environment*
	The machine's *hostname*, *architecture*, *cpu_model*, *governor*, *online_cpus*,
	*memory_bytes*, *emulated*, *kernel*, *kernel_build*, *kernel_options* and *mdram_version*,
	and the run's *allowed_cpus*, *cpu_quota* and *root*.

*notes*, *runs[]*, *comparisons[]*
	Sentences about the result, its variants, and the comparisons among those.

# RUNS

*variant*
	Its values, such as {"fs": "xfs"}.

*target*
	Its *path*, *fs*, *mount_options*, *size_bytes*, and *kind*: mdram, loop, device, directory,
	file or memory. *scratch* is true if mdbench made it.

*engine*, *dirty_threshold_bytes*
	The engine that really ran, and the dirty data at which background write-back starts.

*notes*, *cautions*, *dd_explanation*, *decoding*
	The report's sentences about the run, its figures, dd and decompression.

*decode_share*
	Decompression's share of the CPU time to decode and extract.

*raw*
	The raw test, or null with the reason in *raw_unavailable*. *write_bytes_per_s* and
	*read_bytes_per_s* are the highest of any level. *ios_per_s*, *latency* and its median
	*latency_seconds* are of one worker's small writes. *levels[]* has the rates for each
	*concurrency*. The *raw* workload adds *overwrite_bytes_per_s*, *read_ios_per_s* and
	*write_ios_per_s* there.

*dd[]*
	Each has its *command*, *destination* (device or file), *mode* (buffered, flushed or
	direct), *bytes*, *seconds* and *bytes_per_s*, or the reason in *unavailable*.
	*includes_start* is true if dd was timed from outside. *own_bytes_per_s* is mdbench's rate
	on the same job. These are medians of *samples[]*, each with *seconds* and *own_seconds*.
	*spread* and *own_spread* are their noise, as for a level. *foreign_share* is the share of the CPUs that other programs took.

*experiments[]*
	Each changed a *resource* (bandwidth, latency or cpus) from *before* to *after*, at one
	*concurrency*, and measured *ops_per_s*. *capacity_ratio* and *throughput_ratio* are the
	shares of the resource and of the rate that were left. *is_limit* says whether they fell
	about in proportion. *unavailable* says why the experiment did not run.

*remedies[]*
	Best first, if *tried_remedies* is true. Each has its *name*, the line of shell to *apply* it,
	its *cost*, and the *options* with which mdbench runs it, in place of any that set the same. *speedup*, from *low* to *high* at
	95%, compares the *ops_per_s* and the *baseline_ops_per_s* of its *rounds[]*. *is_gain* is true
	if *low* is above 1 and *speedup* at least 1.05. *remedies_left_out* gives the reason for each
	other remedy.

*verdict*
	*bottleneck* is the verdict at the level *concurrency*. *limits[]* ranks each *bottleneck*
	by its *share* of the loss, with its main *site*. There, "inconclusive" is the time that
	counts towards no limit. *ceiling* is the most effective concurrency that more CPUs could
	give. *summary*, *evidence[]*, *unseen[]* and *advice* are the report's sentences.

# LEVELS

These are the keys of *levels[]*, with the report's columns in brackets. The report leaves out a
column that says nothing about the run. Times and rates come from
the median sample, or from the middle two. Each CPU figure, phase and latency is a median of its own, so
the phases need not add up. The maximum latency is the largest in any sample.

*concurrency* (workers)
	The number of workers. The report marks it with \* for an *outlier*, and with ! for a sample
	that is *too_short*.

*seconds*, *flush_seconds* (flush), *work_seconds*
	The time until the end of the final flush, and its two parts.

*payload_bytes_per_s* (MB/s), *ops_per_s* (files/s and so on), *path_components_per_s*
	The rates of all workers, without the filesystem's metadata. *op_unit* names the operation.
	A MB is 1,000,000 bytes.

*device_bytes_per_s*, *device_ios_per_s*
	The rates that reached the device.

*share_of_raw* (device use)
	Those rates, divided by the raw test's for the same kind of I/O and the same level. Reads
	and writes add up, and the larger of the shares of bytes and of I/Os counts. Outside the
	*raw* workload, the share of I/Os is that of the writes in *ios_per_s*. A share above 125%
	is left out, since the raw test then found no limit.

*busy_cpus* (busy CPUs), *cpu_seconds_per_op*
	The CPU time for each second and for each operation, with that of kernel threads.

*spread* (noise)
	Half the range of the samples, divided by their median.

*effective_concurrency* (speed-up), *work_effective_concurrency*
	The rate of N workers divided by the rate of one, with and without the flush. The bar draws the
	first, and its dots continue to N.

*slowdown_per_worker* (each is slower by)
	N divided by the effective concurrency.

*ideal_concurrency*
	The CPUs divided by those that one worker keeps busy, but at most N.

*user_seconds*, *system_seconds*, *latency*, *sync_latency*, *syncs_per_s*, *read*, *write*, *phases[]*
	As in a sample, with rates in place of totals.

*budget*, *trace*, *samples[]*
	See below. Only the lowest and the highest level have the first two.

# SAMPLES

*seconds*, *work_seconds*, *flush_seconds*, *ops*, *payload_bytes*, *path_components*
	The times, and the totals of all workers.

*outlier*
	True if the sample is far from its level's median in two ways. On logarithms, it is over 8
	median absolute deviations away: this is the modified z-score of Iglewicz and Hoaglin. It
	also differs by a factor of over 1.5, or of over 2 with three or four samples. Such samples
	are outliers only if there is one at that end, or they are at most a fifth of all. The
	spread, comparisons and the gate leave outliers out.

*too_short*, *interrupted*, *unflushed*
	True if it took under 50 ms, if a signal cut it short, or if its flush may not have reached
	the storage.

*latency*, *sync_latency*
	The *mean_seconds*, *p50_seconds*, *p90_seconds*, *p99_seconds*, *p999_seconds* and
	*max_seconds* of single I/Os and of sync calls. *syncs* counts those calls, and *ops* does
	not.

*read*, *write*
	For *randrw*, each kind's *ops*, *payload_bytes* and *latency*.

*phases[]*
	For *files* and *msync*, each phase's *name*, *seconds*, CPU times and totals.

*timeline[]*
	For *raw*, the *ops_per_s* and *payload_bytes_per_s* of each interval, and the *seconds* at
	which it ended. The last ends where the flush begins, and may be half an interval longer or
	shorter.

*user_seconds*, *system_seconds*, *flush_cpu_seconds*, *decode_seconds*
	The CPU time of mdbench and its children, and how much of it went on flushing and on
	*--decompress*.

*runnable_seconds*, *finished_seconds*, *sleeps*
	The time that workers waited for a CPU, the time that they were done early, and their voluntary
	context switches.

*helper_seconds*, *busiest_helper*, *busiest_helper_seconds*
	The CPU time of kernel threads, and the name and the time of the busiest.

*idle_seconds*, *steal_seconds*, *foreign_seconds*
	The time that the run's CPUs were idle, were taken by the hypervisor, and ran other programs.

*quota_periods*, *throttled_periods*
	The periods of the cgroup's CPU quota that passed, and those that used it up.

*submitted_read_bytes*, *submitted_write_bytes*
	The I/O that the kernel charged to mdbench.

*device*
	The device's *read_bytes*, *write_bytes*, *reads* and *writes*. Their *source* is device,
	cgroup, mdram or unavailable. The first source also gives *busy_seconds*, with any I/O in
	flight, and *wait_seconds*, the sum of all I/Os' times. mdram sets *has_lock_counters*, and
	gives *lock_contentions*, *lock_wait_seconds* and its own threads' *handover_seconds*.

*limits*
	The *read_bytes*, *write_bytes*, *reads* and *writes* that the cgroup's _io.max_ allows each
	second. *bytes* and *latency_seconds* are mdram's settings *bandwidth* and *latency*.

*control*
	The CPU time of a fixed loop: *compute_seconds* for its arithmetic, and *memory_seconds* for
	its stores.

# BUDGETS AND TRACES

A *budget* divides N times the level's *seconds* into *parts[]*. Its *source* is trace, sampled or
counters. A part has these keys:

*kind*, *seconds*, *loss_seconds*
	Which part it is, its time, and how much of that one worker would not need for as much work.

*crowded_seconds*
	The part of a wait during which the run kept every CPU busy.

*sites[]*
	The *name* and *seconds* of up to five places, longest first.

*helper*, *helper_site*, *helper_busy*
	The kernel thread that was awaited, its function, and the share of the wait during which it ran.

A *trace* is the traced pass. It has a *source*, and a sample's times and *ops*, with *cpu_seconds* for
the CPU time. It also has these keys:

*unavailable*, *has_waits*, *lost_events*
	Why the kernel could not be traced, whether each sleep was traced, and how many events were
	dropped.

*states[]*
	The *seconds* and *crowded_seconds* for each *kind*, *site*, *helper*, *helper_site* and
	*in_flush*.

*stacks[]*
	The *seconds* for each *kind* and stack. *frames* has the outermost first, with semicolons
	between them.

*sleep_seconds*, *spin_seconds*, *sites[]*
	The time asleep on locks and spinning for them, and the *seconds* of each *function* that
	waited.

*profile_samples*, *profile_spin_share*, *profile_lock_share*
	How often the profiler looked, and the shares of the CPU time in locks' slow and fast paths.

# COMPARISONS

Each of *comparisons[]* sets a *candidate* against its *baseline*, for one *variant*, *concurrency*,
*phase* (or total) and *metric*: seconds, system_seconds, user_seconds or ops_per_s. *ratio* is
*candidate_value* divided by *baseline_value*, and *ratio_low* and *ratio_high* end its 95% range.
*significant* is true if that range excludes 1. *outliers* counts the samples that were left out.

The document of *mdbench compare --json* cannot be loaded again. It has *schema_version*,
*workload*, *error*, *comparisons[]*, *cautions*, *notes* and the two keys below. After bad input,
*compare* and *report* print only *schema_version* and *error*.

*differences[]*
	Each has a *candidate*, the *key* that differs, its *baseline_value* and its *candidate_value*.

*gate*
	With *--fail-if-slower*, the *threshold* (1.1 for 10%), *outcome*, *summary* and *rows[]*. A
	row has the names and ratios of a comparison, its own *outcome*, and *control_ratio* for the
	fixed loop. *was_busy* and *copies_differ* each leave it unclear.

# CSV

The first line holds the headings. A heading is a key above, or two nested keys joined by an underscore.
A column keeps its place from one release to the next. Text that a spreadsheet would run as a formula
gets an apostrophe in front.

*mdbench dd* has a row for each command:

	workload, variant, destination, mode, command, bytes, seconds, bytes_per_s, own_bytes_per_s

*mdbench compare* has a row for each comparison:

	baseline, candidate, variant, concurrency, phase, metric, baseline_value, candidate_value,
	ratio, ratio_low, ratio_high, significant

Any other command has a row for each sample:

	workload, input, variant, target_kind, target_path, concurrency, sample, seconds, work_seconds,
	flush_seconds, user_seconds, system_seconds, busy_cpus, ops_per_s, payload_bytes_per_s,
	latency_p50_seconds, latency_p99_seconds, latency_p999_seconds, ops, op_unit, payload_bytes,
	device_read_bytes, device_write_bytes, outlier, too_short

A column phase_NAME_seconds follows for each phase. A run that mixes or syncs has read_ops,
write_ops and syncs there instead, each with its p50 and p99, such as sync_p99_seconds.

# SEE ALSO

*mdbench*(1)
