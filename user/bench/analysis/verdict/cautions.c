// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/cautions.h"

#include <inttypes.h>

#include "bench/analysis/stats/noise.h"
#include "bench/analysis/stats/resources.h"
#include "bench/analysis/stats/summary.h"
#include "bench/result/facts.h"
#include "lib/base/units.h"

#define APART 0.1 /* a traced pass, from the samples */

/* Without the kernel's accounting, the payload of a sample that was flushed stands in. */
static double dirtied_bytes(const struct sample *sample)
{
	if (sample->flush_seconds <= 0)
		return 0;
	if (sample->usage.submitted_write_bytes)
		return (double)sample->usage.submitted_write_bytes;
	return (double)sample->payload_bytes;
}

/* The first level whose data passes the dirty-page threshold, if a lower one's does not; or 0. */
static unsigned int dirty_crossing(const struct run *run)
{
	bool some_below = false;

	for (size_t i = 0; run->dirty_threshold_bytes && i < run->nr_levels; i++) {
		double dirtied = level_median(&run->levels[i], dirtied_bytes);

		if (dirtied > (double)run->dirty_threshold_bytes)
			return some_below ? run->levels[i].concurrency : 0;
		some_below |= dirtied > 0;
	}
	return 0;
}

static void warn_of_scaling_traps(const struct result *result, struct run *run)
{
	unsigned int crossing = result_is_direct(result) ? 0 : dirty_crossing(run);
	const struct level *one = run_one_worker(run);

	if (crossing)
		strings_add(
			&run->derived.cautions,
			"From %u workers on, the data passes the dirty-page threshold (%s), so the kernel starts to write it out before the final flush.",
			crossing, size_format(run->dirty_threshold_bytes).text);
	if (one && run->nr_levels > 1 && one->derived.busy_cpus >= 1.15)
		strings_add(&run->derived.cautions,
			    "One worker alone keeps %.1f CPUs busy, which leaves less to gain.",
			    one->derived.busy_cpus);
}

static void add_busy(struct strings *cautions, const struct result *result, const char *during,
		     const char *who, double cpus)
{
	if (cpus > 0)
		strings_add(cautions, "The machine was busy%s%s: %s used %.1f of the %u CPUs.",
			    during ? " during " : "", during ?: "", who, cpus,
			    result->environment.allowed_cpus);
}

bool cautions_add_busy(struct strings *cautions, const struct result *result, const struct run *run,
		       const char *during)
{
	double foreign = run_foreign_cpus(result, run);
	double stolen = run_stolen_cpus(result, run);

	add_busy(cautions, result, during, "other programs", foreign);
	add_busy(cautions, result, during, "the hypervisor", stolen);
	return foreign > 0 || stolen > 0;
}

static void warn_of_busy_machine(const struct result *result, struct run *run)
{
	double foreign = 0, seconds = 0;

	for (size_t i = 0; i < run->nr_dd; i++) {
		foreign += run->dd[i].foreign_share * result->environment.allowed_cpus *
			   run->dd[i].seconds;
		seconds += run->dd[i].seconds;
	}
	cautions_add_busy(&run->derived.cautions, result, run, NULL);
	add_busy(&run->derived.cautions, result, "dd", "other programs",
		 notable_cpus(result, foreign, seconds));
}

static void warn_of_traced_passes(struct run *run)
{
	uint64_t lost = 0;
	double apart = 0;

	for (size_t i = 0; i < run->nr_levels; i++) {
		const struct level *level = &run->levels[i];
		double ratio = level_trace_slowdown(level);

		lost += level->trace ? level->trace->lost_events : 0;
		if (!level->derived.has_too_short &&
		    fabs(ratio - 1) > fmax(fmax(APART, level->derived.spread), fabs(apart)))
			apart = ratio - 1;
	}
	if (apart != 0)
		strings_add(&run->derived.cautions,
			    "The verdict's shares come from an extra sample, which ran %.0f%% %s.",
			    100 * fabs(apart), apart > 0 ? "slower" : "faster");
	if (lost)
		strings_add(&run->derived.cautions, "The trace lost %" PRIu64 " events.", lost);
}

