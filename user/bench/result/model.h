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

#include "lib/base/pairs.h"
#include "lib/base/strings.h"

/* A plan makes no more, and a saved result may hold no more. */
#define MAX_VARIANTS 64
#define MAX_LEVELS 64
#define MAX_SAMPLES 10000 /* of one level */
#define MAX_TIMELINE_POINTS 65536 /* of one sample */

/* Of single I/Os. */
struct latency {
	double mean, p50, p90, p99, p999, max;
};

/* The reads, or the writes, of a mix. */
struct direction {
	uint64_t ops, payload_bytes;
	struct latency latency;
};

struct direction_summary {
	double ops_per_s, payload_bytes_per_s;
	struct latency latency;
};

/* The rates of all workers, from the point before until @seconds after the clock started. */
struct timeline_point {
	double seconds, ops_per_s, payload_bytes_per_s;
};

enum counter_source {
	COUNTERS_UNAVAILABLE,
	COUNTERS_DEVICE,
	COUNTERS_CGROUP, /* bytes and I/Os only, for a driver that counts nothing */
	COUNTERS_MDRAM, /* the same from mdram itself, while the block layer counts nothing */
};

struct device_limits {
	double read_bytes, write_bytes, reads,
		writes; /* that the cgroup's io.max allows, each second */
	double bytes, latency_seconds; /* mdram's throttles */
};

struct device_usage {
	enum counter_source source;
	uint64_t read_bytes, write_bytes, reads, writes;
	double busy_seconds; /* with at least one I/O in flight */
	double wait_seconds; /* summed over the I/Os */
	bool has_lock_counters;
	uint64_t lock_contentions;
	double lock_wait_seconds;
	double handover_seconds; /* the part of usage.helper_seconds that mdram's own threads ran */
};

/* What a sample consumed. Filled by probe_stop(). */
struct usage {
	double user_seconds, system_seconds; /* threads, io_uring workers and children */
	double flush_cpu_seconds; /* the part of those two that was spent flushing */
	double runnable_seconds; /* workers waiting for a CPU */
	double finished_seconds; /* workers that were done, while others were not */
	double helper_seconds; /* kernel threads: write-back, journal, loop */
	char *busiest_helper;
	double busiest_helper_seconds;
	double idle_seconds, steal_seconds; /* of the CPUs in the affinity mask */
	double foreign_seconds; /* what other programs took of those CPUs */
	uint64_t quota_periods, throttled_periods;
	uint64_t sleeps; /* voluntary context switches */
	uint64_t submitted_read_bytes, submitted_write_bytes; /* as charged to the process */
	uint64_t write_call_bytes; /* given to write() and its like, for any file; not saved */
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
	double decode_seconds; /* the CPU time of all workers that went on decompressing */
	bool interrupted; /* it ends at a signal, without its flush */
	bool unflushed; /* it asked for a flush that may not have reached the storage */
	struct latency latency;
	struct direction read, write;
	uint64_t syncs;
	struct latency sync_latency;
	struct timeline_point *timeline;
	size_t nr_timeline;
	struct phase *phases;
	size_t nr_phases;
	struct usage usage;
	struct calibration calibration;
	struct {
		double ops_per_s, payload_bytes_per_s, busy_cpus;
		bool outlier, too_short;
		bool mixes; /* reads and writes, so it has figures for each */
	} derived;
};

/* What a worker can be doing. docs/verdict.md defines each. */
enum time_kind {
	TIME_WORK,
	TIME_INFLATION,
	TIME_SPIN,
	TIME_LOCK,
	TIME_CPU_WAIT,
	TIME_DEVICE,
	TIME_JOURNAL,
	TIME_WRITEBACK,
	TIME_SLEEP,
	TIME_IDLE,
	TIME_UNEXPLAINED,
	NR_TIME_KINDS,
};

/* Time of this kind is spent on a CPU. */
static inline bool time_is_on_cpu(enum time_kind kind)
{
	return kind == TIME_WORK || kind == TIME_INFLATION || kind == TIME_SPIN;
}

enum time_source {
	SOURCE_COUNTERS,
	SOURCE_SAMPLED,
	SOURCE_TRACE,
};

#define SITE_USER "user space"

/* The time that went on one thing in one place, which is mostly a kernel function. */
struct site {
	char *name;
	double seconds;
};

/* The workers' time in one state, in the traced pass. */
struct trace_state {
	bool in_flush;
	enum time_kind kind;
	char *site;
	char *helper; /* the kernel thread that they waited for, if it was running */
	char *helper_site; /* what it was running */
	double seconds;
	double crowded_seconds; /* of those, while this run kept every CPU busy */
};

