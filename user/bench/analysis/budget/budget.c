// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/budget/budget.h"

#include <stdlib.h>

#include "bench/analysis/budget/divide.h"
#include "bench/analysis/stats/resources.h"
#include "bench/analysis/stats/summary.h"
#include "bench/result/facts.h"
#include "bench/result/result.h"

#define MOST_SITES 5

/*
 * At a limit that was set, a worker that got a CPU sooner would only wait for the device. The
 * throttle's own timers can even fill a CPU, so that no worker is ever seen to sleep.
 */
static void blame_set_limit(struct time_split *split)
{
	for (struct stage_split *s = split->stages; s < split->stages + NR_STAGES; s++) {
		stage_move(s, TIME_CPU_WAIT, TIME_DEVICE, s->seconds[TIME_CPU_WAIT]);
		stage_move(s, TIME_INFLATION, TIME_DEVICE, s->seconds[TIME_INFLATION]);
		s->crowded[TIME_DEVICE] = 0;
	}
}

static void complete_split(const struct level_splits *splits, struct time_split *split)
{
	if (splits->alone)
		split_find_inflation(split, &splits->alone->typical);
	if (splits->is_at_set_limit)
		blame_set_limit(split);
}

void level_splits_init(struct level_splits *splits, struct level_in_run at,
		       const struct level_splits *alone)
{
	*splits = (struct level_splits){ .at = at,
					 .samples = splits_of_samples(&at),
					 .alone = alone };
	splits->typical = split_of_level(at.level, splits->samples);
	splits->traced = split_of_trace(at.level);
	splits->is_at_set_limit = device_load(at.run, at.level).is_at_set_limit;
	complete_split(splits, &splits->typical);
	for (size_t i = 0; i < at.level->nr_samples; i++)
		complete_split(splits, &splits->samples[i]);
	if (!alone)
		return;
	splits->growth = calibration_growth(at.level, alone->at.level);
	splits->noise = cpu_time_noise(alone->at.level);
}

void level_splits_release(struct level_splits *splits)
{
	free(splits->samples);
}

const struct budget_part *budget_part(const struct budget *budget, enum time_kind kind)
{
	for (size_t i = 0; i < budget->nr_parts; i++)
		if (budget->parts[i].kind == kind)
			return &budget->parts[i];
	return NULL;
}

static void add_site(struct budget_part *part, const char *name, double seconds)
{
	sites_add(&part->sites, &part->nr_sites, name, seconds);
}

/* The seconds of the budget that a state of the traced pass stands for. */
static double budget_seconds(const struct level_splits *splits, const struct trace_state *state)
{
	const double *seconds = splits->typical.stages[state->in_flush].seconds;
	double seen = splits->traced.stages[state->in_flush].seconds[state->kind];
	double inflation = state->kind == TIME_WORK ? seconds[TIME_INFLATION] : 0;

	return seen > 0 ? state->seconds * ((seconds[state->kind] + inflation) / seen) : 0;
}

/* Work is traced together with its inflation. */
static void add_traced_sites(struct budget_part *part, const struct level_splits *splits,
			     enum time_kind kind, double factor)
{
	const struct trace *trace = splits->at.level->trace;

	for (size_t i = 0; trace && i < trace->nr_states; i++) {
		const struct trace_state *state = &trace->states[i];

		if (state->kind == kind)
			add_site(part, state->site, budget_seconds(splits, state) * factor);
	}
}

static double driver_lock_share(const struct sample *sample)
{
	return share_of(sample_driver_lock_seconds(sample), sample->seconds);
}

static void add_lock_sites(struct budget_part *part, const struct level_splits *splits)
{
	const struct level *level = splits->at.level;
	double in_driver = 0;

	if (part->kind == TIME_SPIN)
		in_driver = fmin(level_median(level, driver_lock_share) * level->derived.seconds,
				 part->seconds);
	add_site(part, SITE_DRIVER, in_driver);
	add_traced_sites(part, splits, part->kind, 1 - share_of(in_driver, part->seconds));
}

static double throttled_periods(const struct sample *sample)
{
	return (double)sample->usage.throttled_periods;
}

/*
 * A second of a CPU that is taken away holds up every worker that shares that CPU. Interrupts pass
 * for other programs, so those are named only on a machine that was busy.
 */
static void add_cpu_sites(struct budget_part *part, const struct level_splits *splits)
{
	const struct level *level = splits->at.level;
	double sharing = fmax(level->concurrency / usable_cpus(&splits->at.result->environment), 1);
	double seconds = level->derived.seconds * sharing, left = part->seconds;
	double foreign = fmin(seconds * run_foreign_cpus(splits->at.result, splits->at.run), left);
	double stolen =
		fmin(seconds * fmax(level_median(level, sample_stolen_cpus), 0), left - foreign);

	if (level_median(level, throttled_periods) > 0) {
		add_site(part, SITE_QUOTA, left);
		return;
	}
	add_site(part, SITE_FOREIGN, foreign);
	add_site(part, SITE_STOLEN, stolen);
	add_site(part, SITE_QUEUE, left - foreign - stolen);
}

