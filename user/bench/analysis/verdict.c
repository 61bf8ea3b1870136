// SPDX-License-Identifier: GPL-2.0
/*
 * Each rule needs positive evidence, and between the thresholds of two rules there is a gap that
 * belongs to neither. Unknown evidence is NAN, so a rule that needs it does not fire.
 */
#include "bench/analysis/verdict.h"

#include "bench/analysis/cautions.h"
#include "bench/analysis/summary.h"
#include "bench/analysis/wording.h"
#include "lib/array.h"

#define LINEAR 0.8 /* of the ideal speed-up */
#define SATURATED 0.8 /* of a device's or a thread's capacity */
#define CPUS_SATURATED 0.85
#define DOMINANT 0.6 /* of the time, for one part of a sample to speak for the whole */
#define UNCONTENDED 0.05 /* of the time, spent on locks */
#define CONTENDED 0.08
#define HEAVILY_CONTENDED 0.2
#define GROWN 1.4 /* CPU time per operation, beyond the calibration's */
#define UNGROWN 1.2
#define NOISY 0.25 /* spread */
#define VERY_NOISY 0.4
#define DISTURBED 0.15 /* of the CPUs, taken by other programs */
#define PROPORTIONAL 0.7 /* of an experiment's cut, on a logarithmic scale */

static double device_use(const struct evidence *e)
{
	return fmax(e->bandwidth_use, e->iops_use);
}

/* A flush leaves CPUs idle. It may be a larger part if it is CPU work too, as on a RAM disk. */
static bool cpus_saturated(const struct evidence *e)
{
	double longest_flush = e->flush_cpus >= SATURATED ? DOMINANT : 1 - DOMINANT;
	double enough = e->queueing >= 0.3 && e->foreign < DISTURBED ? 0.7 : SATURATED;

	if (device_use(e) >= SATURATED)
		return e->cpu_use >= CPUS_SATURATED && !e->under_io_limit;
	return e->cpu_use >= CPUS_SATURATED ||
	       (e->work_cpu_use >= enough && e->flush < longest_flush);
}

/* How far the workers fall short of what their CPUs would allow; NAN without a one-worker level. */
static double shortfall(const struct judgement *j, const struct evidence *e)
{
	double best = fmax(e->scaling, j->top.scaling * fmin(e->cpus / j->top.workers, 1));

	return 1 - best / fmin(e->workers, fmax(e->cpus, 1));
}

/* Spinning matters less, the more of their time the workers spend off the CPUs. */
static double spin_weight(const struct evidence *e)
{
	return fmin(fmax(1 - e->waiting, 0) / DOMINANT, 1);
}

/* Sleeping costs nothing while others fill the CPUs, or while the device is behind anyway. */
static double traced_contention(const struct evidence *e)
{
	bool harmless = cpus_saturated(e) || (device_use(e) >= SATURATED && e->sleeping < 0.5);

	return fmax(e->spinning, 0) * spin_weight(e) + (harmless ? 0 : fmax(e->sleeping, 0));
}

/* Time on locks must explain a fair part of the shortfall, and more if CPUs are that short. */
static bool lock_time_convicts(const struct judgement *j, const struct evidence *e, double share,
			       double needed)
{
	if (e->cpus <= 1)
		needed += HEAVILY_CONTENDED;
	return share >= fmax(needed, shortfall(j, e) / 4) && !(shortfall(j, e) < UNCONTENDED);
}

/*
 * Growth alone convicts only if nothing else can explain it. Work that allocates memory or does
 * I/O has other reasons to slow down, so there a profile that shows no locks overrules it.
 */
static bool growth_convicts(const struct judgement *j, const struct evidence *e)
{
	bool cleared = j->fit.spinning + j->fit.locking < HEAVILY_CONTENDED && e->touches_device;

	return e->excess >= GROWN && e->least_excess >= UNGROWN && !cleared &&
	       e->level->nr_samples > 1 && e->waiting < 0.5 && !(e->foreign >= DISTURBED) &&
	       !(isnan(j->fit.spinning) && cautions_dirty_crossing(j->run) &&
		 cautions_dirty_crossing(j->run) <= e->workers);
}

static enum finding locks_at(const struct judgement *j, const struct evidence *e)
{
	/* The host may stop an emulated CPU while it holds a lock that all of them take. */
	double needed = j->result->environment.emulated ? HEAVILY_CONTENDED : CONTENDED;

	if (e->workers < 2 || j->result->environment.allowed_cpus == 1)
		return FINDING_UNDECIDED;
	if (e->driver_lock * spin_weight(e) >= 1.5 * HEAVILY_CONTENDED ||
	    lock_time_convicts(j, e, e->driver_lock * spin_weight(e), CONTENDED))
		return FINDING_DRIVER_LOCK;
	if (lock_time_convicts(j, e, traced_contention(e), needed) && !(e->foreign >= DISTURBED))
		return FINDING_TRACED_LOCK;
	/* With more workers than CPUs, switching and cache misses raise the CPU time too. */
	if (shortfall(j, e) > 1 - LINEAR && j->fit.least_excess >= UNGROWN && growth_convicts(j, e))
		return FINDING_CPU_GROWTH;
	return FINDING_UNDECIDED;
}