struct trace_stack {
	enum time_kind kind;
	char *frames; /* the outermost first, with semicolons between them */
	double seconds;
};

/* A box of a flame graph. Its edges are shares of the graph's width. */
struct flame {
	char *name;
	enum time_kind kind;
	unsigned int depth;
	double start, width;
};

struct flame_graph {
	struct flame *flames;
	size_t nr_flames;
	unsigned int depth; /* the number of rows */
	double share; /* of the workers' time, that the whole width stands for */
};

/* A pass of its own, whose timings are in no sample. */
struct trace {
	char *unavailable; /* why the kernel's events could not be traced */
	enum time_source source; /* of the states */
	double seconds, flush_seconds, cpu_seconds, flush_cpu_seconds, runnable_seconds;
	uint64_t ops;
	uint64_t lost_events;
	struct trace_state *states;
	size_t nr_states;
	struct trace_stack *stacks;
	size_t nr_stacks;

	/* Locks alone, for other programs to read. The analysis goes by the states. */
	bool has_waits; /* sleeps were traced */
	uint64_t profile_samples;
	double sleep_seconds; /* asleep on locks */
	double spin_seconds;
	double profile_spin_share; /* of the CPU time, in the kernel's spin loops */
	double profile_lock_share; /* of the CPU time, taking and dropping locks */
	struct site *sites; /* longest wait first */
	size_t nr_sites;
	struct {
		struct flame_graph on_cpu, off_cpu;
	} derived;
};

struct budget_part {
	enum time_kind kind;
	double seconds;
	double loss_seconds; /* beyond what one worker alone takes for as much work */
	double crowded_seconds; /* of a wait, while this run kept every CPU busy */
	double share; /* of the budget */
	double decode_share; /* of the budget: the part of the work that is decompression */
	struct site *sites; /* longest first */
	size_t nr_sites;
	char *helper, *helper_site; /* as in a state, for most of this part */
	double helper_busy; /* the share of this part, during which that thread ran */
};

