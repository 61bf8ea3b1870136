// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats/summary.h"

/* Less than these would be shown as zero, or as next to nothing. */
#define LEAST_FLUSH_SECONDS 0.0005
#define LEAST_FLUSH_SHARE 0.01
#define LEAST_SHARE_OF_RAW 0.005

struct series level_series(const struct level *level, sample_metric *metric)
{
	struct series series = { 0 };

	for (size_t i = 0; i < level->nr_samples; i++)
		series_add(&series, metric(&level->samples[i]));
	return series;
}

double level_median(const struct level *level, sample_metric *metric)
{
	return series_take_median(level_series(level, metric));
}

struct range level_range(const struct level *level, sample_metric *metric)
{
	struct series series = level_series(level, metric);
	struct range range = series_ordinary(&series);

	series_release(&series);
	return range;
}

double sample_pace(const struct sample *sample)
{
	return sample->seconds / fmax((double)sample->ops, 1);
}

struct sample *level_median_sample(const struct level *level)
{
	struct series paces = level_series(level, sample_pace);
	struct sample *median = NULL;

	for (size_t i = 0; paces.count && i < level->nr_samples && !median; i++)
		if (sample_pace(&level->samples[i]) == paces.values[(paces.count - 1) / 2])
			median = &level->samples[i];
	series_release(&paces);
	return median;
}

const struct level *run_one_worker(const struct run *run)
{
	bool found = run->nr_levels && run->levels[0].concurrency == 1 && run->levels[0].nr_samples;

	return found ? &run->levels[0] : NULL;
}

double usable_cpus(const struct environment *environment)
{
	return fmin(measured(environment->allowed_cpus), measured(environment->cpu_quota));
}

double level_trace_slowdown(const struct level *level)
{
	const struct trace *trace = level->trace;

	return trace ? quotient(trace->seconds, (double)trace->ops) * level->derived.ops_per_s
		     : NAN;
}

static double interpolate(double below, double above, double part)
{
	return measured(measured(below) * (1 - part) + measured(above) * part);
}

struct raw_level raw_at(const struct raw *raw, unsigned int concurrency)
{
	const struct raw_level *below = NULL, *above = NULL;
	double part = 0;

	for (size_t i = 0; i < raw->nr_levels; i++) {
		const struct raw_level *level = &raw->levels[i];
		unsigned int n = level->concurrency;

		if (n <= concurrency && (!below || n > below->concurrency))
			below = level;
		if (n >= concurrency && (!above || n < above->concurrency))
			above = level;
	}
	below = below ? below : above;
	above = above ? above : below;
	if (!below)
		return (struct raw_level){ concurrency, NAN, NAN, NAN, NAN, NAN };
	if (above->concurrency > below->concurrency)
		part = (double)(concurrency - below->concurrency) /
		       (above->concurrency - below->concurrency);
	return (struct raw_level){
		concurrency,
		interpolate(below->write_bytes_per_s, above->write_bytes_per_s, part),
		interpolate(below->read_bytes_per_s, above->read_bytes_per_s, part),
		interpolate(below->overwrite_bytes_per_s, above->overwrite_bytes_per_s, part),
		interpolate(below->write_ios_per_s, above->write_ios_per_s, part),
		interpolate(below->read_ios_per_s, above->read_ios_per_s, part),
	};
}

/* Where the driver counts nothing, what the process was charged for is a lower bound. */
static double device_bytes(const struct sample *sample, uint64_t counted, uint64_t charged)
{
	enum counter_source source = sample->usage.device.source;
	bool by_driver = source == COUNTERS_DEVICE || source == COUNTERS_MDRAM;

	return (double)(by_driver || counted > charged ? counted : charged);
}

double sample_written_bytes(const struct sample *sample)
{
	return device_bytes(sample, sample->usage.device.write_bytes,
			    sample->usage.submitted_write_bytes);
}

double sample_read_bytes(const struct sample *sample)
{
	return device_bytes(sample, sample->usage.device.read_bytes,
			    sample->usage.submitted_read_bytes);
}

double sample_stolen_cpus(const struct sample *sample)
{
	return quotient(sample->usage.steal_seconds, sample->seconds);
}

double sample_foreign_cpus(const struct sample *sample)
{
	return quotient(sample->usage.foreign_seconds, sample->seconds);
}

