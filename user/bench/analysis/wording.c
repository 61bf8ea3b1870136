// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/wording.h"

#include <math.h>
#include <stdlib.h>

#include "bench/analysis/summary.h"
#include "lib/array.h"

static const struct {
	enum bottleneck bottleneck;
	const char *cause;
	const char *advice;
} findings[] = {
	[FINDING_UNDECIDED] = { BOTTLENECK_INCONCLUSIVE, "no resource stands out",
				"more samples (--repeat), or --test-verdict" },
	[FINDING_TOO_SHORT] = { BOTTLENECK_INCONCLUSIVE, "the samples are too short to judge",
				"more work for each worker (--count, --size, --duration)" },
	[FINDING_ONE_LEVEL] = { BOTTLENECK_INCONCLUSIVE, "there is no other level to compare with",
				"a sweep that starts at 1, such as --concurrency=10" },
	[FINDING_NOISY] = { BOTTLENECK_INCONCLUSIVE, "the samples differ too much to judge",
			    "a quieter machine, or longer samples" },
	[FINDING_DISTURBED] = { BOTTLENECK_INCONCLUSIVE, "other programs competed for the CPUs",
				"again on an idle machine" },
	[FINDING_SHARED_HARDWARE] = { BOTTLENECK_INCONCLUSIVE,
				      "even lock-free work slows down, on shared cores or memory",
				      "one CPU of each core (taskset), or fewer workers" },
	[FINDING_UNEXPLAINED_CPU] = { BOTTLENECK_INCONCLUSIVE,
				      "the CPUs are busy, but perhaps not usefully",
				      "more samples (--repeat), or perf record -g" },
	[FINDING_UNEXPLAINED_WAIT] = { BOTTLENECK_INCONCLUSIVE,
				       "the workers wait, and it is not clear for what",
				       "--test-verdict on a scratch device, or a larger --device-size" },
	[FINDING_SPLIT] = { BOTTLENECK_INCONCLUSIVE,
			    "the time is split between CPU-bound work and the flush",
			    "--test-verdict, to see which matters more" },
	[FINDING_CONTRADICTED] = { BOTTLENECK_INCONCLUSIVE,
				   "the experiments contradict the counters",
				   "more samples (--repeat) on an idle machine" },
	[FINDING_LINEAR] = { BOTTLENECK_NONE, "nothing limits it yet", "a higher --concurrency" },
	[FINDING_DRIVER_LOCK] = { BOTTLENECK_LOCKS, "a lock in mdram is the limit",
				  "mdramctl set DEV locking=queue, with a queue for each CPU" },
	[FINDING_TRACED_LOCK] = { BOTTLENECK_LOCKS, "a lock is the limit",
				  "sharing less between workers, or --vary fs=ext4,xfs" },
	[FINDING_CPU_GROWTH] = { BOTTLENECK_LOCKS, "the workers contend for locks or cache lines",
				 "sharing less between workers; perf record -g shows where" },
	[FINDING_BLOCKED] = { BOTTLENECK_LOCKS, "the workers wait for each other",
			      "sharing less between workers, or --vary fs=ext4,xfs" },
	[FINDING_BANDWIDTH] = { BOTTLENECK_DEVICE, "the device's bandwidth is the limit",
				"a faster device, or writing less" },
	[FINDING_IOPS] = { BOTTLENECK_DEVICE, "the device's I/O rate is the limit",
			   "larger I/Os, or a faster device" },
	[FINDING_LATENCY] = { BOTTLENECK_DEVICE, "waiting for the device is the limit",
			      "fewer synchronous I/Os, or a device with lower latency" },
	[FINDING_FLUSH] = { BOTTLENECK_DEVICE, "flushing to the device is the limit",
			    "a faster device, or writing less" },
	[FINDING_HELPER] = { BOTTLENECK_SERIAL, "one kernel thread is the limit",
			     "--vary fs=ext4,xfs" },
	[FINDING_WRITEBACK] = { BOTTLENECK_SERIAL, "the kernel's write-back is the limit",
				"--vary fs=ext4,xfs" },
	[FINDING_CPUS] = { BOTTLENECK_CPU, "the CPUs are the limit",
			   "more CPUs; more workers will not help" },
};

enum bottleneck finding_bottleneck(enum finding finding)
{
	return findings[finding].bottleneck;
}

static double percent(double share)
{
	return 100 * fmin(fmax(share, 0), 1);
}

