// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/compare/result_set.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/analysis/stats/summary.h"
#include "bench/result/facts.h"

int result_sets_check_comparable(const struct result_set *baseline,
				 const struct result_set *candidate, struct error *err)
{
	const struct result *a = baseline->result, *b = candidate->result;

	if (!string_equal(a->workload, b->workload))
		return error_set(err, EINVAL, "different workloads: %s in %s, %s in %s",
				 a->workload ?: "unknown", baseline->name, b->workload ?: "unknown",
				 candidate->name);
	if (!string_equal(a->input.fingerprint, b->input.fingerprint))
		return error_set(
			err, EINVAL,
			"different inputs: %s (%s) in %s, %s (%s) in %s; rerun with the same data and amounts",
			a->input.description ?: "unknown", a->input.fingerprint ?: "unknown",
			baseline->name, b->input.description ?: "unknown",
			b->input.fingerprint ?: "unknown", candidate->name);
	if (a->error || b->error)
		return error_set(err, EINVAL, "%s: that run failed: %s",
				 a->error ? baseline->name : candidate->name,
				 a->error ? a->error : b->error);
	return 0;
}

bool result_sets_differ_in_copies(const struct result_set *a, const struct result_set *b)
{
	return a->copies_differ || b->copies_differ ||
	       (a->result->input.copies ?: 1) != (b->result->input.copies ?: 1);
}

static bool have_same_rows(const struct result *a, const struct result *b)
{
	bool same = a->nr_runs == b->nr_runs;

	for (size_t i = 0; same && i < a->nr_runs; i++) {
		const struct run *left = &a->runs[i], *right = &b->runs[i];

		same = variants_equal(&left->variant, &right->variant) &&
		       !runs_differ_in_flush(left, right) && left->nr_levels == right->nr_levels;
		for (size_t j = 0; same && j < left->nr_levels; j++)
			same = left->levels[j].concurrency == right->levels[j].concurrency;
	}
	return same;
}

/* Empties @from of all but its median sample, which it then appends to @to. They may be the same. */
static void move_median(struct level *to, struct level *from)
{
	struct sample *place = level_median_sample(from), median;

	if (!place)
		return;
	median = *place;
	*place = (struct sample){ 0 };
	while (from->nr_samples)
		sample_release(&from->samples[--from->nr_samples]);
	*ARRAY_APPEND(to->samples, to->nr_samples) = median;
}

static void move_medians(struct result *to, struct result *from)
{
	for (size_t i = 0; i < to->nr_runs; i++)
		for (size_t j = 0; j < to->runs[i].nr_levels; j++)
			move_median(&to->runs[i].levels[j], &from->runs[i].levels[j]);
}

static int pool(struct result_set *set, const struct result_set *other, struct error *err)
{
	if (result_sets_check_comparable(set, other, err))
		return -1;
	if (!have_same_rows(set->result, other->result))
		return error_set(
			err, EINVAL,
			"%s has other variants or levels, or another flush, than the runs before it in %s",
			other->name, set->name);
	if (set->nr_runs == MAX_SAMPLES)
		return error_set(err, E2BIG, "%s has more than the limit of %d runs", set->name,
				 MAX_SAMPLES);
	set->copies_differ = result_sets_differ_in_copies(set, other);
	if (set->nr_runs == 1)
		move_medians(set->result, set->result);
	move_medians(set->result, other->result);
	return 0;
}

/* Such times sort as text. */
static void note_start(struct result_set *set, const char *started)
{
	if (!set->first_started || strcmp(started, set->first_started) < 0)
		string_set(&set->first_started, "%s", started);
	if (!set->last_started || strcmp(started, set->last_started) > 0)
		string_set(&set->last_started, "%s", started);
}

int result_set_add(struct result_set *set, const char *name, struct result *result,
		   struct error *err)
{
	const struct result_set other = { .name = name, .result = result };
	int status = 0;

	note_start(set, result->started ?: "");
	if (set->result) {
		status = pool(set, &other, err);
		result_free(result);
	} else {
		set->result = result;
	}
	set->nr_runs++;
	return status;
}

void result_set_release(struct result_set *set)
{
	result_free(set->result);
	free(set->first_started);
	free(set->last_started);
}

bool result_sets_took_turns(const struct result_set *a, const struct result_set *b)
{
	return a->nr_runs > 1 && b->nr_runs > 1 && strcmp(a->first_started, b->last_started) < 0 &&
	       strcmp(b->first_started, a->last_started) < 0;
}