static struct raw_pass raw_writes(const struct raw_level *raw)
{
	if (raw->overwrite_bytes_per_s > 0)
		return (struct raw_pass){ "overwrite", raw->overwrite_bytes_per_s };
	return (struct raw_pass){ "write", raw->write_bytes_per_s };
}

struct raw_pass raw_pass_like(const struct raw *raw, const struct level *level)
{
	struct raw_level at = raw_at(raw, level->concurrency);

	if (level_median(level, sample_read_bytes) > level_median(level, sample_written_bytes))
		return (struct raw_pass){ "read", at.read_bytes_per_s };
	return raw_writes(&at);
}

static struct phase_summary figures_of(const struct phase *phase, double scale)
{
	return (struct phase_summary){
		.seconds = phase->seconds * scale,
		.user_seconds = phase->user_seconds * scale,
		.system_seconds = phase->system_seconds * scale,
		.ops_per_s = quotient((double)phase->ops, phase->seconds),
		.payload_bytes_per_s = quotient((double)phase->payload_bytes, phase->seconds),
	};
}

struct series phase_series(const struct level *level, const char *name, size_t figure, uint64_t ops)
{
	struct series series = { 0 };

	for (size_t i = 0; i < level->nr_samples; i++) {
		const struct sample *sample = &level->samples[i];
		const struct phase total = { .seconds = sample->seconds,
					     .user_seconds = sample->usage.user_seconds,
					     .system_seconds = sample->usage.system_seconds,
					     .ops = sample->ops,
					     .payload_bytes = sample->payload_bytes };
		const struct phase *phase = name ? sample_find_phase(sample, name) : &total;
		struct phase_summary figures;

		if (!phase)
			continue;
		figures = figures_of(phase, ops ? quotient((double)ops, (double)phase->ops) : 1);
		series_add(&series, *(const double *)((const char *)&figures + figure));
	}
	return series;
}

struct phase_summary summarise_phase(const struct level *level, const char *name)
{
#define MEDIAN(member) .member = series_take_median(phase_series(level, name, PHASE(member), 0))
	return (struct phase_summary){ MEDIAN(seconds), MEDIAN(user_seconds),
				       MEDIAN(system_seconds), MEDIAN(ops_per_s),
				       MEDIAN(payload_bytes_per_s) };
#undef MEDIAN
}

static void summarise_phases(struct level *level)
{
	struct level_summary *summary = &level->derived;
	struct phase_summary total = summarise_phase(level, NULL);

	summary->user_seconds = total.user_seconds;
	summary->system_seconds = total.system_seconds;
	for (size_t i = 0; level->nr_samples && i < level->samples[0].nr_phases; i++) {
		const char *name = level->samples[0].phases[i].name;
		struct phase_summary *phase = ARRAY_APPEND(summary->phases, summary->nr_phases);

		*phase = summarise_phase(level, name);
		string_set(&phase->name, "%s", name);
	}
}

static double cpu_seconds(const struct sample *sample)
{
	return sample->usage.user_seconds + sample->usage.system_seconds +
	       sample->usage.helper_seconds;
}

static double busy_cpus(const struct sample *sample)
{
	return quotient(cpu_seconds(sample), sample->seconds);
}

static double cpu_seconds_per_op(const struct sample *sample)
{
	return quotient(cpu_seconds(sample), (double)sample->ops);
}

struct totals {
	double samples, seconds, work_seconds, flush_seconds;
	double ops, payload_bytes, path_components, device_bytes;
	double read_bytes, written_bytes, reads, writes;
	double syncs;
	struct direction read, write; /* of a mix */
};

static void totals_add(struct totals *totals, const struct sample *sample)
{
	const struct device_usage *device = &sample->usage.device;
	double known = device->source == COUNTERS_UNAVAILABLE ? NAN : 1;

	totals->samples++;
	totals->seconds += sample->seconds;
	totals->work_seconds += sample->work_seconds;
	totals->flush_seconds += sample->flush_seconds;
	totals->ops += (double)sample->ops;
	totals->payload_bytes += (double)sample->payload_bytes;
	totals->syncs += (double)sample->syncs;
	totals->read.ops += sample->read.ops;
	totals->read.payload_bytes += sample->read.payload_bytes;
	totals->write.ops += sample->write.ops;
	totals->write.payload_bytes += sample->write.payload_bytes;
	totals->path_components += (double)sample->path_components;
	totals->device_bytes += known * ((double)device->read_bytes + (double)device->write_bytes);
	totals->read_bytes += sample_read_bytes(sample);
	totals->written_bytes += sample_written_bytes(sample);
	totals->reads += known * (double)device->reads;
	totals->writes += known * (double)device->writes;
}