static void describe_summary(const struct judgement *j, struct verdict *verdict)
{
	const char *cause = findings[j->finding].cause;
	const struct evidence *top = &j->top;

	if (top->workers < 2 || isnan(top->scaling))
		string_set(&verdict->summary, "At N=%.0f, %s.", top->workers, cause);
	else
		string_set(&verdict->summary, "Scaling %s %.1fx with %.0f workers: %s.",
			   j->finding != FINDING_LINEAR && top->scaling < 0.8 * top->workers
				   ? "stops at"
				   : "reaches",
			   top->scaling, top->workers, cause);
}

/* A resource is cleared by name only if another was convicted and it is plainly not saturated. */
static const char *lead_in(const struct verdict *verdict, enum bottleneck own, bool has_room,
			   const char *cleared, const char *plain)
{
	bool other = verdict->bottleneck != own && verdict->bottleneck != BOTTLENECK_INCONCLUSIVE &&
		     verdict->bottleneck != BOTTLENECK_NONE;

	return other && has_room ? cleared : plain;
}

static void describe_device(const struct judgement *j, struct verdict *verdict)
{
	const struct evidence *e = j->decisive;
	double use = fmax(e->bandwidth_use, e->iops_use);
	const char *lead =
		lead_in(verdict, BOTTLENECK_DEVICE, !(use >= 0.8), "Not the device", "Device");
	struct strings *out = &verdict->evidence;

	if (j->finding == FINDING_FLUSH)
		strings_add(out, "The flush takes %.0f%% of the time.", percent(e->flush));
	if (!e->touches_device)
		strings_add(out, "%s: no I/O to speak of.", lead);
	else if (e->under_io_limit)
		strings_add(out, "%s: %.0f%% of the cgroup's io.max is used.", lead, 100 * use);
	else if (j->finding == FINDING_LATENCY ||
		 (!(use <= LARGEST_SHARE_OF_RAW) && isfinite(e->occupancy)))
		strings_add(out, "%s: busy %.0f%% of the time, with %.0f I/Os a second.", lead,
			    percent(e->occupancy), e->level->derived.device_ios_per_s);
	else if (use > LARGEST_SHARE_OF_RAW)
		strings_add(out, "%s: it ran faster than in the raw test.", lead);
	else if (e->iops_use == use && e->iops_use != e->bandwidth_use)
		strings_add(out, "%s: %.0f%% of its raw I/O rate is used.", lead,
			    100 * e->iops_use);
	else if (isfinite(e->bandwidth_use))
		strings_add(out, "%s: %s%.0f%% of its raw bandwidth is used.", lead,
			    e->has_counters ? "" : "about ", 100 * e->bandwidth_use);
	if (e->touches_device && !e->has_counters)
		strings_add(&verdict->unseen, "the device's counters");
	if (e->touches_device && !j->run->raw.nr_levels)
		strings_add(&verdict->unseen, "the raw device's speed");
}

static void describe_cpus(const struct judgement *j, struct verdict *verdict)
{
	const struct evidence *e = j->decisive;
	const char *lead =
		lead_in(verdict, BOTTLENECK_CPU, e->cpu_use < 0.7, "Not the CPUs", "CPUs");
	struct strings *out = &verdict->evidence;

	if (e->helper && (j->finding == FINDING_HELPER || e->helper_use >= 0.5))
		strings_add(out, "%s runs %.0f%% of the time.", e->helper, percent(e->helper_use));
	if (j->finding == FINDING_WRITEBACK)
		strings_add(out, "The flush takes %.0f%% of the time, on %.1f CPUs.",
			    percent(e->flush), e->flush_cpus);
	if (isnan(e->cpu_use))
		strings_add(&verdict->unseen, "CPU time");
	else if (e->under_quota)
		strings_add(out,
			    "%s: %.2f busy of a quota of %.2f, which ran out in %.0f%% of periods.",
			    lead, e->busy_cpus, e->cpus, percent(e->throttled));
	else if (e->work_cpu_use >= 0.7 && e->work_cpu_use > e->cpu_use && e->flush < 0.6 &&
		 e->cpu_use < 0.85 && e->flush > 0)
		strings_add(out, "CPUs: %.0f%% busy until the flush, which is %.0f%% of the time.",
			    percent(e->work_cpu_use), percent(e->flush));
	else
		strings_add(out, "%s: %.1f of %.2g are busy.", lead, fmin(e->busy_cpus, e->cpus),
			    e->cpus);
	if (e->foreign >= 0.1)
		strings_add(out, "Other programs took %.0f%% of them.", percent(e->foreign));
	if (e->stolen >= 0.1)
		strings_add(out, "The hypervisor took %.0f%% of them.", percent(e->stolen));
	if (j->finding == FINDING_NOISY)
		strings_add(out, "The spread is %.0f%%.", 100 * e->noise);
}

