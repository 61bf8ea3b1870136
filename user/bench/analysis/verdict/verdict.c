// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/verdict.h"

#include "bench/analysis/stats/noise.h"
#include "bench/analysis/stats/summary.h"
#include "bench/analysis/verdict/experiments.h"
#include "bench/analysis/verdict/wording.h"

#define SMALL_LOSS 0.2 /* of N */
#define CLOSE 0.15 /* between two shares */

/* A sample in which it comes a close second does not speak against it. */
static bool leads_in_most_samples(const struct verdict_basis *basis, enum bottleneck first)
{
	size_t count = basis->level->nr_samples, leads = 0;

	for (size_t i = 0; i < count; i++) {
		struct ranking own =
			ranking_of(basis->splits, &basis->splits->samples[i], basis->has_loss);

		leads += own.shares[own.order[0]] - own.shares[first] <= CLOSE;
	}
	return 2 * leads > count;
}

/* A RAM disk is saturated whenever the CPUs copy for it, so the workers must be seen to wait. */
static bool device_sets_pace(const struct verdict_basis *basis)
{
	return basis->ranking.order[0] == BOTTLENECK_DEVICE ||
	       (basis->load.is_saturated && basis->ranking.shares[BOTTLENECK_DEVICE] > SMALL_LOSS);
}

/* A set limit decides whatever the speed-up is, and a loss that names no limit says more. */
static bool noise_could_turn_it(const struct verdict_basis *basis)
{
	const struct level *level = basis->level;
	double to_enough =
		level->derived.effective_concurrency / ((1 - SMALL_LOSS) * level->concurrency);

	if (basis->load.is_at_set_limit ||
	    (basis->has_loss && basis->ranking.order[0] == BOTTLENECK_INCONCLUSIVE))
		return false;
	return basis->has_scaling && fmax(to_enough, 1 / to_enough) < noise_of(basis->run).factor;
}

static void decide(struct verdict_basis *basis, enum bottleneck bottleneck, enum reason reason)
{
	basis->bottleneck = bottleneck;
	basis->reason = reason;
}

static void apply_rules(struct verdict_basis *basis)
{
	bool scales = basis->has_scaling && !basis->has_loss;

	if (basis->level->derived.seconds < SHORTEST_SAMPLE_SECONDS)
		decide(basis, BOTTLENECK_INCONCLUSIVE, REASON_TOO_SHORT);
	else if (noise_could_turn_it(basis))
		decide(basis, BOTTLENECK_INCONCLUSIVE, REASON_NOISY);
	else if (scales && device_sets_pace(basis))
		decide(basis, BOTTLENECK_DEVICE, REASON_DEVICE_SETS_PACE);
	else if (scales)
		decide(basis, BOTTLENECK_NONE, REASON_SCALES);
	else if (leads_in_most_samples(basis, basis->ranking.order[0]))
		decide(basis, basis->ranking.order[0], REASON_LARGEST);
	else
		decide(basis, BOTTLENECK_INCONCLUSIVE, REASON_SAMPLES_DIFFER);
}

/* Experiments overturn a limit that they clear, and settle a verdict that is open or close. */
static void apply_experiments(struct verdict_basis *basis)
{
	const struct run *run = basis->run;
	bool refuted = experiments_clear(basis->result, run, basis->bottleneck);
	bool open = refuted || basis->bottleneck == BOTTLENECK_INCONCLUSIVE;

	if (basis->reason == REASON_SCALES || basis->reason == REASON_TOO_SHORT ||
	    experiments_confirm(run, basis->bottleneck))
		return;
	if (refuted)
		decide(basis, BOTTLENECK_INCONCLUSIVE, REASON_REFUTED);
	for (size_t i = open ? NR_BOTTLENECKS : basis->is_close ? 2 : 0; i-- > 0;)
		if (experiments_confirm(run, basis->ranking.order[i]))
			decide(basis, basis->ranking.order[i], REASON_CONFIRMED);
}

static void judge(const struct level_splits *splits, struct verdict *verdict)
{
	const struct level *level = splits->at.level;
	double scaling = level->derived.effective_concurrency;
	double enough = (1 - SMALL_LOSS) * level->concurrency;
	struct verdict_basis basis = {
		.result = splits->at.result,
		.run = splits->at.run,
		.level = level,
		.splits = splits,
		.budget = level->derived.budget,
		.load = device_load(splits->at.run, level),
		.has_scaling = splits->alone && splits->alone != splits && isfinite(scaling),
	};
	const double *shares = basis.ranking.shares;

	basis.has_loss = basis.has_scaling && scaling < enough;
	basis.ranking = ranking_of(splits, &splits->typical, basis.has_loss);
	basis.is_close = shares[basis.ranking.order[0]] - shares[basis.ranking.order[1]] <= CLOSE;
	if (basis.has_scaling)
		basis.ceiling = ceiling_of(splits);
	basis.has_low_ceiling = basis.has_loss && basis.ceiling.concurrency < enough;
	basis.cpus_would_help =
		basis.has_loss && scaling < (1 - SMALL_LOSS) * basis.ceiling.concurrency;
	apply_rules(&basis);
	apply_experiments(&basis);
	verdict_describe(&basis, verdict);
}

void verdict_fill(const struct result *result, struct run *run)
{
	struct level *lowest = NULL, *highest = NULL;
	struct level_splits low, high;

	for (size_t i = 0; i < run->nr_levels; i++) {
		highest = run->levels[i].nr_samples ? &run->levels[i] : highest;
		lowest = lowest ?: highest;
	}
	if (!highest || result->error)
		string_set(&run->verdict.summary, "%s",
			   result->error ? "The run did not finish."
					 : "No concurrent work was measured.");
	if (!highest)
		return;
	level_splits_init(&low, (struct level_in_run){ result, run, lowest }, NULL);
	low.alone = run_one_worker(run) ? &low : NULL;
	level_splits_init(&high, (struct level_in_run){ result, run, highest }, low.alone);
	lowest->derived.budget = budget_of(&low);
	if (highest != lowest)
		highest->derived.budget = budget_of(&high);
	if (!result->error)
		judge(highest == lowest ? &low : &high, &run->verdict);
	level_splits_release(&high);
	level_splits_release(&low);
}
