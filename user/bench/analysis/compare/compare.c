// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/compare/compare.h"

#include <errno.h>

#include "bench/analysis/compare/gate.h"
#include "bench/analysis/stats/summary.h"
#include "bench/analysis/verdict/cautions.h"
#include "bench/result/circumstances.h"
#include "bench/result/facts.h"
#include "lib/base/array.h"

static const size_t metrics[] = {
	[METRIC_SECONDS] = PHASE(seconds),
	[METRIC_OPS_PER_S] = PHASE(ops_per_s),
	[METRIC_SYSTEM_SECONDS] = PHASE(system_seconds),
	[METRIC_USER_SECONDS] = PHASE(user_seconds),
};

/* If every sample did the same work, the rate says nothing that the time does not. */
static bool is_timed(const struct level *baseline, const struct level *candidate)
{
	const struct level *levels[] = { baseline, candidate };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		for (size_t j = 0; j < levels[i]->nr_samples; j++)
			if (levels[i]->samples[j].ops != baseline->samples[0].ops)
				return true;
	return false;
}

static enum outcome outcome_of(const struct comparison *row)
{
	bool higher_is_better = row->metric == METRIC_OPS_PER_S;

	if (isnan(row->ratio_low))
		return OUTCOME_NO_INTERVAL;
	if (!row->significant)
		return OUTCOME_NO_DIFFERENCE;
	return (row->ratio > 1) == higher_is_better ? OUTCOME_BETTER : OUTCOME_WORSE;
}

/* How two runs are being compared. */
struct pairing {
	struct comparisons *out;
	struct comparison row; /* what its rows have in common */
	bool copies_differ; /* so that the samples did unequal amounts of work */
	struct gate *gate; /* or NULL */
	bool took_turns;
};

static void compare_phase(const struct pairing *pairing, const struct level *baseline,
			  const struct level *candidate, const char *phase)
{
	uint64_t ops = pairing->copies_differ ? baseline->samples[0].ops : 0;
	struct comparisons *out = pairing->out;
	struct comparison row = pairing->row;

	row.phase = phase ? phase : "total";
	row.is_total = !phase;
	for (enum metric i = 0; i < ARRAY_SIZE(metrics); i++) {
		struct series a = phase_series(baseline, phase, metrics[i], phase ? 0 : ops);
		struct series b = phase_series(candidate, phase, metrics[i], phase ? 0 : ops);
		struct ratio_estimate estimate = stats_ratio(&a, &b);

		row.metric = i;
		row.baseline_value = estimate.baseline;
		row.candidate_value = estimate.candidate;
		row.ratio = estimate.ratio;
		row.ratio_low = estimate.low;
		row.ratio_high = estimate.high;
		row.significant = estimate.low > 1 || estimate.high < 1;
		row.outcome = outcome_of(&row);
		row.outliers = estimate.outliers;
		if (isfinite(row.ratio) &&
		    (i != METRIC_OPS_PER_S || (!ops && is_timed(baseline, candidate))))
			*ARRAY_APPEND(out->items, out->count) = row;
		series_release(&a);
		series_release(&b);
	}
}

static void compare_runs(struct pairing *pairing, const struct run *baseline,
			 const struct run *candidate)
{
	struct comparison *row = &pairing->row;

	row->variant = row->variant_is_baselines ? &baseline->variant : &candidate->variant;
	for (size_t i = 0; i < baseline->nr_levels; i++) {
		for (size_t j = 0; j < candidate->nr_levels; j++) {
			const struct level *a = &baseline->levels[i], *b = &candidate->levels[j];

			if (a->concurrency != b->concurrency || !a->nr_samples || !b->nr_samples)
				continue;
			row->concurrency = a->concurrency;
			if (pairing->gate)
				gate_add_row(pairing->gate, row, a, b, pairing->took_turns);
			compare_phase(pairing, a, b, NULL);
			for (size_t k = 0; a->derived.nr_phases > 1 && k < a->derived.nr_phases;
			     k++)
				compare_phase(pairing, a, b, a->derived.phases[k].name);
		}
	}
}

static double top_rate(const struct run *run)
{
	return run->nr_levels ? run->levels[run->nr_levels - 1].derived.ops_per_s : NAN;
}

static void rank_variant(const struct result *result, struct run *run)
{
	unsigned int rivals = 0, faster = 0;
	double best = top_rate(run);

	for (const struct run *other = result->runs; other < result->runs + result->nr_runs;
	     other++) {
		if (other == run || !runs_do_same_work(other, run) || isnan(top_rate(other)))
			continue;
		rivals++;
		faster += top_rate(other) > top_rate(run);
		best = fmax(best, top_rate(other));
	}
	run->derived.share_of_best = rivals ? quotient(top_rate(run), best) : NAN;
	run->derived.rank = isnan(run->derived.share_of_best) ? 0 : faster + 1;
}

/* Each variant meets the first that did the same work; I/O patterns, block sizes and depths are different work. */
void compare_variants(struct result *result)
{
	struct comparisons *out = &result->derived.comparisons;

	for (size_t i = 0; i < result->nr_runs; i++) {
		struct run *first = result->runs, *run = &result->runs[i];
		struct pairing pairing = { .out = out,
					   .row = { .candidate = run->derived.label,
						    .between_variants = true } };

		rank_variant(result, run);
		if (run->derived.rank)
			cautions_add_busy(&out->cautions, result, run, run->derived.label);
		while (!runs_do_same_work(first, run))
			first++;
		pairing.row.baseline = first->derived.label;
		if (first != run)
			compare_runs(&pairing, first, run);
	}
}

