// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/stats/resources.h"

#include "bench/analysis/stats/summary.h"
#include "bench/result/facts.h"

#define SATURATED 0.8 /* of the device's capacity */
/* An idle journal's commits are less than these, each second. */
#define FEWEST_IOS 10
#define FEWEST_BYTES 1e6
#define BUSY_SHARE 0.15 /* of the CPUs, taken by other programs or the hypervisor */
#define LEAST_FOREIGN_SECONDS 0.05 /* the kernel counts them in hundredths */

#define METRIC(name, dividend, divisor)                                 \
	static double name(const struct sample *s)                      \
	{                                                               \
		return quotient((double)(dividend), (double)(divisor)); \
	}

METRIC(compute_cost, measured(s->calibration.compute_seconds), 1)
METRIC(memory_cost, measured(s->calibration.memory_seconds), 1)
METRIC(cpu_per_op, sample_work_cpu_seconds(s), s->ops)
METRIC(write_ios, s->usage.device.writes, s->seconds)
METRIC(read_ios, s->usage.device.reads, s->seconds)
METRIC(write_rate, sample_written_bytes(s), s->seconds)
METRIC(read_rate, sample_read_bytes(s), s->seconds)
METRIC(latency_share, s->usage.limits.latency_seconds, s->latency.mean)

double sample_work_cpu_seconds(const struct sample *sample)
{
	const struct usage *usage = &sample->usage;

	return fmax(usage->user_seconds + usage->system_seconds - usage->flush_cpu_seconds, 0);
}

static double share_of_io_max(const struct level *level)
{
	const struct device_limits *limits = &level->samples[0].usage.limits;

	return fmax(fmax(quotient(level_median(level, write_rate), limits->write_bytes),
			 quotient(level_median(level, read_rate), limits->read_bytes)),
		    fmax(quotient(level_median(level, write_ios), limits->writes),
			 quotient(level_median(level, read_ios), limits->reads)));
}

/* A call that returns sooner than the set latency was served by a cache. */
static double share_of_throttle(const struct level *level, double bytes_per_s)
{
	double latency = level_median(level, latency_share);

	return fmax(quotient(bytes_per_s, level->samples[0].usage.limits.bytes),
		    latency <= 1 ? latency : NAN);
}

/* A short raw test gets a burst past io.max, so the limit itself is the better measure. */
struct device_load device_load(const struct run *run, const struct level *level)
{
	const struct level_summary *summary = &level->derived;
	double bytes = level_median(level, write_rate) + level_median(level, read_rate);
	double io_max = share_of_io_max(level), throttle = share_of_throttle(level, bytes);
	struct device_load load = {
		.share = fmax(summary->share_of_raw_bandwidth, summary->share_of_raw_ios),
		.is_used = level->samples[0].usage.device.source == COUNTERS_UNAVAILABLE
				   ? !run_is_in_memory(run)
				   : summary->device_ios_per_s > FEWEST_IOS || bytes > FEWEST_BYTES,
	};

	if (load.share == summary->share_of_raw_ios &&
	    load.share != summary->share_of_raw_bandwidth)
		load.capacity = CAPACITY_IO_RATE;
	if (io_max > 0 && !(io_max < fmin(load.share, SATURATED))) {
		load.share = io_max;
		load.capacity = CAPACITY_IO_MAX;
	}
	if (throttle >= SATURATED && !(io_max > throttle)) {
		load.share = throttle;
		load.capacity = CAPACITY_THROTTLE;
	}
	load.is_saturated = load.is_used && load.share >= SATURATED;
	load.is_at_set_limit = load.is_saturated && (load.capacity == CAPACITY_IO_MAX ||
						     load.capacity == CAPACITY_THROTTLE);
	return load;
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

	return fmin(quotient(streaming + user, sample_work_cpu_seconds(sample)), 1);
}

double calibration_growth(const struct level *level, const struct level *one)
{
	double compute =
		quotient(level_median(level, compute_cost), level_median(one, compute_cost));
	double memory = quotient(level_median(level, memory_cost), level_median(one, memory_cost));

	return fmax(fmax(compute, 1 + (memory - 1) * level_median(one, memory_share)), 1);
}

double cpu_time_noise(const struct level *level)
{
	return quotient(level_range(level, cpu_per_op).high, level_median(level, cpu_per_op)) - 1;
}

double notable_cpus(const struct result *result, double foreign_seconds, double seconds)
{
	double cpus = fmin(quotient(foreign_seconds, seconds), result->environment.allowed_cpus);

	return foreign_seconds >= LEAST_FOREIGN_SECONDS &&
			       cpus >= BUSY_SHARE * result->environment.allowed_cpus
		       ? cpus
		       : 0;
}

static double most_taken(const struct result *result, const struct run *run, sample_metric *cpus)
{
	double most = 0;

	for (size_t i = 0; i < run->nr_levels; i++) {
		const struct level *level = &run->levels[i];
		double seconds = level->derived.seconds * (double)level->nr_samples;

		most = fmax(most,
			    notable_cpus(result, level_median(level, cpus) * seconds, seconds));
	}
	return most;
}

double run_foreign_cpus(const struct result *result, const struct run *run)
{
	return most_taken(result, run, sample_foreign_cpus);
}

double run_stolen_cpus(const struct result *result, const struct run *run)
{
	return most_taken(result, run, sample_stolen_cpus);
}