/* The sites are those whose time grew. Others shrank, so theirs may add up to more than the part. */
static void add_inflated_sites(struct budget_part *part, const struct level_splits *splits)
{
	double grown = 0;

	add_traced_sites(part, splits, TIME_WORK, 1);
	add_traced_sites(part, splits->alone, TIME_WORK,
			 -splits->typical.ops / splits->alone->typical.ops);
	for (size_t i = 0; i < part->nr_sites; i++)
		grown += fmax(part->sites[i].seconds, 0);
	for (size_t i = 0; i < part->nr_sites; i++)
		part->sites[i].seconds *= share_of(part->seconds, grown);
}

static double decoding_share(const struct sample *sample)
{
	return share_of(sample->decode_seconds, sample_work_cpu_seconds(sample));
}

/* The workers timed their decoding themselves. A trace has seen it as time in user space. */
static void add_decoding_site(struct budget_part *part, const struct level_splits *splits)
{
	double decoding = level_median(splits->at.level, decoding_share) *
			  splits->typical.stages[STAGE_WORK].seconds[TIME_WORK],
	       others = 0;

	if (!(decoding > 0))
		return;
	for (size_t i = 0; i < part->nr_sites; i++) {
		struct site *site = &part->sites[i];

		if (string_equal(site->name, SITE_USER))
			site->seconds = fmax(site->seconds - decoding, 0);
		others += site->seconds;
	}
	for (size_t i = 0; i < part->nr_sites; i++)
		part->sites[i].seconds *= share_of(part->seconds - decoding, others);
	add_site(part, SITE_DECODING, decoding);
	part->decode_share = part->share * share_of(decoding, part->seconds);
}

static void add_sites(struct budget_part *part, const struct level_splits *splits)
{
	double inflation = split_seconds(&splits->typical, TIME_INFLATION);

	if (part->kind == TIME_CPU_WAIT)
		add_cpu_sites(part, splits);
	else if (part->kind == TIME_SPIN || part->kind == TIME_LOCK)
		add_lock_sites(part, splits);
	else if (part->kind == TIME_INFLATION && splits->alone)
		add_inflated_sites(part, splits);
	else if (part->kind == TIME_WORK)
		add_traced_sites(part, splits, TIME_WORK,
				 1 - share_of(inflation, part->seconds + inflation));
	else
		add_traced_sites(part, splits, part->kind, 1);
	if (part->kind == TIME_WORK)
		add_decoding_site(part, splits);
	sites_keep_longest(part->sites, &part->nr_sites, MOST_SITES);
}

/* Counters give only the name of the busiest kernel thread. */
static void add_counted_helper(struct budget_part *part, const struct level *level)
{
	for (size_t i = 0; i < level->nr_samples && !part->helper; i++) {
		const char *name = level->samples[i].usage.busiest_helper;

		if (name && helper_kind(name) == part->kind)
			string_set(&part->helper, "%s", helper_job(name));
	}
}

static void add_traced_helper(struct budget_part *part, const struct level_splits *splits)
{
	const struct trace *trace = splits->at.level->trace;
	const struct trace_state *longest = NULL;
	double most = 0, busy = 0;

	for (size_t i = 0; i < trace->nr_states; i++) {
		const struct trace_state *state = &trace->states[i];
		double seconds = budget_seconds(splits, state);

		if (state->kind != part->kind || !state->helper)
			continue;
		busy += seconds;
		if (seconds > most) {
			most = seconds;
			longest = state;
		}
	}
	if (!longest)
		return;
	part->helper_busy = share_of(busy, part->seconds);
	string_set(&part->helper, "%s", longest->helper);
	if (longest->helper_site)
		string_set(&part->helper_site, "%s", longest->helper_site);
}

struct budget *budget_of(const struct level_splits *splits)
{
	struct budget *budget = alloc_zeroed(1, sizeof(*budget));
	const struct time_split *split = &splits->typical;
	struct time_split loss = split_loss(split, splits->alone ? &splits->alone->typical : split);

	budget->source = split_source(splits->at.level);
	budget->seconds = split_total(split);
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		struct budget_part *part;

		if (split_seconds(split, kind) == 0 && split_seconds(&loss, kind) == 0)
			continue;
		part = ARRAY_APPEND(budget->parts, budget->nr_parts);
		part->kind = kind;
		part->seconds = split_seconds(split, kind);
		part->share = share_of(part->seconds, budget->seconds);
		part->loss_seconds = splits->alone ? split_seconds(&loss, kind) : NAN;
		part->crowded_seconds = time_is_on_cpu(kind) ? 0 : split_crowded(split, kind);
		add_sites(part, splits);
		if (kind != TIME_JOURNAL && kind != TIME_WRITEBACK)
			continue;
		if (budget->source == SOURCE_COUNTERS)
			add_counted_helper(part, splits->at.level);
		else
			add_traced_helper(part, splits);
	}
	return budget;
}
