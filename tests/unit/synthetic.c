// SPDX-License-Identifier: GPL-2.0
#include "synthetic.h"

const struct synthetic synthetic_ordinary = {
	.cpus = 2,
	.raw_megabytes = 200,
	.raw_ios = 1e5,
	.raw_latency = 1e-5,
	.levels = {
		{ 1, .cpus = 0.9, .helper = 0.1, .flush = 0.1, .megabytes = 11, .ios = 100 },
		{ 2, 1.8, .cpus = 1.7, .helper = 0.2, .flush = 0.1, .megabytes = 20, .ios = 200 },
		{ 10, 1.9, .cpus = 1.75, .helper = 0.2, .flush = 0.1, .megabytes = 21, .ios = 200 },
	},
};

static void add_device(struct sample *sample, const struct synthetic *machine,
		       const struct synthetic_level *spec)
{
	double seconds = sample->seconds;

	sample->usage.submitted_write_bytes = (uint64_t)(spec->megabytes * 1e6 * seconds);
	sample->usage.limits.write_bytes = machine->io_max_megabytes * 1e6;
	if (machine->no_counters)
		return;
	sample->usage.device = (struct device_usage){
		.source = COUNTERS_DEVICE,
		.write_bytes = sample->usage.submitted_write_bytes,
		.writes = (uint64_t)(spec->ios * seconds),
		.busy_seconds = spec->device_busy * seconds,
		.wait_seconds = spec->device_busy * seconds,
		.has_lock_counters = spec->driver_lock > 0,
		.lock_wait_seconds = spec->driver_lock * spec->cpus * seconds,
		.handover_seconds = spec->handover * seconds,
	};
}

static void add_sample(struct level *level, const struct synthetic *machine,
		       const struct synthetic_level *spec, double seconds)
{
	struct sample *sample = ARRAY_APPEND(level->samples, level->nr_samples);
	double taken = spec->cpus + spec->helper + spec->foreign + spec->steal;
	double growth = machine->no_calibration ? 0 : fmax(spec->calibration, 1);

	*sample = (struct sample){
		.seconds = seconds,
		.work_seconds = seconds * (1 - spec->flush),
		.flush_seconds = seconds * spec->flush,
		.ops = (uint64_t)spec->n * SYNTHETIC_OPS,
		.payload_bytes = (uint64_t)spec->n * SYNTHETIC_BYTES,
		.usage = {
			.user_seconds = 0.25 * spec->cpus * seconds,
			.system_seconds = 0.75 * spec->cpus * seconds,
			.runnable_seconds = spec->runnable * seconds,
			.helper_seconds = spec->helper * seconds,
			.busiest_helper_seconds = spec->helper * seconds / fmax(spec->threads, 1),
			.foreign_seconds = spec->foreign * seconds,
			.steal_seconds = spec->steal * seconds,
			.idle_seconds = fmax(machine->cpus - taken, 0) * seconds,
		},
		.calibration = { 1e-5 * growth, 1e-4 * growth },
	};
	string_set(&sample->usage.busiest_helper, "jbd2/sda-8");
	add_device(sample, machine, spec);
}

static void add_trace(struct level *level, const struct synthetic_level *spec)
{
	struct trace *trace = level->trace = alloc_grow(NULL, 0, sizeof(*trace));
	struct site *site;

	*trace = (struct trace){
		.seconds = 1,
		.cpu_seconds = spec->cpus,
		.has_waits = true,
		.profile_samples = 1000,
		.profile_spin_share = spec->spinning,
		.spin_seconds = spec->spinning * spec->cpus,
		.sleep_seconds = spec->sleeping * spec->n,
	};
	site = ARRAY_APPEND(trace->sites, trace->nr_sites);
	string_set(&site->name, "path_openat");
	site->seconds = trace->spin_seconds + trace->sleep_seconds;
}

struct run *synthetic_run(struct result *result, const struct synthetic *machine)
{
	struct run *run = ARRAY_APPEND(result->runs, result->nr_runs);
	double noise = machine->noise > 0 ? machine->noise : 0.01;

	result->environment.allowed_cpus = machine->cpus;
	result->environment.online_cpus = machine->online_cpus ?: machine->cpus;
	result->environment.cpu_quota = machine->quota;
	string_set(&run->target.kind, "device");
	string_set(&run->target.fs, "ext4");
	run->raw.ios_per_s = machine->raw_ios;
	run->raw.latency.p50 = machine->raw_latency;
	for (size_t i = 0; i < 4 && machine->levels[i].n; i++) {
		const struct synthetic_level *spec = &machine->levels[i];
		struct level *level = run_level(run, spec->n, "files");
		double seconds = spec->n / (spec->scaling > 0 ? spec->scaling : 1);

		add_sample(level, machine, spec, seconds * (1 + noise));
		add_sample(level, machine, spec, seconds);
		add_sample(level, machine, spec, seconds * (1 - noise));
		if (spec->traced)
			add_trace(level, spec);
		if (machine->raw_megabytes > 0)
			*ARRAY_APPEND(run->raw.levels, run->raw.nr_levels) = (struct raw_level){
				.concurrency = spec->n,
				.write_bytes_per_s = machine->raw_megabytes * 1e6,
				.read_bytes_per_s = machine->raw_megabytes * 2e6,
			};
	}
	return run;
}

struct result *synthetic_result(const struct synthetic *machine)
{
	struct result *result = result_new("extract");

	synthetic_run(result, machine);
	analysis_run(result);
	return result;
}
