// SPDX-License-Identifier: GPL-2.0
#include "bench/result/schema.h"

/* Each table defines OWNER as the struct that it describes. */
#define NAMED(key, kind, member)                                                \
	.name = (key), .type = FIELD_##kind, .offset = offsetof(OWNER, member), \
	.size = sizeof(typeof(((OWNER *)NULL)->member))
#define FIELD(kind, member) NAMED(#member, kind, member)
#define DERIVED(kind, member) NAMED(#member, kind, derived.member), .derived = true
#define ELEMENTS(member, count, table)                                       \
	.fields = (table), .element_size = sizeof(*((OWNER *)NULL)->member), \
	.count_offset = offsetof(OWNER, count)
#define ARRAY(member, table, limit) \
	FIELD(ARRAY, member), ELEMENTS(member, nr_##member, table), .most = (limit)
#define UNSAVED(kind, member) DERIVED(kind, member), .unsaved = true
#define WHEN(member, wanted) \
	.when = { offsetof(OWNER, member), sizeof(typeof(((OWNER *)NULL)->member)), (wanted) }
#define IF_SET(member) WHEN(member, 0)

/* No run makes more. The analysis takes time with the square of some of these. */
#define MOST_PHASES 16
#define MOST_STATES 1024 /* and stacks */
#define MOST_ITEMS 64 /* of any other list */

const char *const bottleneck_names[] = {
	[BOTTLENECK_INCONCLUSIVE] = "inconclusive",
	[BOTTLENECK_NONE] = "none",
	[BOTTLENECK_DEVICE] = "device",
	[BOTTLENECK_CPU] = "cpu",
	[BOTTLENECK_LOCKS] = "locks",
	[BOTTLENECK_SERIAL] = "serial",
	NULL,
};
const char *const time_kind_names[] = {
	[TIME_WORK] = "work",	    [TIME_INFLATION] = "inflation",	[TIME_SPIN] = "spin",
	[TIME_LOCK] = "lock",	    [TIME_CPU_WAIT] = "cpu_wait",	[TIME_DEVICE] = "device",
	[TIME_JOURNAL] = "journal", [TIME_WRITEBACK] = "writeback",	[TIME_SLEEP] = "sleep",
	[TIME_IDLE] = "idle",	    [TIME_UNEXPLAINED] = "unexplained", NULL,
};
static const char *const time_source_names[] = { "counters", "sampled", "trace", NULL };
const char *const resource_names[] = { "bandwidth", "latency", "cpus", NULL };
const char *const dd_destination_names[] = { "device", "file", NULL };
const char *const dd_mode_names[] = { "buffered", "flushed", "direct", NULL };
static const char *const metric_names[] = {
	[METRIC_SECONDS] = "seconds",
	[METRIC_OPS_PER_S] = "ops_per_s",
	[METRIC_SYSTEM_SECONDS] = "system_seconds",
	[METRIC_USER_SECONDS] = "user_seconds",
	NULL,
};
const char *const gate_outcome_names[] = { "passed", "unclear", "slower", NULL };
static const char *const source_names[] = { "unavailable", "device", "cgroup", "mdram", NULL };

#define OWNER struct latency
static const struct field latency_fields[] = {
	{ NAMED("mean_seconds", MEASURED, mean) },
	{ NAMED("p50_seconds", MEASURED, p50) },
	{ NAMED("p90_seconds", MEASURED, p90) },
	{ NAMED("p99_seconds", MEASURED, p99) },
	{ NAMED("p999_seconds", MEASURED, p999) },
	{ NAMED("max_seconds", MEASURED, max) },
	{ 0 },
};
#undef OWNER

#define OWNER struct direction
static const struct field direction_fields[] = {
	{ FIELD(U64, ops) },
	{ FIELD(U64, payload_bytes) },
	{ FIELD(OBJECT, latency), .fields = latency_fields },
	{ 0 },
};
#undef OWNER

#define OWNER struct direction_summary
static const struct field direction_summary_fields[] = {
	{ FIELD(NUMBER, ops_per_s) },
	{ FIELD(NUMBER, payload_bytes_per_s) },
	{ FIELD(OBJECT, latency), .fields = latency_fields },
	{ 0 },
};
#undef OWNER

#define OWNER struct timeline_point
static const struct field point_fields[] = {
	{ FIELD(NUMBER, seconds), .required = true },
	{ FIELD(NUMBER, ops_per_s) },
	{ FIELD(NUMBER, payload_bytes_per_s) },
	{ 0 },
};
#undef OWNER

#define OWNER struct device_usage
static const struct field device_fields[] = {
	{ FIELD(ENUM, source), .names = source_names },
	{ FIELD(U64, read_bytes), IF_SET(source) },
	{ FIELD(U64, write_bytes), IF_SET(source) },
	{ FIELD(U64, reads), IF_SET(source) },
	{ FIELD(U64, writes), IF_SET(source) },
	{ FIELD(NUMBER, busy_seconds), WHEN(source, COUNTERS_DEVICE) },
	{ FIELD(NUMBER, wait_seconds), WHEN(source, COUNTERS_DEVICE) },
	{ FIELD(BOOL, has_lock_counters) },
	{ FIELD(U64, lock_contentions), IF_SET(has_lock_counters) },
	{ FIELD(NUMBER, lock_wait_seconds), IF_SET(has_lock_counters) },
	{ FIELD(NUMBER, handover_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct device_limits
static const struct field limit_fields[] = {
	{ FIELD(MEASURED, read_bytes) },
	{ FIELD(MEASURED, write_bytes) },
	{ FIELD(MEASURED, reads) },
	{ FIELD(MEASURED, writes) },
	{ FIELD(MEASURED, bytes) },
	{ FIELD(MEASURED, latency_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct calibration
static const struct field calibration_fields[] = {
	{ FIELD(MEASURED, compute_seconds) },
	{ FIELD(MEASURED, memory_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct phase
static const struct field phase_fields[] = {
	{ FIELD(STRING, name), .required = true },
	{ FIELD(NUMBER, seconds), .required = true },
	{ FIELD(NUMBER, user_seconds) },
	{ FIELD(NUMBER, system_seconds) },
	{ FIELD(U64, ops) },
	{ FIELD(U64, payload_bytes) },
	{ 0 },
};
#undef OWNER

#define OWNER struct sample
#define USAGE(kind, member) NAMED(#member, kind, usage.member)
const struct field sample_fields[] = {
	{ FIELD(NUMBER, seconds), .required = true },
	{ FIELD(NUMBER, work_seconds) },
	{ FIELD(NUMBER, flush_seconds) },
	{ FIELD(U64, ops), .required = true },
	{ FIELD(U64, payload_bytes) },
	{ FIELD(U64, path_components) },
	{ UNSAVED(NUMBER, busy_cpus) },
	{ UNSAVED(NUMBER, ops_per_s) },
	{ UNSAVED(NUMBER, payload_bytes_per_s) },
	{ DERIVED(BOOL, outlier) },
	{ DERIVED(BOOL, too_short) },
	{ FIELD(OBJECT, latency), .fields = latency_fields, IF_SET(latency.p50) },
	{ FIELD(OBJECT, read), .fields = direction_fields, IF_SET(derived.mixes) },
	{ FIELD(OBJECT, write), .fields = direction_fields, IF_SET(derived.mixes) },
	{ FIELD(U64, syncs) },
	{ FIELD(OBJECT, sync_latency), .fields = latency_fields, IF_SET(syncs) },
	{ FIELD(MEASURED, decode_seconds) },
	{ FIELD(BOOL, interrupted) },
	{ FIELD(BOOL, unflushed) },
	{ ARRAY(timeline, point_fields, MAX_TIMELINE_POINTS) },
	{ ARRAY(phases, phase_fields, MOST_PHASES) },
	{ USAGE(NUMBER, user_seconds) },
	{ USAGE(NUMBER, system_seconds) },
	{ USAGE(NUMBER, flush_cpu_seconds) },
	{ USAGE(NUMBER, runnable_seconds) },
	{ USAGE(NUMBER, finished_seconds) },
	{ USAGE(NUMBER, helper_seconds) },
	{ USAGE(STRING, busiest_helper) },
	{ USAGE(NUMBER, busiest_helper_seconds) },
	{ USAGE(NUMBER, idle_seconds) },
	{ USAGE(NUMBER, steal_seconds) },
	{ USAGE(NUMBER, foreign_seconds) },
	{ USAGE(U64, quota_periods) },
	{ USAGE(U64, throttled_periods) },
	{ USAGE(U64, sleeps) },
	{ USAGE(U64, submitted_read_bytes) },
	{ USAGE(U64, submitted_write_bytes) },
	{ USAGE(OBJECT, device), .fields = device_fields },
	{ USAGE(OBJECT, limits), .fields = limit_fields },
	{ NAMED("control", OBJECT, calibration), .fields = calibration_fields },
	{ 0 },
};
#undef OWNER

#define OWNER struct site
static const struct field lock_site_fields[] = {
	{ NAMED("function", STRING, name), .required = true },
	{ FIELD(NUMBER, seconds) },
	{ 0 },
};

static const struct field site_fields[] = {
	{ FIELD(STRING, name) },
	{ FIELD(NUMBER, seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct trace_state
static const struct field state_fields[] = {
	{ FIELD(BOOL, in_flush) },
	{ FIELD(ENUM, kind), .names = time_kind_names, .required = true },
	{ FIELD(STRING, site) },
	{ FIELD(STRING, helper) },
	{ FIELD(STRING, helper_site) },
	{ FIELD(NUMBER, seconds), .required = true },
	{ FIELD(NUMBER, crowded_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct trace_stack
static const struct field stack_fields[] = {
	{ FIELD(ENUM, kind), .names = time_kind_names, .required = true },
	{ FIELD(STRING, frames), .required = true },
	{ FIELD(NUMBER, seconds), .required = true },
	{ 0 },
};
#undef OWNER

#define OWNER struct flame
static const struct field flame_fields[] = {
	{ FIELD(STRING, name) },
	{ 0 },
};
#undef OWNER

#define OWNER struct flame_graph
static const struct field flame_graph_fields[] = {
	{ ARRAY(flames, flame_fields, 0) },
	{ 0 },
};
#undef OWNER

#define OWNER struct trace
const struct field trace_fields[] = {
	{ FIELD(STRING, unavailable) },
	{ FIELD(ENUM, source), .names = time_source_names },
	{ FIELD(NUMBER, seconds) },
	{ FIELD(NUMBER, flush_seconds) },
	{ FIELD(U64, ops) },
	{ FIELD(NUMBER, cpu_seconds) },
	{ FIELD(NUMBER, flush_cpu_seconds) },
	{ FIELD(NUMBER, runnable_seconds) },
	{ FIELD(BOOL, has_waits) },
	{ FIELD(NUMBER, sleep_seconds) },
	{ FIELD(NUMBER, spin_seconds) },
	{ FIELD(U64, profile_samples) },
	{ FIELD(NUMBER, profile_spin_share) },
	{ FIELD(NUMBER, profile_lock_share) },
	{ FIELD(U64, lost_events) },
	{ ARRAY(sites, lock_site_fields, MOST_ITEMS) },
	{ ARRAY(states, state_fields, MOST_STATES) },
	{ ARRAY(stacks, stack_fields, MOST_STATES) },
	{ UNSAVED(OBJECT, on_cpu), .fields = flame_graph_fields },
	{ UNSAVED(OBJECT, off_cpu), .fields = flame_graph_fields },
	{ 0 },
};
#undef OWNER

#define OWNER struct budget_part
static const struct field part_fields[] = {
	{ FIELD(ENUM, kind), .names = time_kind_names },
	{ FIELD(NUMBER, seconds) },
	{ FIELD(NUMBER, loss_seconds) },
	{ FIELD(NUMBER, crowded_seconds) },
	{ FIELD(STRING, helper) },
	{ FIELD(STRING, helper_site) },
	{ FIELD(MEASURED, helper_busy) },
	{ ARRAY(sites, site_fields, 0) },
	{ 0 },
};
#undef OWNER

#define OWNER struct budget
static const struct field budget_fields[] = {
	{ FIELD(ENUM, source), .names = time_source_names },
	{ FIELD(NUMBER, seconds) },
	{ ARRAY(parts, part_fields, 0) },
	{ 0 },
};
#undef OWNER

#define OWNER struct phase_summary
static const struct field phase_summary_fields[] = {
	{ FIELD(STRING, name) },
	{ FIELD(NUMBER, seconds) },
	{ FIELD(NUMBER, ops_per_s) },
	{ FIELD(NUMBER, payload_bytes_per_s) },
	{ FIELD(NUMBER, user_seconds) },
	{ FIELD(NUMBER, system_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct level
const struct field level_fields[] = {
	{ FIELD(UINT, concurrency), .required = true },
	{ DERIVED(NUMBER, seconds) },
	{ DERIVED(NUMBER, work_seconds) },
	{ DERIVED(NUMBER, flush_seconds) },
	{ DERIVED(NUMBER, user_seconds) },
	{ DERIVED(NUMBER, system_seconds) },
	{ DERIVED(NUMBER, payload_bytes_per_s) },
	{ DERIVED(NUMBER, device_bytes_per_s) },
	{ DERIVED(NUMBER, device_ios_per_s) },
	{ DERIVED(NUMBER, ops_per_s) },
	{ FIELD(STRING, op_unit), .required = true },
	{ DERIVED(NUMBER, path_components_per_s) },
	{ DERIVED(NUMBER, effective_concurrency) },
	{ DERIVED(NUMBER, work_effective_concurrency) },
	{ DERIVED(NUMBER, ideal_concurrency) },
	{ DERIVED(NUMBER, slowdown_per_worker) },
	{ DERIVED(NUMBER, busy_cpus) },
	{ DERIVED(NUMBER, cpu_seconds_per_op) },
	{ DERIVED(NUMBER, share_of_raw) },
	{ DERIVED(NUMBER, spread) },
	{ DERIVED(OBJECT, latency), .fields = latency_fields, IF_SET(derived.latency.p50) },
	{ DERIVED(OBJECT, read), .fields = direction_summary_fields, IF_SET(derived.mixes) },
	{ DERIVED(OBJECT, write), .fields = direction_summary_fields, IF_SET(derived.mixes) },
	{ DERIVED(NUMBER, syncs_per_s) },
	{ DERIVED(OBJECT, sync_latency), .fields = latency_fields,
	  IF_SET(derived.sync_latency.p50) },
	{ DERIVED(ARRAY, phases),
	  ELEMENTS(derived.phases, derived.nr_phases, phase_summary_fields) },
	{ DERIVED(POINTER, budget), .fields = budget_fields },
	{ FIELD(POINTER, trace), .fields = trace_fields, .element_size = sizeof(struct trace) },
	{ ARRAY(samples, sample_fields, MAX_SAMPLES), .required = true },
	{ 0 },
};
#undef OWNER

#define OWNER struct raw_level
static const struct field raw_level_fields[] = {
	{ FIELD(UINT, concurrency), .required = true },
	{ FIELD(MEASURED, write_bytes_per_s) },
	{ FIELD(MEASURED, read_bytes_per_s) },
	{ FIELD(MEASURED, overwrite_bytes_per_s) },
	{ FIELD(MEASURED, write_ios_per_s) },
	{ FIELD(MEASURED, read_ios_per_s) },
	{ 0 },
};
#undef OWNER

#define OWNER struct raw
static const struct field raw_fields[] = {
	{ DERIVED(NUMBER, write_bytes_per_s) },
	{ DERIVED(NUMBER, read_bytes_per_s) },
	{ DERIVED(NUMBER, latency_seconds) },
	{ FIELD(MEASURED, ios_per_s) },
	{ FIELD(OBJECT, latency), .fields = latency_fields },
	{ ARRAY(levels, raw_level_fields, MAX_LEVELS) },
	{ 0 },
};
#undef OWNER

#define OWNER struct dd_sample
static const struct field dd_sample_fields[] = {
	{ FIELD(MEASURED, seconds) },
	{ FIELD(MEASURED, own_seconds) },
	{ 0 },
};
#undef OWNER

#define OWNER struct dd_row
const struct field dd_fields[] = {
	{ FIELD(ENUM, destination), .names = dd_destination_names, .required = true },
	{ FIELD(ENUM, mode), .names = dd_mode_names, .required = true },
	{ FIELD(STRING, command) },
	{ FIELD(STRING, unavailable) },
	{ FIELD(U64, bytes) },
	{ FIELD(MEASURED, seconds) },
	{ DERIVED(NUMBER, bytes_per_s) },
	{ FIELD(BOOL, includes_start) },
	{ FIELD(MEASURED, own_bytes_per_s) },
	{ FIELD(MEASURED, foreign_share) },
	{ DERIVED(NUMBER, spread) },
	{ DERIVED(NUMBER, own_spread) },
	{ ARRAY(samples, dd_sample_fields, MAX_SAMPLES) },
	{ 0 },
};
#undef OWNER

#define OWNER struct experiment
static const struct field experiment_fields[] = {
	{ FIELD(ENUM, resource), .names = resource_names, .required = true },
	{ FIELD(STRING, unavailable) },
	{ FIELD(UINT, concurrency) },
	{ FIELD(MEASURED, before) },
	{ FIELD(MEASURED, after) },
	{ FIELD(MEASURED, ops_per_s) },
	{ DERIVED(NUMBER, capacity_ratio) },
	{ DERIVED(NUMBER, throughput_ratio) },
	{ DERIVED(BOOL, is_limit) },
	{ 0 },
};
#undef OWNER

#define OWNER struct remedy_round
static const struct field remedy_round_fields[] = {
	{ FIELD(MEASURED, baseline_ops_per_s) },
	{ FIELD(MEASURED, ops_per_s) },
	{ 0 },
};
#undef OWNER

#define OWNER struct remedy
static const struct field remedy_fields[] = {
	{ FIELD(STRING, name), .required = true },
	{ DERIVED(NUMBER, speedup) },
	{ DERIVED(NUMBER, low) },
	{ DERIVED(NUMBER, high) },
	{ DERIVED(BOOL, is_gain) },
	{ FIELD(STRING, apply) },
	{ FIELD(STRING, cost) },
	{ FIELD(STRING, options) },
	{ ARRAY(rounds, remedy_round_fields, MOST_ITEMS) },
	{ 0 },
};
#undef OWNER

#define OWNER struct limit
static const struct field verdict_limit_fields[] = {
	{ FIELD(ENUM, bottleneck), .names = bottleneck_names },
	{ FIELD(NUMBER, share) },
	{ FIELD(STRING, site) },
	{ 0 },
};
#undef OWNER

#define OWNER struct verdict_line
static const struct field verdict_line_fields[] = {
	{ FIELD(STRING, amount) },
	{ FIELD(STRING, text) },
	{ 0 },
};
#undef OWNER

#define OWNER struct verdict
static const struct field verdict_fields[] = {
	{ FIELD(ENUM, bottleneck), .names = bottleneck_names },
	{ FIELD(UINT, concurrency) },
	{ ARRAY(limits, verdict_limit_fields, 0) },
	{ FIELD(MEASURED, ceiling) },
	{ FIELD(STRING, summary) },
	{ FIELD(STRING, lead), .unsaved = true },
	{ ARRAY(lines, verdict_line_fields, 0), .unsaved = true },
	{ FIELD(STRINGS, remarks), .unsaved = true },
	{ FIELD(STRINGS, evidence) },
	{ FIELD(STRINGS, unseen) },
	{ FIELD(STRING, advice) },
	{ 0 },
};
#undef OWNER

#define OWNER struct target_info
static const struct field target_fields[] = {
	{ FIELD(STRING, kind) },
	{ FIELD(STRING, path) },
	{ FIELD(STRING, fs) },
	{ FIELD(STRING, mount_options) },
	{ FIELD(U64, size_bytes) },
	{ FIELD(BOOL, scratch) },
	{ 0 },
};
#undef OWNER

#define OWNER struct run
const struct field run_fields[] = {
	{ FIELD(PAIRS, variant) },
	{ UNSAVED(STRING, label) },
	{ FIELD(OBJECT, target), .fields = target_fields },
	{ FIELD(STRING, engine) },
	{ FIELD(U64, dirty_threshold_bytes) },
	{ FIELD(OBJECT, verdict), .fields = verdict_fields, .derived = true },
	{ FIELD(STRINGS, notes) },
	{ DERIVED(STRINGS, cautions) },
	{ FIELD(OBJECT, raw), .fields = raw_fields, IF_SET(raw.nr_levels) },
	{ FIELD(STRING, raw_unavailable) },
	{ ARRAY(dd, dd_fields, MOST_ITEMS) },
	{ DERIVED(STRING, dd_explanation) },
	{ DERIVED(NUMBER, decode_share) },
	{ DERIVED(STRING, decoding) },
	{ UNSAVED(ARRAY, short_timeline),
	  ELEMENTS(derived.short_timeline, derived.nr_short_timeline, point_fields) },
	{ ARRAY(experiments, experiment_fields, MOST_ITEMS) },
	{ FIELD(BOOL, tried_remedies) },
	{ ARRAY(remedies, remedy_fields, MOST_ITEMS) },
	{ FIELD(PAIRS, remedies_left_out) },
	{ ARRAY(levels, level_fields, MAX_LEVELS), .required = true },
	{ 0 },
};
#undef OWNER

#define OWNER struct input_info
static const struct field input_fields[] = {
	{ FIELD(STRING, description) },
	{ FIELD(STRING, fingerprint) },
	{ FIELD(U64, entries) },
	{ FIELD(U64, bytes) },
	{ FIELD(U64, skipped) },
	{ FIELD(STRING, format) },
	{ FIELD(NUMBER, decode_seconds), IF_SET(format) },
	{ FIELD(UINT, copies), IF_SET(copies) },
	{ 0 },
};
#undef OWNER

#define OWNER struct environment
const struct field environment_fields[] = {
	{ FIELD(STRING, hostname) },
	{ FIELD(STRING, kernel) },
	{ FIELD(STRING, kernel_build) },
	{ FIELD(STRING, kernel_options) },
	{ FIELD(STRING, architecture) },
	{ FIELD(STRING, cpu_model) },
	{ FIELD(STRING, governor) },
	{ FIELD(STRING, mdram_version) },
	{ FIELD(UINT, online_cpus) },
	{ FIELD(UINT, allowed_cpus) },
	{ FIELD(MEASURED, cpu_quota) },
	{ FIELD(U64, memory_bytes) },
	{ FIELD(BOOL, root) },
	{ FIELD(BOOL, emulated) },
	{ 0 },
};
#undef OWNER

#define OWNER struct comparison
const struct field comparison_fields[] = {
	{ FIELD(BORROWED_STRING, baseline) },
	{ FIELD(BORROWED_STRING, candidate) },
	{ FIELD(BORROWED_PAIRS, variant) },
	{ FIELD(UINT, concurrency) },
	{ FIELD(BORROWED_STRING, phase) },
	{ FIELD(ENUM, metric), .names = metric_names },
	{ FIELD(NUMBER, baseline_value) },
	{ FIELD(NUMBER, candidate_value) },
	{ FIELD(NUMBER, ratio) },
	{ FIELD(NUMBER, ratio_low) },
	{ FIELD(NUMBER, ratio_high) },
	{ FIELD(BOOL, significant) },
	{ FIELD(UINT, outliers) },
	{ 0 },
};
#undef OWNER

#define OWNER struct result
const struct field result_fields[] = {
	{ FIELD(STRING, workload), .required = true },
	{ FIELD(STRING, version) },
	{ FIELD(STRING, started) },
	{ FIELD(STRING, error) },
	{ FIELD(STRING, output_error) },
	{ FIELD(STRING, kept) },
	{ FIELD(PAIRS, settings) },
	{ FIELD(OBJECT, input), .fields = input_fields },
	{ FIELD(OBJECT, environment), .fields = environment_fields },
	{ FIELD(STRINGS, notes) },
	{ ARRAY(runs, run_fields, MAX_VARIANTS), .required = true },
	{ NAMED("comparisons", ARRAY, derived.comparisons.items), .derived = true,
	  ELEMENTS(derived.comparisons.items, derived.comparisons.count, comparison_fields) },
	{ NAMED("cautions", STRINGS, derived.comparisons.cautions), .derived = true,
	  .unsaved = true },
	{ 0 },
};
#undef OWNER

#define OWNER struct difference
static const struct field difference_fields[] = {
	{ FIELD(BORROWED_STRING, candidate) },
	{ FIELD(STRING, key) },
	{ FIELD(STRING, baseline_value) },
	{ FIELD(STRING, candidate_value) },
	{ 0 },
};
#undef OWNER

#define OWNER struct gate_row
static const struct field gate_row_fields[] = {
	{ FIELD(BORROWED_STRING, baseline) },
	{ FIELD(BORROWED_STRING, candidate) },
	{ FIELD(BORROWED_PAIRS, variant) },
	{ FIELD(UINT, concurrency) },
	{ FIELD(NUMBER, ratio) },
	{ FIELD(NUMBER, ratio_low) },
	{ FIELD(NUMBER, ratio_high) },
	{ FIELD(NUMBER, control_ratio) },
	{ FIELD(BOOL, was_busy) },
	{ FIELD(BOOL, copies_differ) },
	{ FIELD(ENUM, outcome), .names = gate_outcome_names },
	{ 0 },
};
#undef OWNER

#define OWNER struct gate
static const struct field gate_fields[] = {
	{ FIELD(NUMBER, threshold) },
	{ FIELD(ENUM, outcome), .names = gate_outcome_names },
	{ FIELD(STRING, summary) },
	{ ARRAY(rows, gate_row_fields, 0) },
	{ 0 },
};
#undef OWNER

#define OWNER struct result_diff
const struct field result_diff_fields[] = {
	{ FIELD(BORROWED_STRING, workload) },
	{ FIELD(STRING, error) },
	{ NAMED("comparisons", ARRAY, comparisons.items),
	  ELEMENTS(comparisons.items, comparisons.count, comparison_fields) },
	{ FIELD(ARRAY, differences), ELEMENTS(differences, nr_differences, difference_fields) },
	{ NAMED("cautions", STRINGS, comparisons.cautions) },
	{ FIELD(STRINGS, notes) },
	{ FIELD(POINTER, gate), .fields = gate_fields },
	{ 0 },
};
#undef OWNER

const struct field failure_fields[] = {
	{ .name = "error", .type = FIELD_BORROWED_STRING },
	{ 0 },
};
