/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A result: all that one invocation measured, and all that follows from it.
 *
 * The runner and the probes fill the measured fields, in which zero or NULL means "not measured".
 * Members named "derived", and the verdict, belong to analysis/, which uses NAN for "unknown".
 * They are saved for other programs to read, and computed again after loading.
 *
 * schema.c has a row for each member that is saved, is in the CSV, or owns memory.
 * A result owns every string and array in it. Times are seconds and sizes are bytes.
 */
#ifndef BENCH_RESULT_MODEL_H
#define BENCH_RESULT_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/pairs.h"
#include "lib/strings.h"

/* A plan makes no more, and a saved result may hold no more. */
#define MAX_VARIANTS 64
#define MAX_LEVELS 64
#define MAX_SAMPLES 10000 /* of one level */

/* Of single I/Os. */
struct latency {
	double mean, p50, p90, p99, p999, max;
};

enum counter_source {
	COUNTERS_UNAVAILABLE,
	COUNTERS_DEVICE,
	COUNTERS_CGROUP, /* bytes and I/Os only, for a driver that counts nothing */
	COUNTERS_MDRAM, /* the same from mdram itself, while the block layer counts nothing */
};

/* What the cgroup's io.max allows, each second. */
struct device_limits {
	double read_bytes, write_bytes, reads, writes;
};

struct device_usage {
	enum counter_source source;
	uint64_t read_bytes, write_bytes, reads, writes;
	double busy_seconds; /* with at least one I/O in flight */
	double wait_seconds; /* summed over the I/Os */
	bool has_lock_counters;
	uint64_t lock_contentions;
	double lock_wait_seconds;
};

/* What a sample consumed. Filled by probe_stop(). */
struct usage {
	double user_seconds, system_seconds; /* threads, io_uring workers and children */
	double flush_cpu_seconds; /* the part of those two that was spent flushing */
	double runnable_seconds; /* workers waiting for a CPU */
	double helper_seconds; /* kernel threads: write-back, journal, loop */
	char *busiest_helper;
	double busiest_helper_seconds;
	double idle_seconds, steal_seconds; /* of the CPUs in the affinity mask */
	double foreign_seconds; /* what other programs took of those CPUs */
	uint64_t quota_periods, throttled_periods;
	uint64_t sleeps; /* voluntary context switches */
	uint64_t submitted_read_bytes, submitted_write_bytes; /* as charged to the process */
	struct device_usage device;
	struct device_limits limits;
};

#define CALIBRATION_MEMORY_BYTES (1 << 20) /* stored in one piece */

/* CPU time for a fixed piece of work that shares nothing. Its JSON key is "control". */
struct calibration {
	double compute_seconds, memory_seconds;
};

struct phase {
	char *name;
	double seconds, user_seconds, system_seconds;
	uint64_t ops, payload_bytes; /* of all workers */
};

struct sample {
	double seconds; /* from the start barrier to the end of the flush */
	double work_seconds, flush_seconds;
	uint64_t ops, payload_bytes; /* of all workers */
	uint64_t path_components; /* looked up, by workloads that count them */
	struct latency latency;
	struct phase *phases;
	size_t nr_phases;
	struct usage usage;
	struct calibration calibration;
	struct {
		double ops_per_s, payload_bytes_per_s, busy_cpus;
		bool outlier, too_short;
	} derived;
};

struct lock_site {
	char *function;
	double seconds;
};

/* A pass of its own, whose timings are in no sample. Filled by probe_trace_finish(). */
struct trace {
	char *unavailable; /* why the pass saw nothing */
	double seconds, cpu_seconds;
	bool has_waits; /* the tracepoints exist */
	uint64_t profile_samples;
	double sleep_seconds; /* in contention for locks whose waiters sleep */
	double spin_seconds; /* in contention for locks whose waiters spin */
	double profile_spin_share; /* of the CPU time, in the kernel's spin loops */
	double profile_lock_share; /* of the CPU time, taking and dropping locks */
	uint64_t lost_events;
	struct lock_site *sites; /* longest wait first */
	size_t nr_sites;
	struct {
		bool sites_matter; /* the longest wait is a visible part of the pass */
	} derived;
};

