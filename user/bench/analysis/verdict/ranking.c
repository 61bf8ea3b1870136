// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/ranking.h"

#include "bench/analysis/stats/summary.h"

static const struct {
	enum bottleneck towards;
	bool yields_to_cpu; /* while no CPU is free, since the worker would only join the queue */
} kinds[NR_TIME_KINDS] = {
	[TIME_WORK] = { BOTTLENECK_CPU, false },
	[TIME_INFLATION] = { BOTTLENECK_LOCKS, false },
	[TIME_SPIN] = { BOTTLENECK_LOCKS, false },
	[TIME_LOCK] = { BOTTLENECK_LOCKS, false },
	[TIME_CPU_WAIT] = { BOTTLENECK_CPU, false },
	[TIME_DEVICE] = { BOTTLENECK_DEVICE, true },
	[TIME_JOURNAL] = { BOTTLENECK_SERIAL, true },
	[TIME_WRITEBACK] = { BOTTLENECK_SERIAL, true },
};

/*
 * Those that have finished wait for whatever held the others up. A second that the last worker lost
 * can idle all the others, and no more: the rest of the idle time comes of unequal work.
 */
static void share_out_idle(struct stage_split *stage, unsigned int workers)
{
	double held_up = 0, idle;

	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++)
		held_up += kind == TIME_IDLE ? 0 : fmax(stage->seconds[kind], 0);
	idle = fmin(stage->seconds[TIME_IDLE], (workers - 1) * held_up);
	if (!(idle > 0))
		return;
	stage->seconds[TIME_IDLE] -= idle;
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		if (kind == TIME_IDLE || !(stage->seconds[kind] > 0))
			continue;
		stage->seconds[kind] *= 1 + idle / held_up;
		stage->crowded[kind] *= 1 + idle / held_up;
	}
}

static double take_up_to(double *left, double most)
{
	double taken = fmin(*left, fmax(most, 0));

	*left -= taken;
	return taken;
}

/*
 * A lock that is spun on also drags its cache lines about, so as much inflation again goes with it.
 * What one worker's samples vary by proves nothing. The calibration explains what it can of the rest.
 */
static void divide_inflation(const struct level_splits *splits, const struct time_split *split,
			     double *shares)
{
	double total = split_seconds(split, TIME_INFLATION), left = total;
	double work = split_seconds(split, TIME_WORK);

	/* Threads on one CPU cannot contend for a cache line. */
	if (splits->at.result->environment.allowed_cpus > 1) {
		take_up_to(&left, split_seconds(split, TIME_SPIN));
		shares[BOTTLENECK_INCONCLUSIVE] =
			share_of(take_up_to(&left, splits->noise * work), total);
		shares[BOTTLENECK_CPU] =
			share_of(take_up_to(&left, (splits->growth - 1) * work), total);
	} else {
		shares[BOTTLENECK_CPU] = 1;
	}
}

/* Fills @shares, which add up to 1, with what the time of @kind in @amounts counts towards. */
static void divide_kind(const struct level_splits *splits, const struct time_split *split,
			const struct time_split *amounts, enum time_kind kind, double *shares)
{
	if (kind == TIME_WORK && splits->is_at_set_limit) {
		shares[BOTTLENECK_DEVICE] = 1;
		return;
	}
	if (kinds[kind].yields_to_cpu)
		shares[BOTTLENECK_CPU] =
			share_of(split_crowded(amounts, kind), split_seconds(amounts, kind));
	else if (kind == TIME_INFLATION)
		divide_inflation(splits, split, shares);
	shares[kinds[kind].towards] = 1 - shares[BOTTLENECK_CPU] - shares[BOTTLENECK_INCONCLUSIVE];
}