static void describe_trace(const struct evidence *e, struct verdict *verdict)
{
	const struct trace *trace = e->level->trace;
	bool guilty = verdict->bottleneck == BOTTLENECK_LOCKS;
	double lost = fmax(e->spinning, 0) + fmax(e->sleeping, 0);

	if (!trace || trace->unavailable) {
		strings_add(&verdict->unseen, "kernel locks (%s)",
			    trace ? trace->unavailable : "not traced");
		return;
	}
	if (!trace->has_waits)
		strings_add(&verdict->unseen, "sleeping locks (no tracepoints)");
	if (guilty && e->sleeping > fmax(e->spinning, 0.05))
		strings_add(&verdict->evidence,
			    "At N=%.0f the workers sleep on locks for %.0f%% of their time.",
			    e->workers, percent(e->sleeping));
	else if (isfinite(e->spinning))
		strings_add(&verdict->evidence,
			    "%s: spinning takes %.0f%% of the CPU time at N=%.0f.",
			    lead_in(verdict, BOTTLENECK_LOCKS, lost < 0.1, "Not locks", "Locks"),
			    percent(e->spinning), e->workers);
	if (e->lock_site && lost >= (guilty ? 0.05 : 0.1))
		strings_add(&verdict->evidence, "Most waiting is for a lock taken in %s.",
			    e->lock_site);
}

static void describe_locks(const struct judgement *j, struct verdict *verdict)
{
	const struct evidence *e = j->finding == FINDING_CPU_GROWTH ? j->decisive : &j->fit;
	bool show_growth = isnan(e->spinning) || e->growth >= 1.2;
	char *sentence = NULL;

	if (e->workers < 2)
		return;
	if (j->decisive->driver_lock >= 0.05)
		strings_add(&verdict->evidence, "mdram's own locks take %.0f%% of the CPU time.",
			    percent(j->decisive->driver_lock));
	if (j->finding == FINDING_BLOCKED || j->finding == FINDING_UNEXPLAINED_WAIT)
		strings_add(&verdict->evidence, "The workers sleep for %.0f%% of their time.",
			    percent(j->top.blocked));
	describe_trace(&j->fit, verdict);
	if (verdict->bottleneck == BOTTLENECK_DEVICE || !show_growth || isnan(e->growth))
		return;
	string_set(&sentence, "CPU time per operation%s%s is %.1fx at N=%.0f",
		   e->growth_phase ? " in " : "", e->growth_phase ?: "", e->growth, e->workers);
	if (isnan(e->calibration_growth))
		strings_add(&verdict->unseen, "the lock-free control");
	else
		string_set(&sentence, "%s (lock-free: %.1fx)", sentence, e->calibration_growth);
	strings_add(&verdict->evidence, "%s.", sentence);
	free(sentence);
}

void verdict_describe(const struct judgement *judgement, struct verdict *verdict)
{
	static const struct {
		enum bottleneck bottleneck;
		void (*describe)(const struct judgement *judgement, struct verdict *verdict);
	} topics[] = {
		{ BOTTLENECK_DEVICE, describe_device },
		{ BOTTLENECK_CPU, describe_cpus },
		{ BOTTLENECK_LOCKS, describe_locks },
	};
	enum bottleneck first;

	verdict->bottleneck = finding_bottleneck(judgement->finding);
	verdict->concurrency = judgement->decisive->level->concurrency;
	string_set(&verdict->advice, "Try %s.", findings[judgement->finding].advice);
	describe_summary(judgement, verdict);

	first = verdict->bottleneck == BOTTLENECK_SERIAL ? BOTTLENECK_CPU : verdict->bottleneck;
	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		if (topics[i].bottleneck == first)
			topics[i].describe(judgement, verdict);
	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		if (topics[i].bottleneck != first)
			topics[i].describe(judgement, verdict);
	if (judgement->top.level->nr_samples < 2)
		strings_add(&verdict->unseen, "the noise (one sample)");
}