/* N times the level's time, with each second in one part. */
struct budget {
	enum time_source source;
	double seconds;
	struct budget_part *parts;
	size_t nr_parts;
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

/* Medians over a level's samples, and ratios of those. mdbench-result(5) defines each. */
struct level_summary {
	double seconds, work_seconds, flush_seconds, user_seconds, system_seconds;
	double payload_bytes_per_s, device_bytes_per_s, device_ios_per_s;
	double ops_per_s, path_components_per_s;
	double effective_concurrency, work_effective_concurrency, slowdown_per_worker;
	double ideal_concurrency; /* what the CPUs allow */
	double busy_cpus, cpu_seconds_per_op, share_of_raw, spread;
	/* share_of_raw is the larger of these, if the device counted it and it is plausible. */
	double share_of_raw_bandwidth, share_of_raw_ios;
	struct raw_pass raw_pass; /* that is like most of the level's I/O */
	bool has_outlier, has_too_short; /* among the samples */
	bool mixes; /* reads and writes, so it has figures for each */
	struct latency latency, sync_latency; /* zero where not measured */
	double syncs_per_s;
	struct direction_summary read, write;
	struct phase_summary *phases;
	size_t nr_phases;
	struct budget *budget; /* of the lowest and the highest level */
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

/* One round of a row. */
struct dd_sample {
	double seconds, own_seconds; /* of the dd program, and of mdbench */
};

struct dd_row {
	enum dd_destination destination;
	enum dd_mode mode;
	char *command;
	char *unavailable; /* why it did not run, or failed */
	uint64_t bytes;
	struct dd_sample *samples;
	size_t nr_samples;
	/* The analysis sets these two to the samples' medians. Older results have only them. */
	double seconds;
	double own_bytes_per_s; /* mdbench writing as much, to the same place, in the same mode */
	bool includes_start; /* of the program, as it printed no time to go by */
	double foreign_share; /* of the CPUs, that other programs took meanwhile */
	struct {
		double bytes_per_s, spread, own_spread;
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

/* The rates of one round of --remedies, without the remedy and with it. */
struct remedy_round {
	double baseline_ops_per_s, ops_per_s;
};

/* A change of set-up, or several together, that did well enough in trials to be measured afresh. */
struct remedy {
	char *name;
	char *apply; /* a line of shell */
	char *cost; /* in safety */
	char *options; /* with which mdbench runs it */
	struct remedy_round *rounds;
	size_t nr_rounds;
	struct {
		double speedup, low, high; /* with a 95% interval */
		bool is_gain;
	} derived;
};

/* The names of those that the advice can also suggest. */
#define REMEDY_ASYNC "no sync option"
#define REMEDY_PRIVATE "private directories"
#define REMEDY_QUEUE_LOCKS "a lock for each queue"

/* Why a remedy was left out, unless it could not be tried. */
#define REMEDY_NO_GAIN "no faster in a trial"
#define REMEDY_NO_TIME "faster in a trial, with no time left to measure it"

enum bottleneck {
	BOTTLENECK_INCONCLUSIVE,
	BOTTLENECK_NONE,
	BOTTLENECK_DEVICE,
	BOTTLENECK_CPU,
	BOTTLENECK_LOCKS,
	BOTTLENECK_SERIAL,
	NR_BOTTLENECKS,
};

struct limit {
	enum bottleneck bottleneck; /* inconclusive for the time that counts towards no other */
	double share; /* of the loss; or of the time, if there is no loss to explain */
	char *site;
};

/* One line of the verdict's breakdown. */
struct verdict_line {
	char *amount; /* "4.9" workers, or "49%" of the time */
	char *text;
};

struct verdict {
	enum bottleneck bottleneck;
	unsigned int concurrency; /* the level that decided it */
	struct limit *limits; /* largest first */
	size_t nr_limits;
	double ceiling; /* the most effective concurrency that any number of CPUs could give */
	bool states_ceiling; /* among the remarks */
	char *summary;
	char *lead; /* the sentence that the lines complete */
	struct verdict_line *lines;
	size_t nr_lines;
	struct strings remarks; /* on the ceiling, the device and the experiments */
	struct strings evidence; /* the lead, the lines and the remarks, as sentences */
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

/* Each holds of a run if it does at any level. */
enum work_trait {
	WORK_FLUSHES = 1 << 0,
	WORK_MOVES_BYTES = 1 << 1,
	WORK_COUNTS_COMPONENTS = 1 << 2,
	WORK_LOADS_DEVICE = 1 << 3,
	WORK_IN_CACHE = 1 << 4, /* no level loads the device */
	WORK_HAS_LEVELS = 1 << 5, /* more than one */
	WORK_TAKES_OWN_TIME = 1 << 6, /* and not just the --duration */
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
	bool tried_remedies;
	struct remedy *remedies; /* the analysis puts the best first */
	size_t nr_remedies;
	struct pairs remedies_left_out; /* each name, with the reason */
	struct strings notes;
	struct verdict verdict;
	struct {
		struct strings cautions;
		char *dd_explanation;
		char *decoding; /* sentences on its cost */
		double decode_share; /* of the CPU time to decompress and extract an archive */
		struct timeline_point *short_timeline;
		size_t nr_short_timeline;
		unsigned int work; /* a set of enum work_trait */
		char *label; /* "fs=xfs mount=sync"; empty without a variant */
		/* By the top level's rate, among variants that do the same work; 0 without any. */
		unsigned int rank;
		double share_of_best;
	} derived;
};

/* What each worker was given. Results can be compared only if their fingerprints are equal. */
struct input_info {
	char *description; /* "generated tree", an archive's name, "100,000 calls" */
	char *fingerprint; /* covers the data and the amounts */
	uint64_t entries, bytes, skipped;
	/* These are of an archive or a directory that is extracted on the clock. */
	char *format; /* "tar+gzip" */
	double decode_seconds; /* of CPU time, for once */
	unsigned int copies; /* that each worker extracts in a sample */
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
	const struct pairs *variant; /* of the candidate, unless only the baseline has several */
	bool variant_is_baselines;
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
	struct strings cautions;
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

/* The worst comes last. */
enum gate_outcome {
	GATE_PASSED,
	GATE_UNCLEAR,
	GATE_SLOWER,
};

/* One variant and level. The ratios are of the time for an operation, so above 1 is slower. */
struct gate_row {
	const char *baseline, *candidate;
	const struct pairs *variant;
	unsigned int concurrency;
	double ratio, ratio_low, ratio_high;
	double control_ratio; /* NAN if it plays no part */
	bool was_busy, copies_differ, has_many_outliers; /* any of them leaves it unclear */
	enum gate_outcome outcome;
	double error, degrees, start_share, cpu_share; /* what the interval is made from */
};

struct gate {
	double threshold; /* as a ratio */
	enum gate_outcome outcome;
	char *summary;
	struct gate_row *rows;
	size_t nr_rows;
};

/* What mdbench compare found. It refers to the results, which must outlive it. */
struct result_diff {
	char *error; /* why a file of the report could not be written */
	const char *workload;
	struct comparisons comparisons;
	struct difference *differences;
	size_t nr_differences;
	struct strings notes;
	struct gate *gate; /* or NULL */
};

#endif