struct phase_summary {
	char *name;
	double seconds, user_seconds, system_seconds, ops_per_s, payload_bytes_per_s;
};

/* One pass of the raw test, at one concurrency. */
struct raw_pass {
	const char *name; /* for display: "write", "overwrite" or "read" */
	double bytes_per_s;
};

/* Medians over a level's samples, and ratios of those. docs/results.md defines each. */
struct level_summary {
	double seconds, work_seconds, flush_seconds, user_seconds, system_seconds;
	double payload_bytes_per_s, device_bytes_per_s, device_ios_per_s;
	double ops_per_s, path_components_per_s;
	double effective_concurrency, work_effective_concurrency, slowdown_per_worker;
	double busy_cpus, cpu_seconds_per_op, share_of_raw, spread;
	/* share_of_raw is the larger of these, if the device counted it and it is plausible. */
	double share_of_raw_bandwidth, share_of_raw_ios;
	struct raw_pass raw_pass; /* that is like most of the level's I/O */
	bool has_outlier, has_too_short; /* among the samples */
	struct latency latency;
	struct phase_summary *phases;
	size_t nr_phases;
};

struct level {
	unsigned int concurrency;
	char *op_unit; /* plural: "files", "calls", "I/Os" */
	struct sample *samples;
	size_t nr_samples;
	struct trace *trace;
	struct level_summary derived;
};

struct raw_level {
	unsigned int concurrency;
	double write_bytes_per_s; /* first writes, to an emptied device */
	double read_bytes_per_s;
	/* Measured only for the raw workload. The first, only if that overwrites too. */
	double overwrite_bytes_per_s;
	double write_ios_per_s, read_ios_per_s; /* small and random, with a deep queue */
};

/* The device without a filesystem. It was measured if there are levels. */
struct raw {
	struct raw_level *levels;
	size_t nr_levels;
	double ios_per_s; /* small random writes, by one worker with a deep queue */
	struct latency latency; /* small writes, one at a time */
	struct {
		double write_bytes_per_s, read_bytes_per_s; /* of the best level */
		double overwrite_bytes_per_s, write_ios_per_s, read_ios_per_s;
		double latency_seconds;
		struct raw_pass one_writer; /* what dd is set against */
	} derived;
};

enum dd_destination {
	DD_DEVICE,
	DD_FILE,
};

enum dd_mode {
	DD_BUFFERED,
	DD_FLUSHED,
	DD_DIRECT,
};

struct dd_row {
	enum dd_destination destination;
	enum dd_mode mode;
	char *command;
	char *unavailable; /* why it did not run, or failed */
	uint64_t bytes;
	double seconds;
	bool includes_start; /* of the program, as it printed no time to go by */
	double own_bytes_per_s; /* mdbench writing as much, to the same place, in the same mode */
	struct {
		double bytes_per_s;
	} derived;
};

enum resource {
	RESOURCE_BANDWIDTH, /* bytes a second */
	RESOURCE_LATENCY, /* seconds, the device's own included */
	RESOURCE_CPUS,
};

/* One rerun of --test-verdict, with less of one resource. */
struct experiment {
	enum resource resource;
	char *unavailable; /* why it did not run */
	unsigned int concurrency; /* that of the level which it is compared with */
	double before, after; /* the resource, in its own unit */
	double ops_per_s; /* with @after */
	struct {
		double capacity_ratio, throughput_ratio;
		bool is_limit;
	} derived;
};

enum bottleneck {
	BOTTLENECK_INCONCLUSIVE,
	BOTTLENECK_NONE,
	BOTTLENECK_DEVICE,
	BOTTLENECK_CPU,
	BOTTLENECK_LOCKS,
	BOTTLENECK_SERIAL,
};

