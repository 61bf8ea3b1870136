// SPDX-License-Identifier: GPL-2.0
#include "bench/analysis/verdict/wording.h"

#include <stdlib.h>

#include "bench/analysis/stats/summary.h"
#include "bench/analysis/verdict/advice.h"

#define NAMED_LIMITS 3
#define SMALLEST_NAMED_SHARE 0.05
/* One more may follow for the unexplained time, and one for all the rest. */
#define MOST_LINES 4
#define FLUSH_MATTERS 1.25 /* the speed-up without it, over that with it */
#define LEAST_REST 0.02 /* of the whole; rounding loses as much */

/* Each disk has a flusher and a journal of its own, and each cgroup a flusher. */
static bool has_thread_each(const struct verdict_basis *basis, enum time_kind kind)
{
	const struct pairs *variant = &basis->run->variant;

	if (kind == TIME_WRITEBACK && string_equal(pairs_get(variant, "cgroups"), "each"))
		return true;
	return (kind == TIME_WRITEBACK || kind == TIME_JOURNAL) &&
	       string_equal(pairs_get(variant, "disks"), "each");
}

static const char *limit_name(const struct verdict_basis *basis, enum bottleneck bottleneck)
{
	static const char *const names[NR_BOTTLENECKS] = {
		[BOTTLENECK_DEVICE] = "the device",
		[BOTTLENECK_CPU] = "the CPUs",
		[BOTTLENECK_LOCKS] = "locks",
		[BOTTLENECK_SERIAL] = "one kernel thread",
	};
	static const char *const others[NR_TIME_KINDS] = {
		[TIME_INFLATION] = "noise",
		[TIME_SLEEP] = "the workers' own sleep",
		[TIME_IDLE] = "unequal work",
	};

	if (bottleneck == BOTTLENECK_CPU &&
	    string_equal(basis_site(basis, bottleneck), SITE_FOREIGN))
		return "other programs on the CPUs";
	if (bottleneck == BOTTLENECK_SERIAL &&
	    has_thread_each(basis, basis->ranking.main_kind[bottleneck]))
		return "each worker's own kernel thread";
	return names[bottleneck] ?: others[basis->ranking.main_kind[bottleneck]] ?: "unexplained time";
}

/* A run that scales has no limit, unless the device sets its pace. */
static void list_limits(const struct verdict_basis *basis, struct verdict *verdict)
{
	for (size_t i = 0; basis->reason != REASON_SCALES && i < NR_BOTTLENECKS; i++) {
		enum bottleneck bottleneck = basis->ranking.order[i];
		const char *site = basis_site(basis, bottleneck);
		struct limit *limit;

		if (!lround(100 * basis->ranking.shares[bottleneck]))
			break;
		limit = ARRAY_APPEND(verdict->limits, verdict->nr_limits);
		limit->bottleneck = bottleneck;
		limit->share = basis->ranking.shares[bottleneck];
		if (!site && bottleneck == BOTTLENECK_DEVICE)
			site = basis->run->target.path;
		if (site)
			string_set(&limit->site, "%s", site);
	}
}

/* "the CPUs (55% of the lost time), then locks (30%), the device (15%)" */
static char *describe_ranking(const struct verdict_basis *basis, const struct verdict *verdict)
{
	const char *const joins[NAMED_LIMITS] = { "", basis->is_close ? " and " : ", then ",
						  basis->is_close ? ", then " : ", " };
	const char *of_what = basis->has_loss ? " of the lost time" : " of the time";
	char *text = NULL;

	string_set(&text, "%s", verdict->nr_limits ? "" : "nothing");
	for (size_t i = 0; i < verdict->nr_limits && i < NAMED_LIMITS &&
			   verdict->limits[i].share >= SMALLEST_NAMED_SHARE;
	     i++)
		string_set(&text, "%s%s%s (%.0f%%%s)", text, joins[i],
			   limit_name(basis, verdict->limits[i].bottleneck),
			   100 * verdict->limits[i].share, i ? "" : of_what);
	return text;
}