/* A variant may have been given twice. Each copy then meets only the copy with its rank. */
static size_t rank_among_equals(const struct result *result, size_t index)
{
	size_t rank = 0;

	for (size_t i = 0; i < index; i++)
		rank += variants_equal(&result->runs[i].variant, &result->runs[index].variant);
	return rank;
}

static bool are_paired(const struct result *a, size_t i, const struct result *b, size_t j)
{
	if (a->nr_runs == 1 && b->nr_runs == 1)
		return true;
	if (a->nr_runs == 1 || b->nr_runs == 1)
		return !runs_differ_in_depth(a, &a->runs[i], b, &b->runs[j]);
	return variants_equal(&a->runs[i].variant, &b->runs[j].variant) &&
	       rank_among_equals(a, i) == rank_among_equals(b, j);
}

static int check_flushes(const struct result_set *baseline, const struct result_set *candidate,
			 struct error *err)
{
	const struct result *a = baseline->result, *b = candidate->result;

	for (size_t i = 0; i < a->nr_runs; i++)
		for (size_t j = 0; j < b->nr_runs; j++)
			if (are_paired(a, i, b, j) &&
			    runs_differ_in_flush(&a->runs[i], &b->runs[j]))
				return error_set(
					err, EINVAL,
					"different work: in %s the flush may not have reached the storage, and in %s it did",
					(run_is_unflushed(&a->runs[i]) ? baseline : candidate)
						->name,
					(run_is_unflushed(&a->runs[i]) ? candidate : baseline)
						->name);
	return 0;
}

static void add_difference(struct result_diff *diff, const char *candidate_name, const char *key,
			   const char *baseline, const char *candidate)
{
	struct difference *difference;

	if (string_equal(baseline, candidate))
		return;
	difference = ARRAY_APPEND(diff->differences, diff->nr_differences);
	difference->candidate = candidate_name;
	string_set(&difference->key, "%s", key);
	if (baseline)
		string_set(&difference->baseline_value, "%s", baseline);
	if (candidate)
		string_set(&difference->candidate_value, "%s", candidate);
}

static void compare_circumstances(struct result_diff *diff, const struct result *baseline,
				  const struct result_set *candidate)
{
	struct pairs a = { 0 }, b = { 0 };

	result_circumstances(baseline, &a);
	result_circumstances(candidate->result, &b);
	for (size_t i = 0; i < a.count; i++)
		add_difference(diff, candidate->name, a.items[i].key, a.items[i].value,
			       pairs_get(&b, a.items[i].key));
	for (size_t i = 0; i < b.count; i++)
		if (!pairs_get(&a, b.items[i].key))
			add_difference(diff, candidate->name, b.items[i].key, NULL,
				       b.items[i].value);
	pairs_release(&a);
	pairs_release(&b);
}

/* Returns whether the machine was busy. */
static bool describe_set(struct result_diff *diff, const struct result_set *set)
{
	const struct result *result = set->result;
	bool was_busy = false;

	for (size_t i = 0; i < result->nr_runs; i++)
		was_busy |= cautions_add_busy(&diff->comparisons.cautions, result, &result->runs[i],
					      set->name);
	if (set->nr_runs > 1)
		strings_add(&diff->notes, "%s has %zu runs, and each counts as one sample.",
			    set->name, set->nr_runs);
	return was_busy;
}

int compare_results(struct result_diff *diff, const struct result_set *baseline,
		    const struct result_set *candidate, struct error *err)
{
	const struct result *a = baseline->result, *b = candidate->result;
	struct pairing pairing = {
		.out = &diff->comparisons,
		.row = { .baseline = baseline->name,
			 .candidate = candidate->name,
			 .variant_is_baselines = a->nr_runs > 1 && b->nr_runs == 1 },
		.copies_differ = result_sets_differ_in_copies(baseline, candidate),
		.gate = diff->gate,
		.took_turns = result_sets_took_turns(baseline, candidate),
	};
	size_t before = diff->comparisons.count, first_row = diff->gate ? diff->gate->nr_rows : 0;
	bool was_busy;

	if (result_sets_check_comparable(baseline, candidate, err) ||
	    check_flushes(baseline, candidate, err))
		return -1;
	diff->workload = a->workload;
	for (size_t i = 0; i < a->nr_runs; i++)
		for (size_t j = 0; j < b->nr_runs; j++)
			if (are_paired(a, i, b, j))
				compare_runs(&pairing, &a->runs[i], &b->runs[j]);
	if (diff->comparisons.count == before)
		return error_set(err, EINVAL,
				 "%s and %s have no variant and concurrency level in common",
				 baseline->name, candidate->name);
	was_busy = describe_set(diff, baseline);
	was_busy |= describe_set(diff, candidate);
	for (size_t i = first_row; diff->gate && i < diff->gate->nr_rows; i++) {
		diff->gate->rows[i].was_busy = was_busy;
		diff->gate->rows[i].copies_differ = pairing.copies_differ;
	}
	if (pairing.copies_differ)
		strings_add(
			&diff->comparisons.cautions,
			"The runs of %s and %s repeated the archive unequally often, so their times are scaled. That is only rough; give them the same --copies.",
			baseline->name, candidate->name);
	compare_circumstances(diff, a, candidate);
	return 0;
}