static void warn_of_samples(struct run *run)
{
	size_t outliers = 0, too_short = 0;

	for (size_t i = 0; i < run->nr_levels; i++) {
		for (size_t j = 0; j < run->levels[i].nr_samples; j++) {
			outliers += run->levels[i].samples[j].derived.outlier;
			too_short += run->levels[i].samples[j].derived.too_short;
			if (run->levels[i].samples[j].interrupted)
				strings_add(
					&run->derived.cautions,
					"A sample was interrupted after %.1f s. It is kept, without its flush.",
					run->levels[i].samples[j].seconds);
		}
	}
	if (outliers)
		strings_add(&run->derived.cautions, "The noise leaves out %zu %s (*).", outliers,
			    outliers == 1 ? "outlier" : "outliers");
	if (too_short)
		strings_add(&run->derived.cautions,
			    "%zu %s (!) took under %.0f ms, which is too short to trust.",
			    too_short, too_short == 1 ? "sample" : "samples",
			    SHORTEST_SAMPLE_SECONDS * 1e3);
}

static void warn_of_noise(struct run *run)
{
	struct noise noise = noise_of(run);

	if (noise.too_fast)
		strings_add(
			&run->derived.cautions,
			"The speed-ups cannot be trusted: %u workers seem to do the work of %.1f, so something slowed the one that ran alone.",
			noise.too_fast->concurrency, noise.too_fast->derived.effective_concurrency);
	else if (noise.scattered)
		strings_add(
			&run->derived.cautions,
			"The speed-ups cannot be trusted: the samples of %u worker%s vary by %.0f%%. Take more with --repeat.",
			noise.scattered->concurrency, noise.scattered->concurrency == 1 ? "" : "s",
			100 * noise.scattered->derived.spread);
}

static void warn_of_cached_direct_io(const struct result *result, struct run *run)
{
	for (size_t i = 0; result_is_direct(result) && i < run->nr_levels; i++) {
		const struct level_summary *level = &run->levels[i].derived;
		double reached = quotient(level->device_bytes_per_s, level->payload_bytes_per_s);

		if (reached < 0.9) {
			strings_add(
				&run->derived.cautions,
				"The device counted only %.0f%% of the \"direct\" I/O: the rest was served by a cache or from holes.",
				100 * reached);
			return;
		}
	}
}

static void warn_of_outrun_raw_test(struct run *run)
{
	for (size_t i = 0; i < run->nr_levels; i++) {
		const struct level_summary *level = &run->levels[i].derived;

		if (fmax(level->share_of_raw_bandwidth, level->share_of_raw_ios) >
		    LARGEST_SHARE_OF_RAW)
			strings_add(
				&run->derived.cautions,
				"Where the work outran the test of the device alone, the device use is left out.");
	}
}

static void warn_of_other_dd(struct run *run)
{
	for (size_t i = 0; i < run->nr_dd; i++)
		if (run->dd[i].includes_start)
			strings_add(
				&run->derived.cautions,
				"This dd is not GNU's, so its times include starting the program.");
}

void cautions_fill(const struct result *result, struct run *run)
{
	if (result->environment.emulated)
		strings_add(&run->derived.cautions,
			    "The CPU is emulated: these timings say nothing of real hardware.");
	if (run_is_unflushed(run))
		strings_add(
			&run->derived.cautions,
			"On %s the flush may not reach the storage, so these times are not compared with flushed work.",
			run->target.fs ?: "this filesystem");
	warn_of_noise(run);
	warn_of_busy_machine(result, run);
	warn_of_scaling_traps(result, run);
	warn_of_cached_direct_io(result, run);
	warn_of_samples(run);
	warn_of_traced_passes(run);
	if (!result_swept_key(result))
		warn_of_outrun_raw_test(run);
	warn_of_other_dd(run);
}