static void describe_summary(const struct verdict_basis *basis, struct verdict *verdict)
{
	char *ranking = describe_ranking(basis, verdict), **summary = &verdict->summary;
	const char *first = limit_name(basis, basis->ranking.order[0]);

	if (basis->reason == REASON_TOO_SHORT)
		string_set(summary, "The samples are too short to judge.");
	else if (basis->reason == REASON_NOISY)
		string_set(summary, "The samples are too noisy: the speed-up cannot be trusted.");
	else if (basis->reason == REASON_SCALES)
		string_set(summary, "Nothing limits the scaling yet.");
	else if (basis->reason == REASON_DEVICE_SETS_PACE)
		string_set(summary, "The run scales, but the device sets its pace.");
	else if (basis->reason == REASON_SAMPLES_DIFFER)
		string_set(summary, "The samples disagree. The typical one blames %s.", ranking);
	else if (basis->reason == REASON_REFUTED)
		string_set(summary, "The experiments clear %s, though the time points to %s.",
			   first, ranking);
	else if (basis->reason == REASON_CONFIRMED)
		string_set(summary, "The experiments convict %s. The time points to %s.",
			   limit_name(basis, basis->bottleneck), ranking);
	else if (basis->is_close)
		string_set(summary, "A close call: %s.", ranking);
	else
		string_set(summary, "Limited by %s.", ranking);
	free(ranking);
}

static void describe_lead(const struct verdict_basis *basis, struct verdict *verdict)
{
	const struct level *level = basis->level;
	double scaling = level->derived.effective_concurrency;
	const char *how = basis->budget->source == SOURCE_COUNTERS ? ", as an estimate" : "";
	unsigned int workers = level->concurrency;

	if (basis->has_loss)
		string_set(&verdict->lead,
			   "%u workers do the work of %.1f. The other %.1f%s:", workers, scaling,
			   workers - round(10 * scaling) / 10, how);
	else if (basis->has_scaling)
		string_set(&verdict->lead, "%u workers do the work of %.1f. Their time%s:", workers,
			   scaling, how);
	else
		string_set(&verdict->lead, "The time of %u worker%s%s:", workers,
			   workers == 1 ? "" : "s", how);
}

static const struct {
	const char *text, *before_site;
} phrases[NR_TIME_KINDS] = {
	[TIME_WORK] = { "work on a CPU", ", most of all in " },
	[TIME_INFLATION] = { "run slower on a CPU than one alone", ", most of all in " },
	[TIME_SPIN] = { "spin on a lock", " in " },
	[TIME_LOCK] = { "sleep on a lock", " in " },
	[TIME_CPU_WAIT] = { "wait for a CPU", ": " },
	[TIME_DEVICE] = { "wait for the device", " in " },
	[TIME_JOURNAL] = { "wait for journal commits", " in " },
	[TIME_WRITEBACK] = { "wait for write-back", " in " },
	[TIME_SLEEP] = { "sleep by choice", " in " },
	[TIME_IDLE] = { "have finished, and wait for the others", NULL },
	[TIME_UNEXPLAINED] = { "unexplained", ", most of all in " },
};

static char *describe_part(const struct budget_part *part)
{
	const char *site = part->nr_sites ? part->sites[0].name : NULL;
	const char *job = part->helper_site;
	char *text = NULL;

	string_set(&text, "%s", phrases[part->kind].text);
	if (site && phrases[part->kind].before_site && !string_equal(site, SITE_QUEUE) &&
	    !string_equal(site, job))
		string_set(&text, "%s%s%s", text, phrases[part->kind].before_site, site);
	job = string_equal(site, job) ? job : NULL;
	if (part->helper_busy > 0)
		string_set(&text, "%s (%s, %.0f%% busy%s%s)", text, part->helper,
			   100 * part->helper_busy, job ? " in " : "", job ?: "");
	else if (part->helper)
		string_set(&text, "%s (%s)", text, part->helper);
	return text;
}