static enum finding rule_locks(struct judgement *j)
{
	enum finding finding = locks_at(j, &j->fit);

	if (!finding)
		return locks_at(j, &j->top);
	j->decisive = &j->fit;
	return finding;
}

static enum finding rule_too_short(struct judgement *j)
{
	return j->top.level->derived.seconds < SHORTEST_SAMPLE_SECONDS ? FINDING_TOO_SHORT
								       : FINDING_UNDECIDED;
}

/* A RAM disk is "busy" whenever a CPU copies for it, so the workers must be seen to wait. */
static bool workers_wait(const struct evidence *e)
{
	return e->waiting - e->foreign >= 0.3 && !cpus_saturated(e);
}

static enum finding rule_device_capacity(struct judgement *j)
{
	const struct evidence *e = &j->top;

	if (!workers_wait(e) || !(device_use(e) >= SATURATED))
		return FINDING_UNDECIDED;
	return e->iops_use == device_use(e) ? FINDING_IOPS : FINDING_BANDWIDTH;
}

static enum finding rule_helper(struct judgement *j)
{
	const struct evidence *e = &j->top;
	double needed = e->flush >= DOMINANT ? SATURATED * e->flush : SATURATED;

	if (cpus_saturated(e) || e->scaling >= LINEAR * e->workers)
		return FINDING_UNDECIDED;
	if (e->helper_use >= needed)
		return FINDING_HELPER;
	/* A work queue runs one thing at a time, but on changing threads, so no one of them shows it. */
	if (e->flush >= DOMINANT && e->flush_cpus >= 1 && !(device_use(e) >= DOMINANT))
		return FINDING_WRITEBACK;
	return FINDING_UNDECIDED;
}

/* Latency limits even a run that scales, so this comes before the rule for linear scaling. */
static enum finding rule_device_wait(struct judgement *j)
{
	const struct evidence *e = &j->top;

	if (!workers_wait(e) || e->cpu_use + e->foreign >= SATURATED)
		return FINDING_UNDECIDED;
	if (e->flush >= DOMINANT && (e->flush_cpus < DOMINANT || device_use(e) >= DOMINANT))
		return FINDING_FLUSH;
	if (e->occupancy >= SATURATED && e->helper_use < 0.5 && e->waiting >= 0.5)
		return FINDING_LATENCY;
	return FINDING_UNDECIDED;
}

static enum finding rule_one_level(struct judgement *j)
{
	return j->top.workers < 2 ? FINDING_ONE_LEVEL : FINDING_UNDECIDED;
}

/* Noise can make any run look linear; one that lacks the CPUs for it cannot be. */
static enum finding rule_linear(struct judgement *j)
{
	const struct evidence *e = &j->top;
	bool starved = cpus_saturated(e) && e->cpus < LINEAR * e->workers;
	double scaling = fmax(e->scaling, fmin(e->best_scaling, 1.15 * e->scaling));

	if (!(scaling >= LINEAR * e->workers) || starved)
		return FINDING_UNDECIDED;
	if (isnan(e->spinning) && e->waiting < 0.5 && e->most_excess > 1 / LINEAR)
		return FINDING_UNEXPLAINED_CPU;
	/* Interference only slows samples down, so agreement by the fastest outweighs some noise. */
	if (e->noise > (e->best_scaling >= LINEAR * e->workers ? VERY_NOISY : NOISY))
		return FINDING_NOISY;
	return FINDING_LINEAR;
}

static enum finding rule_disturbed(struct judgement *j)
{
	return j->top.foreign >= DISTURBED && !cpus_saturated(&j->top) ? FINDING_DISTURBED
								       : FINDING_UNDECIDED;
}

/* Whether the busy CPUs are known not to be spinning. */
static bool work_is_useful(const struct judgement *j)
{
	const struct evidence *e = &j->fit;

	if (j->result->environment.allowed_cpus == 1)
		return true;
	if (j->top.driver_lock >= UNCONTENDED || e->spinning >= HEAVILY_CONTENDED)
		return false;
	if (e->spinning < UNCONTENDED || (e->cpus <= 1 && isfinite(e->spinning)))
		return !(e->least_excess >= GROWN) || cpus_saturated(&j->one);
	return fmin(e->most_excess, e->growth) < UNGROWN && !(e->spinning >= CONTENDED);
}

static enum finding rule_cpus(struct judgement *j)
{
	const struct evidence *e = &j->top;
	double appetite = j->one.workers == 1 ? fmax(j->one.busy_cpus, 0) : 1;

	if (!cpus_saturated(e))
		return FINDING_UNDECIDED;
	if (!work_is_useful(j))
		return FINDING_UNEXPLAINED_CPU;
	/* If there is a CPU for all that the workers want, their number is not what is short. */
	if (e->workers * appetite < 1.15 * e->cpus && e->workers < 1.5 * e->cpus)
		return FINDING_UNDECIDED;
	return FINDING_CPUS;
}

