// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/evidence.h"

#include "bench/analysis/summary.h"
#include "bench/result/facts.h"

/* Fewer profile samples than this give shares too coarse to go by. */
#define FEWEST_PROFILE_SAMPLES 50
#define LARGE_PHASE 0.4 /* of the CPU time */

static double own_cpu(const struct sample *sample)
{
	return sample->usage.user_seconds + sample->usage.system_seconds;
}

static double work_cpu(const struct sample *sample)
{
	return own_cpu(sample) - sample->usage.flush_cpu_seconds;
}

#define METRIC(name, dividend, divisor)                                 \
	static double name(const struct sample *s)                      \
	{                                                               \
		return quotient((double)(dividend), (double)(divisor)); \
	}

METRIC(rate, s->ops, s->seconds)
METRIC(flush_cpus, s->usage.flush_cpu_seconds + s->usage.helper_seconds, s->flush_seconds)
METRIC(own_cpus, measured(own_cpu(s)), s->seconds)
METRIC(work_cpus, measured(work_cpu(s)), s->work_seconds)
METRIC(work_cpu_per_op, measured(work_cpu(s)), s->ops)
METRIC(unblocked_workers, work_cpu(s) + s->usage.runnable_seconds, s->work_seconds)
METRIC(queued_workers, s->usage.runnable_seconds, s->work_seconds)
METRIC(idle_cpus, s->usage.idle_seconds, s->seconds)
METRIC(stolen_cpus, s->usage.steal_seconds, s->seconds)
METRIC(foreign_cpus, s->usage.foreign_seconds, s->seconds)
METRIC(helper_use, s->usage.busiest_helper_seconds, s->seconds)
METRIC(throttled, s->usage.throttled_periods, s->usage.quota_periods)
METRIC(compute_cost, measured(s->calibration.compute_seconds), 1)
METRIC(memory_cost, measured(s->calibration.memory_seconds), 1)
METRIC(device_busy, s->usage.device.busy_seconds, s->seconds)
METRIC(device_queue, s->usage.device.wait_seconds, s->seconds)
METRIC(write_ios, s->usage.device.writes, s->seconds)
METRIC(read_ios, s->usage.device.reads, s->seconds)
METRIC(driver_lock, s->usage.device.lock_wait_seconds, own_cpu(s) + s->usage.helper_seconds)
METRIC(write_rate, sample_written_bytes(s), s->seconds)
METRIC(read_rate, sample_read_bytes(s), s->seconds)

double evidence_usable_cpus(const struct environment *environment)
{
	return fmin(measured(environment->allowed_cpus), measured(environment->cpu_quota));
}

static void gather_helper(struct evidence *evidence)
{
	const struct level *level = evidence->level;

	evidence->helper_use = level_median(level, helper_use);
	for (size_t i = 0; i < level->nr_samples && !evidence->helper; i++)
		if (helper_use(&level->samples[i]) >= evidence->helper_use)
			evidence->helper = level->samples[i].usage.busiest_helper;
}

/* Kernel threads are not charged to a quota, and count only if they ran on the allowed CPUs. */
static void gather_cpus(struct evidence *evidence, const struct environment *environment)
{
	const struct level *level = evidence->level;
	double allowed = measured(environment->allowed_cpus), own = level_median(level, own_cpus);
	double stolen = level_median(level, stolen_cpus);
	double occupied = allowed - stolen - level_median(level, idle_cpus);
	double busy = fmax(own, fmin(level->derived.busy_cpus, occupied));

	evidence->cpus = allowed - stolen;
	evidence->busy_cpus = busy;
	evidence->under_quota = measured(environment->cpu_quota) < evidence->cpus;
	if (evidence->under_quota) {
		evidence->cpus = environment->cpu_quota;
		evidence->busy_cpus = own;
	}
	evidence->cpu_use = quotient(evidence->busy_cpus, evidence->cpus);
	evidence->work_cpu_use = quotient(level_median(level, work_cpus), evidence->cpus);
	evidence->queueing = quotient(level_median(level, queued_workers), evidence->cpus);
	evidence->throttled = level_median(level, throttled);
	evidence->stolen = stolen / allowed;
	evidence->foreign = level_median(level, foreign_cpus) / allowed;
	evidence->flush = quotient(level->derived.flush_seconds, level->derived.seconds);
	evidence->flush_cpus = level_median(level, flush_cpus);
	evidence->waiting = 1 - quotient(own, fmin(evidence->workers, evidence->cpus));
	evidence->blocked = 1 - level_median(level, unblocked_workers) / evidence->workers;
}