/* Times and rates all come from the median sample, or the middle two, so that they add up. */
static struct totals middle_totals(const struct level *level)
{
	struct series paces = level_series(level, sample_pace);
	struct totals totals = { 0 };

	for (size_t i = 0; paces.count && i < level->nr_samples; i++) {
		double own = sample_pace(&level->samples[i]);

		if (own >= paces.values[(paces.count - 1) / 2] &&
		    own <= paces.values[paces.count / 2])
			totals_add(&totals, &level->samples[i]);
	}
	series_release(&paces);
	return totals;
}

static void mark_samples(struct level *level)
{
	struct series paces = level_series(level, sample_pace);
	struct range ordinary = series_ordinary(&paces);

	level->derived.has_outlier = level->derived.has_too_short = false;
	for (size_t i = 0; i < level->nr_samples; i++) {
		struct sample *sample = &level->samples[i];

		sample->derived.outlier =
			sample_pace(sample) < ordinary.low || sample_pace(sample) > ordinary.high;
		sample->derived.too_short = sample->seconds < SHORTEST_SAMPLE_SECONDS;
		level->derived.has_outlier |= sample->derived.outlier;
		level->derived.has_too_short |= sample->derived.too_short;
		sample->derived.mixes = sample->read.ops || sample->write.ops;
		sample->derived.busy_cpus = busy_cpus(sample);
		sample->derived.ops_per_s = quotient((double)sample->ops, sample->seconds);
		sample->derived.payload_bytes_per_s =
			quotient((double)sample->payload_bytes, sample->seconds);
	}
	level->derived.spread = series_spread(&paces);
	series_release(&paces);
}

/* Reads are set against reads, and writes against writes. The lesser kind may lack a figure. */
static double share_of_rates(double seconds, double reads, double read_rate, double writes,
			     double write_rate)
{
	double reading = quotient(quotient(reads, seconds), read_rate);
	double writing = quotient(quotient(writes, seconds), write_rate);

	return reads > writes ? reading + fmax(writing, 0) : writing + fmax(reading, 0);
}

/* The table and the verdict both show these, and no other ratio to the raw test. */
static void set_share_of_raw(const struct raw *raw, struct level *level, const struct totals *own)
{
	struct raw_level at = raw_at(raw, level->concurrency);
	struct level_summary *summary = &level->derived;
	double write_ios = at.write_ios_per_s > 0 ? at.write_ios_per_s : raw->ios_per_s;
	bool counted = isfinite(own->device_bytes);
	double bandwidth = share_of_rates(own->seconds, own->read_bytes, at.read_bytes_per_s,
					  own->written_bytes, raw_writes(&at).bytes_per_s);
	double ios =
		share_of_rates(own->seconds, own->reads, at.read_ios_per_s, own->writes, write_ios);
	double share = fmax(bandwidth, ios);

	summary->share_of_raw_bandwidth = counted ? bandwidth : measured(bandwidth);
	summary->share_of_raw_ios = ios;
	summary->share_of_raw = counted && share <= LARGEST_SHARE_OF_RAW ? share : NAN;
}

static struct direction_summary rates_of(const struct direction *direction, double seconds)
{
	return (struct direction_summary){
		.ops_per_s = quotient((double)direction->ops, seconds),
		.payload_bytes_per_s = quotient((double)direction->payload_bytes, seconds),
	};
}

static void summarise_level(const struct run *run, struct level *level, const struct totals *one)
{
	struct totals own = middle_totals(level);
	struct level_summary *summary = &level->derived;

	summary->seconds = quotient(own.seconds, own.samples);
	summary->work_seconds = quotient(own.work_seconds, own.samples);
	summary->flush_seconds = quotient(own.flush_seconds, own.samples);
	summary->ops_per_s = quotient(own.ops, own.seconds);
	summary->payload_bytes_per_s = quotient(own.payload_bytes, own.seconds);
	summary->path_components_per_s = quotient(measured(own.path_components), own.seconds);
	summary->syncs_per_s = quotient(measured(own.syncs), own.seconds);
	summary->mixes = own.read.ops || own.write.ops;
	summary->read = rates_of(&own.read, own.seconds);
	summary->write = rates_of(&own.write, own.seconds);
	summary->device_bytes_per_s = quotient(own.device_bytes, own.seconds);
	summary->device_ios_per_s = quotient(own.reads + own.writes, own.seconds);
	set_share_of_raw(&run->raw, level, &own);
	summary->raw_pass = raw_pass_like(&run->raw, level);
	summary->effective_concurrency =
		quotient(summary->ops_per_s, quotient(one->ops, one->seconds));
	summary->work_effective_concurrency = quotient(quotient(own.ops, own.work_seconds),
						       quotient(one->ops, one->work_seconds));
	summary->slowdown_per_worker = quotient(level->concurrency, summary->effective_concurrency);
	summary->busy_cpus = level_median(level, busy_cpus);
	summary->cpu_seconds_per_op = level_median(level, cpu_seconds_per_op);
	mark_samples(level);
	summarise_phases(level);
}