struct candidate {
	double amount; /* in workers if there is a loss to explain, and otherwise in per cent */
	const struct budget_part *part; /* NULL for the waits that count towards the CPUs */
};

static int largest_first(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	return (left->amount < right->amount) - (left->amount > right->amount);
}

static size_t list_candidates(const struct verdict_basis *basis, struct candidate *candidates)
{
	double seconds = basis->level->derived.seconds, yielded = 0;
	struct time_split loss =
		basis->has_loss ? ranking_shared_loss(basis->splits) : (struct time_split){ 0 };
	size_t count = 0;

	for (; count < basis->budget->nr_parts; count++) {
		const struct budget_part *part = &basis->budget->parts[count];
		double amount = basis->has_loss ? split_seconds(&loss, part->kind) / seconds
						: 100 * part->share;
		double to_cpu = fmax(amount, 0) * ranking_yielded_share(part);

		candidates[count] = (struct candidate){ amount - to_cpu, part };
		yielded += to_cpu;
	}
	candidates[count++] = (struct candidate){ yielded, NULL };
	qsort(candidates, count, sizeof(*candidates), largest_first);
	return count;
}

static double rounded(const struct verdict_basis *basis, double amount)
{
	return basis->has_loss ? round(10 * amount) / 10 : round(amount);
}

static char **add_line(const struct verdict_basis *basis, struct verdict *verdict, double amount)
{
	struct verdict_line *line = ARRAY_APPEND(verdict->lines, verdict->nr_lines);

	string_set(&line->amount, basis->has_loss ? "%.1f" : "%.0f%%", rounded(basis, amount));
	return &line->text;
}

/* A line for each large part of the loss, or else of the time. */
static void describe_breakdown(const struct verdict_basis *basis, struct verdict *verdict)
{
	struct candidate candidates[NR_TIME_KINDS + 1];
	size_t count = list_candidates(basis, candidates);
	double rest = 0, total = 0;

	for (const struct candidate *next = candidates; next < candidates + count; next++) {
		bool has_room = verdict->nr_lines < MOST_LINES ||
				(next->part && next->part->kind == TIME_UNEXPLAINED);

		total += next->amount;
		if (!has_room || !(rounded(basis, next->amount) > 0))
			rest += next->amount;
		else if (next->part)
			*add_line(basis, verdict, next->amount) = describe_part(next->part);
		else
			string_set(add_line(basis, verdict, next->amount),
				   "wait for write-back or I/O while no CPU is free");
	}
	if (fabs(rounded(basis, rest)) > 0 && fabs(rest) >= LEAST_REST * total)
		string_set(
			add_line(basis, verdict, rest), "%s",
			rest > 0 ? "in smaller parts"
				 : "regained where the work takes less time than one worker needs");
}

static void describe_flush(const struct verdict_basis *basis, struct verdict *verdict)
{
	const struct level_summary *level = &basis->level->derived;

	if (basis->has_loss &&
	    level->work_effective_concurrency > FLUSH_MATTERS * level->effective_concurrency)
		strings_add(&verdict->remarks,
			    "Without the final flush, they would do the work of %.1f.",
			    level->work_effective_concurrency);
}

static void describe_ceiling(const struct verdict_basis *basis, struct verdict *verdict)
{
	static const char *const causes[NR_TIME_KINDS] = {
		[TIME_SPIN] = " while the workers share a lock",
		[TIME_LOCK] = " while the workers share a lock",
		[TIME_DEVICE] = " on this device",
		[TIME_JOURNAL] = " while the workers share a journal",
		[TIME_WRITEBACK] = " while write-back is one thread",
	};

	verdict->ceiling = basis->ceiling.concurrency;
	verdict->states_ceiling = basis->has_low_ceiling && causes[basis->ceiling.cause] &&
				  basis->reason != REASON_TOO_SHORT &&
				  !has_thread_each(basis, basis->ceiling.cause);
	if (verdict->states_ceiling)
		strings_add(&verdict->remarks,
			    "No number of CPUs would give them more than %.1f%s.",
			    basis->ceiling.concurrency, causes[basis->ceiling.cause]);
}