/* A short raw test gets a burst past io.max, so the limit itself is the better measure. */
static void gather_io_limits(struct evidence *evidence)
{
	const struct level *level = evidence->level;
	const struct device_limits *limits = &level->samples[0].usage.limits;
	double bandwidth = fmax(quotient(level_median(level, write_rate), limits->write_bytes),
				quotient(level_median(level, read_rate), limits->read_bytes));
	double iops = fmax(quotient(level_median(level, write_ios), limits->writes),
			   quotient(level_median(level, read_ios), limits->reads));
	double use = fmax(bandwidth, iops);

	evidence->under_io_limit =
		use > 0 && !(use < fmax(evidence->bandwidth_use, evidence->iops_use));
	if (evidence->under_io_limit) {
		evidence->bandwidth_use = bandwidth;
		evidence->iops_use = iops;
	}
}

static void gather_device(struct evidence *evidence, const struct run *run)
{
	const struct level *level = evidence->level;
	enum counter_source source = level->samples[0].usage.device.source;
	double writes = level_median(level, write_rate), reads = level_median(level, read_rate);
	double ios = level->derived.device_ios_per_s;

	evidence->has_counters = source != COUNTERS_UNAVAILABLE;
	/* A journal's idle commits are not the workload's I/O. */
	evidence->touches_device =
		evidence->has_counters ? ios > 10 || writes + reads > 1e6 : !run_is_in_memory(run);
	evidence->bandwidth_use = level->derived.share_of_raw_bandwidth;
	evidence->iops_use = level->derived.share_of_raw_ios;
	/* Some kernels undercount busy time, so I/Os times their latency is a second estimate. */
	evidence->occupancy = ios * run->raw.derived.latency_seconds;
	if (source == COUNTERS_DEVICE)
		evidence->occupancy =
			fmax(level_median(level, device_busy),
			     fmin(level_median(level, device_queue), fmax(evidence->occupancy, 0)));
	if (evidence->occupancy > 1)
		evidence->occupancy = 1;
}

static double growth(const struct level *level, const struct level *one, sample_metric *metric)
{
	return one ? quotient(level_median(level, metric), level_median(one, metric)) : NAN;
}

/*
 * The share of the CPU time that a saturated memory bus could slow down. A byte of payload crosses
 * the bus about three times; what a program does in user space is not known.
 */
static double memory_share(const struct sample *sample)
{
	double streaming = 3 * (double)sample->payload_bytes / CALIBRATION_MEMORY_BYTES *
			   sample->calibration.memory_seconds;
	double user = sample->usage.user_seconds > sample->usage.system_seconds
			      ? sample->usage.user_seconds
			      : 0;

	return fmin(quotient(streaming + user, work_cpu(sample)), 1);
}

static double fastest_growth(const struct level *level, const struct level *one,
			     sample_metric *metric)
{
	return quotient(level_range(level, metric).low, level_range(one, metric).low);
}

static double calibration_growth(const struct level *level, const struct level *one,
				 double (*grown)(const struct level *, const struct level *,
						 sample_metric *))
{
	double memory, slower;

	if (!one)
		return NAN;
	memory = 1 + (grown(level, one, memory_cost) - 1) * level_median(one, memory_share);
	slower = fmax(grown(level, one, compute_cost), memory);
	return slower < 1 ? 1 : slower;
}