/* The inflation that goes with a spin is the same lock's, and the spin has that lock's site. */
static double lent_to_spin(const struct time_split *amounts, enum time_kind kind)
{
	double seconds = fmax(
		fmin(split_seconds(amounts, TIME_INFLATION), split_seconds(amounts, TIME_SPIN)), 0);

	return kind == TIME_SPIN ? seconds : kind == TIME_INFLATION ? -seconds : 0;
}

static void put_in_order(struct ranking *ranking)
{
	for (enum bottleneck next = 0; next < NR_BOTTLENECKS; next++) {
		size_t at = next;

		for (; at && ranking->shares[ranking->order[at - 1]] < ranking->shares[next]; at--)
			ranking->order[at] = ranking->order[at - 1];
		ranking->order[at] = next;
	}
}

struct ranking ranking_of(const struct level_splits *splits, const struct time_split *split,
			  bool of_loss)
{
	struct time_split amounts = of_loss ? split_loss(split, &splits->alone->typical) : *split;
	double most[NR_BOTTLENECKS] = { 0 }, total = 0;
	struct ranking ranking = { 0 };

	share_out_idle(&amounts.stages[STAGE_WORK], splits->at.level->concurrency);
	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		double seconds = fmax(split_seconds(&amounts, kind), 0);
		double shares[NR_BOTTLENECKS] = { 0 };

		divide_kind(splits, split, &amounts, kind, shares);
		for (enum bottleneck limit = 0; limit < NR_BOTTLENECKS; limit++) {
			double given = seconds * shares[limit];

			ranking.shares[limit] += given;
			if (limit == BOTTLENECK_LOCKS)
				given += lent_to_spin(&amounts, kind);
			if (given > most[limit]) {
				most[limit] = given;
				ranking.main_kind[limit] = kind;
			}
		}
		total += seconds;
	}
	for (enum bottleneck limit = 0; limit < NR_BOTTLENECKS; limit++)
		ranking.shares[limit] = share_of(ranking.shares[limit], total);
	put_in_order(&ranking);
	return ranking;
}

struct time_split ranking_shared_loss(const struct level_splits *splits)
{
	struct time_split loss = split_loss(&splits->typical, &splits->alone->typical);

	share_out_idle(&loss.stages[STAGE_WORK], splits->at.level->concurrency);
	return loss;
}

double ranking_yielded_share(const struct budget_part *part)
{
	return kinds[part->kind].yields_to_cpu ? share_of(part->crowded_seconds, part->seconds) : 0;
}

static double busiest_helper_use(const struct sample *sample)
{
	return quotient(sample->usage.busiest_helper_seconds, sample->seconds);
}

/*
 * More CPUs are granted all that they might cure: the waits for a CPU, inflation, and any wait
 * before the flush while no CPU was free. They cannot make one thread do its work any sooner.
 */
struct ceiling ceiling_of(const struct level_splits *splits)
{
	const struct level *level = splits->at.level;
	struct time_split loss = ranking_shared_loss(splits);
	const struct stage_split *work = &loss.stages[STAGE_WORK];
	double total = split_total(&splits->typical), left = total, most = 0;
	struct ceiling ceiling = { .cause = TIME_WORK };

	for (enum time_kind kind = 0; kind < NR_TIME_KINDS; kind++) {
		double lost = split_seconds(&loss, kind);
		bool is_cpu = kind == TIME_CPU_WAIT || kind == TIME_INFLATION;
		double cured = fmax(is_cpu ? lost : kind == TIME_SPIN ? 0 : work->crowded[kind], 0);

		left -= cured;
		if (lost - cured > most) {
			most = lost - cured;
			ceiling.cause = kind;
		}
	}
	left = fmin(fmax(left, total * level_median(level, busiest_helper_use)), total);
	ceiling.concurrency = level->derived.effective_concurrency;
	if (isfinite(ceiling.concurrency))
		ceiling.concurrency =
			fmax(fmin(quotient(ceiling.concurrency * total, left), level->concurrency),
			     ceiling.concurrency);
	return ceiling;
}