static void describe_device(const struct verdict_basis *basis, struct verdict *verdict)
{
	static const char *const capacities[] = {
		[CAPACITY_BANDWIDTH] = "its top bandwidth",
		[CAPACITY_IO_RATE] = "its top I/O rate",
		[CAPACITY_IO_MAX] = "the cgroup's io.max",
		[CAPACITY_THROTTLE] = "what its throttle allows",
	};

	if (!basis->load.is_used)
		return;
	if (basis->load.share <= LARGEST_SHARE_OF_RAW || basis->load.is_at_set_limit)
		strings_add(&verdict->remarks, "The device ran at %.0f%% of %s.",
			    100 * basis->load.share, capacities[basis->load.capacity]);
	if (basis->level->samples[0].usage.device.source == COUNTERS_UNAVAILABLE)
		strings_add(&verdict->unseen, "the device's counters");
	if (!basis->run->raw.nr_levels && (basis->run->derived.work & WORK_LOADS_DEVICE))
		strings_add(&verdict->unseen, "the device's top speed");
}

static void describe_experiments(const struct run *run, struct verdict *verdict)
{
	static const char *const changes[] = {
		[RESOURCE_BANDWIDTH] = "less bandwidth",
		[RESOURCE_LATENCY] = "more latency",
		[RESOURCE_CPUS] = "fewer CPUs",
	};
	char *text = NULL;

	for (size_t i = 0; i < run->nr_experiments; i++) {
		const struct experiment *experiment = &run->experiments[i];

		if (isfinite(experiment->derived.throughput_ratio))
			string_set(&text, "%s%s %.0f%% with %s%s", text ?: "In the experiments",
				   text ? "," : " the rate was",
				   100 * experiment->derived.throughput_ratio,
				   changes[experiment->resource],
				   experiment->derived.is_limit ? " (a limit)" : "");
	}
	if (text)
		strings_add(&verdict->remarks, "%s.", text);
	free(text);
}

static void describe_unseen(const struct verdict_basis *basis, struct verdict *verdict)
{
	if (basis->level->trace && basis->level->trace->unavailable)
		strings_add(&verdict->unseen, "kernel locks that spin (%s)",
			    basis->level->trace->unavailable);
	if (basis->level->nr_samples < 2)
		strings_add(&verdict->unseen, "the waits and the noise (one sample)");
}

static void gather_evidence(struct verdict *verdict)
{
	strings_add(&verdict->evidence, "%s", verdict->lead);
	for (size_t i = 0; i < verdict->nr_lines; i++)
		strings_add(&verdict->evidence, "%s %s.", verdict->lines[i].amount,
			    verdict->lines[i].text);
	for (size_t i = 0; i < verdict->remarks.count; i++)
		strings_add(&verdict->evidence, "%s", verdict->remarks.items[i]);
}

void verdict_describe(const struct verdict_basis *basis, struct verdict *verdict)
{
	verdict->bottleneck = basis->bottleneck;
	verdict->concurrency = basis->level->concurrency;
	list_limits(basis, verdict);
	describe_summary(basis, verdict);
	describe_lead(basis, verdict);
	describe_breakdown(basis, verdict);
	describe_ceiling(basis, verdict);
	describe_flush(basis, verdict);
	describe_device(basis, verdict);
	describe_experiments(basis->run, verdict);
	describe_unseen(basis, verdict);
	gather_evidence(verdict);
	advice_write(basis, &verdict->advice);
}