static double phase_cpu_per_op(const struct phase *phase)
{
	return quotient(phase->user_seconds + phase->system_seconds, (double)phase->ops);
}

/* Phases that scale dilute one that does not. A large one stands for all if it grew more. */
static void prefer_phase(struct evidence *evidence, const struct level *one,
			 const struct phase_summary *phase, double *least)
{
	const struct level_summary *whole = &evidence->level->derived;
	struct series own = phase_series(evidence->level, phase->name, phase_cpu_per_op);
	struct series alone = phase_series(one, phase->name, phase_cpu_per_op);
	double grown = quotient(series_median(&own), series_median(&alone));
	double share = quotient(phase->user_seconds + phase->system_seconds,
				whole->user_seconds + whole->system_seconds);

	if (share >= LARGE_PHASE && grown > evidence->growth) {
		evidence->growth = grown;
		evidence->growth_phase = phase->name;
		*least = quotient(series_ordinary(&own).low, series_ordinary(&alone).high);
	}
	series_release(&own);
	series_release(&alone);
}

static void gather_growth(struct evidence *evidence, const struct level *one)
{
	const struct level *level = evidence->level;
	double least = NAN;

	evidence->growth = growth(level, one, work_cpu_per_op);
	evidence->calibration_growth = calibration_growth(level, one, growth);
	if (one)
		least = quotient(level_range(level, work_cpu_per_op).low,
				 level_range(one, work_cpu_per_op).high);
	for (size_t i = 0; one && i < level->derived.nr_phases; i++)
		prefer_phase(evidence, one, &level->derived.phases[i], &least);
	evidence->excess = evidence->growth / evidence->calibration_growth;
	evidence->least_excess = least / evidence->calibration_growth;
	evidence->most_excess =
		fmax(evidence->excess,
		     evidence->growth / calibration_growth(level, one, fastest_growth));
}

static void gather_locks(struct evidence *evidence)
{
	const struct level *level = evidence->level;
	const struct trace *trace = level->trace;

	evidence->driver_lock = evidence->spinning = evidence->locking = evidence->sleeping = NAN;
	if (level->samples[0].usage.device.has_lock_counters)
		evidence->driver_lock = level_median(level, driver_lock);
	if (!trace || trace->unavailable)
		return;
	if (trace->profile_samples >= FEWEST_PROFILE_SAMPLES) {
		evidence->spinning = fmax(trace->profile_spin_share,
					  quotient(trace->spin_seconds, trace->cpu_seconds));
		evidence->locking = trace->profile_lock_share;
	}
	if (trace->has_waits)
		evidence->sleeping =
			quotient(trace->sleep_seconds, trace->seconds * evidence->workers);
	if (trace->nr_sites)
		evidence->lock_site = trace->sites[0].function;
}

/*
 * The median of five samples or more does not hang on the fastest or the slowest quarter. The range
 * of the others stands for the spread if it is less.
 */
static double noise(const struct level *level)
{
	struct series rates = level_series(level, rate);
	double spread = level->derived.spread;
	size_t cut = rates.count / 4;

	if (rates.count >= 5)
		spread = fmin(spread,
			      quotient(rates.values[rates.count - 1 - cut] - rates.values[cut],
				       series_median(&rates)));
	series_release(&rates);
	return spread;
}

struct evidence evidence_gather(const struct result *result, const struct run *run,
				const struct level *level)
{
	const struct level *one = run_one_worker(run);
	struct evidence evidence = {
		.level = level,
		.workers = level->concurrency,
		.scaling = level->derived.effective_concurrency,
		.best_scaling =
			one ? quotient(level_range(level, rate).high, level_range(one, rate).high)
			    : NAN,
		.noise = fmax(noise(level), one ? noise(one) : NAN),
	};

	gather_cpus(&evidence, &result->environment);
	gather_helper(&evidence);
	gather_device(&evidence, run);
	gather_io_limits(&evidence);
	gather_growth(&evidence, one);
	gather_locks(&evidence);
	return evidence;
}