static enum finding rule_noisy(struct judgement *j)
{
	if (isnan(j->top.scaling))
		return FINDING_ONE_LEVEL;
	return j->top.noise > NOISY ? FINDING_NOISY : FINDING_UNDECIDED;
}

/* Workers asleep beside idle CPUs, with the device and the helpers ruled out, wait for each other. */
static enum finding rule_blocked(struct judgement *j)
{
	const struct evidence *e = &j->top;
	bool device_clear = !e->touches_device || (device_use(e) < 0.5 && e->occupancy < 0.5 &&
						   !cautions_dirty_crossing(j->run));

	if (!(e->blocked >= 0.4 && e->work_cpu_use < DOMINANT))
		return FINDING_UNDECIDED;
	if (device_clear && e->helper_use < 0.5 && e->blocked - j->one.blocked >= 0.3 &&
	    e->scaling < DOMINANT * e->workers && !(e->throttled > 0))
		return FINDING_BLOCKED;
	return FINDING_UNEXPLAINED_WAIT;
}

static enum finding rule_remainder(struct judgement *j)
{
	const struct evidence *e = &j->top;

	if (e->flush >= 0.2 && e->work_cpu_use >= DOMINANT && !(e->excess >= UNGROWN))
		return FINDING_SPLIT;
	if (e->calibration_growth >= UNGROWN && e->excess < UNGROWN)
		return FINDING_SHARED_HARDWARE;
	return e->excess >= UNGROWN ? FINDING_UNEXPLAINED_CPU : FINDING_UNDECIDED;
}

static enum finding (*const rules[])(struct judgement *judgement) = {
	rule_too_short,	  rule_locks,	  rule_device_capacity, rule_helper,
	rule_device_wait, rule_one_level, rule_linear,		rule_disturbed,
	rule_cpus,	  rule_noisy,	  rule_blocked,		rule_remainder,
};

static void judge_experiment(const struct run *run, struct experiment *experiment)
{
	bool inverse = experiment->resource == RESOURCE_LATENCY;
	double capacity = inverse ? quotient(experiment->before, experiment->after)
				  : quotient(experiment->after, experiment->before);
	double throughput = NAN;

	for (size_t i = 0; !experiment->unavailable && i < run->nr_levels; i++)
		if (run->levels[i].concurrency == experiment->concurrency)
			throughput = quotient(measured(experiment->ops_per_s),
					      run->levels[i].derived.ops_per_s);
	experiment->derived.capacity_ratio = capacity;
	experiment->derived.throughput_ratio = throughput;
	experiment->derived.is_limit = capacity < 1 && throughput <= pow(capacity, PROPORTIONAL);
}

/* Whether throughput hardly fell in any of the experiments on the resource that was named. */
static bool is_contradicted(const struct run *run, enum bottleneck bottleneck)
{
	unsigned int cleared = 0;

	for (size_t i = 0; i < run->nr_experiments; i++) {
		const struct experiment *experiment = &run->experiments[i];
		bool on_cpus = experiment->resource == RESOURCE_CPUS;

		if (on_cpus == (bottleneck == BOTTLENECK_CPU))
			cleared += experiment->derived.throughput_ratio >
				   pow(experiment->derived.capacity_ratio, 1 - PROPORTIONAL);
	}
	return (bottleneck == BOTTLENECK_CPU && cleared >= 1) ||
	       (bottleneck == BOTTLENECK_DEVICE && cleared >= 2);
}

size_t verdict_fit_level(const struct environment *environment, const struct run *run)
{
	double cpus = ceil(evidence_usable_cpus(environment));
	size_t fit = 0;

	for (size_t i = 0; i < run->nr_levels; i++)
		if (run->levels[i].nr_samples &&
		    (run->levels[i].concurrency <= cpus || run->levels[fit].concurrency < 2 ||
		     !run->levels[fit].nr_samples))
			fit = i;
	return fit;
}

void verdict_fill(const struct result *result, struct run *run)
{
	struct judgement judgement = { .result = result, .run = run, .decisive = &judgement.top };
	const struct level *lowest = NULL, *highest = NULL;

	for (size_t i = 0; i < run->nr_experiments; i++)
		judge_experiment(run, &run->experiments[i]);
	for (size_t i = 0; i < run->nr_levels; i++) {
		if (run->levels[i].nr_samples) {
			highest = &run->levels[i];
			lowest = lowest ? lowest : highest;
		}
	}
	if (!highest || result->error) {
		string_set(&run->verdict.summary, "%s",
			   result->error ? "The run did not finish."
					 : "No concurrent work was measured.");
		return;
	}
	judgement.top = evidence_gather(result, run, highest);
	judgement.one = evidence_gather(result, run, lowest);
	judgement.fit = evidence_gather(result, run,
					&run->levels[verdict_fit_level(&result->environment, run)]);
	for (size_t i = 0; i < ARRAY_SIZE(rules) && !judgement.finding; i++)
		judgement.finding = rules[i](&judgement);
	if (is_contradicted(run, finding_bottleneck(judgement.finding)))
		judgement.finding = FINDING_CONTRADICTED;
	verdict_describe(&judgement, &run->verdict);
}