/* Each worker needs as many CPUs as one keeps busy alone, with its kernel threads. */
static void set_ideal(const struct environment *environment, struct run *run)
{
	const struct level *one = run_one_worker(run);
	double most = one ? quotient(usable_cpus(environment), one->derived.busy_cpus) : NAN;

	for (size_t i = 0; i < run->nr_levels; i++)
		run->levels[i].derived.ideal_concurrency =
			fmin(run->levels[i].concurrency, most < 1 ? 1 : most);
}

/* The amount of work then differs from one sample to the next, and the time does not. */
static bool runs_for_set_time(const struct level *level)
{
	for (size_t i = 1; i < level->nr_samples; i++)
		if (level->samples[i].ops != level->samples[0].ops)
			return true;
	return false;
}

static unsigned int classify_work(const struct run *run)
{
	unsigned int work = run->nr_levels > 1 ? WORK_HAS_LEVELS : 0;

	for (size_t i = 0; i < run->nr_levels; i++) {
		const struct level_summary *level = &run->levels[i].derived;

		if (level->flush_seconds >
		    fmax(LEAST_FLUSH_SECONDS, LEAST_FLUSH_SHARE * level->seconds))
			work |= WORK_FLUSHES | WORK_LOADS_DEVICE | WORK_TAKES_OWN_TIME;
		if (!runs_for_set_time(&run->levels[i]))
			work |= WORK_TAKES_OWN_TIME;
		/* Work that outran the raw test has no share_of_raw. */
		if (level->share_of_raw > LEAST_SHARE_OF_RAW ||
		    fmax(level->share_of_raw_bandwidth, level->share_of_raw_ios) > 1)
			work |= WORK_LOADS_DEVICE;
		if (level->payload_bytes_per_s > 0)
			work |= WORK_MOVES_BYTES;
		if (level->path_components_per_s > level->ops_per_s)
			work |= WORK_COUNTS_COMPONENTS;
	}
	return work & WORK_LOADS_DEVICE ? work : work | WORK_IN_CACHE;
}

static void keep_best(double *best, double value)
{
	*best = fmax(*best, measured(value));
}

static void summarise_raw(struct raw *raw)
{
	struct raw_level alone = raw_at(raw, 1);

	raw->derived.one_writer = raw_writes(&alone);
	raw->derived.write_bytes_per_s = raw->derived.read_bytes_per_s = NAN;
	raw->derived.overwrite_bytes_per_s = NAN;
	raw->derived.write_ios_per_s = raw->derived.read_ios_per_s = NAN;
	for (size_t i = 0; i < raw->nr_levels; i++) {
		const struct raw_level *level = &raw->levels[i];

		keep_best(&raw->derived.write_bytes_per_s, level->write_bytes_per_s);
		keep_best(&raw->derived.read_bytes_per_s, level->read_bytes_per_s);
		keep_best(&raw->derived.overwrite_bytes_per_s, level->overwrite_bytes_per_s);
		keep_best(&raw->derived.write_ios_per_s, level->write_ios_per_s);
		keep_best(&raw->derived.read_ios_per_s, level->read_ios_per_s);
	}
	raw->derived.latency_seconds = measured(raw->latency.p50);
}

void summary_fill(const struct environment *environment, struct run *run)
{
	struct totals one = { 0 };

	if (run_one_worker(run))
		one = middle_totals(run_one_worker(run));
	summarise_raw(&run->raw);
	for (size_t i = 0; i < run->nr_levels; i++)
		summarise_level(run, &run->levels[i], &one);
	set_ideal(environment, run);
	run->derived.work = classify_work(run);
}