struct verdict {
	enum bottleneck bottleneck;
	unsigned int concurrency; /* the level that decided it */
	char *summary;
	struct strings evidence;
	struct strings unseen;
	char *advice;
};

struct target_info {
	char *kind; /* "mdram", "loop", "device", "directory" or "file" */
	char *path;
	char *fs;
	char *mount_options;
	uint64_t size_bytes;
	bool scratch; /* made for this run */
};

/* One variant. */
struct run {
	struct pairs variant;
	struct target_info target;
	char *engine;
	uint64_t dirty_threshold_bytes; /* probe_dirty_threshold() under this variant's settings */
	struct raw raw;
	char *raw_unavailable; /* why there are no raw figures */
	struct dd_row *dd;
	size_t nr_dd;
	struct level *levels; /* by rising concurrency */
	size_t nr_levels;
	struct experiment *experiments;
	size_t nr_experiments;
	struct strings notes;
	struct verdict verdict;
	struct {
		struct strings cautions;
		char *dd_explanation;
		/* Each is true if it is so at any level. */
		bool flushes, loads_device, moves_bytes, counts_components;
		char *label; /* "fs=xfs mount=sync"; empty without a variant */
	} derived;
};

/* What each worker was given. Results can be compared only if their fingerprints are equal. */
struct input_info {
	char *description; /* "generated tree", an archive's name, "100,000 calls" */
	char *fingerprint; /* covers the data and the amounts */
	uint64_t entries, bytes, skipped;
};

/* Filled by environment_probe(). */
struct environment {
	char *hostname, *kernel, *kernel_build, *kernel_options, *architecture, *cpu_model;
	char *governor, *mdram_version;
	unsigned int online_cpus, allowed_cpus;
	double cpu_quota; /* in CPUs */
	uint64_t memory_bytes;
	bool root, emulated;
};

enum metric {
	METRIC_SECONDS,
	METRIC_OPS_PER_S,
	METRIC_SYSTEM_SECONDS,
	METRIC_USER_SECONDS,
};

enum outcome {
	OUTCOME_NO_INTERVAL,
	OUTCOME_NO_DIFFERENCE,
	OUTCOME_BETTER, /* the candidate is */
	OUTCOME_WORSE,
};

/* One metric of one candidate against its baseline. The strings belong to the results. */
struct comparison {
	const char *baseline, *candidate;
	const struct pairs *variant; /* of the candidate */
	bool between_variants; /* of one result, and not between two results */
	unsigned int concurrency;
	const char *phase; /* for display if @is_total */
	bool is_total; /* of whole samples, and not of one phase */
	enum metric metric;
	double baseline_value, candidate_value;
	double ratio, ratio_low, ratio_high; /* the candidate over the baseline; a 95% interval */
	bool significant;
	enum outcome outcome;
	unsigned int outliers; /* samples of either side that were left out */
};

struct comparisons {
	struct comparison *items;
	size_t count;
};

struct result {
	char *workload;
	char *version; /* of mdbench */
	char *started; /* ISO 8601, UTC */
	char *error; /* why the measurements are incomplete; else a copy of @output_error */
	char *output_error; /* why a file of the report could not be written */
	char *kept;
	struct pairs settings;
	struct input_info input;
	struct environment environment;
	struct strings notes;
	struct run *runs;
	size_t nr_runs;
	struct {
		struct comparisons comparisons; /* between the variants */
	} derived;
};

/* A setting or a part of the environment. A side that lacks it has NULL. */
struct difference {
	const char *candidate;
	char *key, *baseline_value, *candidate_value;
};

/* What mdbench compare found. It refers to the results, which must outlive it. */
struct result_diff {
	char *error; /* why a file of the report could not be written */
	const char *workload;
	struct comparisons comparisons;
	struct difference *differences;
	size_t nr_differences;
};

#endif
