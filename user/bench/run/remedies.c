// SPDX-License-Identifier: GPL-2.0
/* --remedies: takes the samples that the search asks for, and records what it finds. */
#include "bench/run/measurements.h"

#include <stdlib.h>

#include "bench/analysis/analysis.h"
#include "bench/analysis/stats/summary.h"
#include "bench/plan/check.h"
#include "bench/plan/recipe.h"
#include "bench/run/progress.h"
#include "bench/run/search.h"
#include "bench/target/backing.h"
#include "lib/base/clock.h"
#include "lib/base/units.h"

/* Less than this may be messages alone. */
#define LEAST_CHECKED_BYTES (64.0 * KIB)

struct trials {
	struct runner *runner;
	struct run *run;
	struct remedy_base base;
	struct target_set in_memory; /* opened for the first remedy that needs it */
	struct error *err;
};

static char *name_of(const struct trials *trials, remedy_set set)
{
	struct remedy remedy = { 0 };

	remedies_describe(&trials->base, set, &remedy);
	free(remedy.cost);
	return remedy.name;
}

static void leave_out(const struct trials *trials, remedy_set set, const char *reason)
{
	char *name = name_of(trials, set);

	pairs_set(&trials->run->remedies_left_out, name, reason);
	free(name);
}

/* The plan has fitted the work to the run's own target, which need not be in memory. */
static int open_in_memory(struct trials *trials, const struct variant *variant, struct error *err)
{
	const struct runner *runner = trials->runner;
	const struct level *top = &trials->run->levels[trials->run->nr_levels - 1];
	double need = (double)plan_worker_need(runner->plan).bytes * top->concurrency *
		      runner->copies / plan_least_copies(runner->plan);
	struct target_request request = variant->target;

	request.scratch_bytes = backing_budget(0);
	if (runner->plan->workload->unknown_need)
		need = fmax(need, level_median(top, sample_written_bytes));
	if (need > (double)with_margin(request.scratch_bytes))
		return error_set(err, ENOMEM, "the files would not fit in memory");
	if (!target_set_open(&trials->in_memory, &request, err))
		return 0;
	target_set_close(&trials->in_memory, NULL);
	return -1;
}

static double write_call_bytes(const struct sample *sample)
{
	return (double)sample->usage.write_call_bytes;
}

/* A user's command may skip its work where it finds another filesystem, or no room. */
static int check_work(const struct trials *trials, const struct sample *sample, struct error *err)
{
	const struct run *run = trials->run;
	double usual = level_median(&run->levels[run->nr_levels - 1], write_call_bytes);

	if (!trials->base.variant->params.argv || !(usual > LEAST_CHECKED_BYTES) ||
	    write_call_bytes(sample) >= usual / 2)
		return 0;
	return error_set(err, EINVAL, "the commands did other work, and wrote %s in place of %s",
			 size_format(sample->usage.write_call_bytes).text,
			 size_format((uint64_t)usual).text);
}

static int take_sample(struct trials *trials, const struct variant *variant, double *rate,
		       struct error *err)
{
	struct runner *runner = trials->runner;
	struct sample_order order =
		runner_order(runner, trials->base.variant, plan_top_level(runner->plan));
	struct strings notes = { 0 };
	struct sample sample;
	int result;

	runner_order_as(runner, variant, &order);
	order.notes = &notes;
	if (variant->target.kind != trials->base.variant->target.kind) {
		if (!trials->in_memory.count &&
		    (target_reset(order.target, NULL, err) || open_in_memory(trials, variant, err)))
			return -1;
		order.target = trials->in_memory.items[0];
	}
	if (plan_check(runner->plan, variant, order.target, err) ||
	    target_set_hold(&runner->targets, order.target, err))
		return -1;
	result = sample_take(&order, &sample, err);
	if (!result && variant->labels.count)
		result = check_work(trials, &sample, err);
	*rate = quotient((double)sample.ops, sample.seconds);
	sample_release(&sample);
	strings_release(&notes);
	return result;
}

/* A remedy that fails, as on a kernel that lacks its filesystem, does not fail the run. */
static int sample_set(void *context, remedy_set set, double *rate, double *seconds)
{
	struct trials *trials = context;
	uint64_t start_ns = clock_ns();
	char *name = name_of(trials, set);
	struct variant remedied;
	int failed;

	progress_step("remedies: %s", name ?: "none");
	failed = remedies_apply(&trials->base, set, &remedied, trials->err) ||
		 take_sample(trials, &remedied, rate, trials->err);
	variant_release(&remedied);
	*seconds = clock_since(start_ns);
	if (failed && set && trials->err->code == SAMPLE_GRAVE)
		error_format_prefix(trials->err, "with %s", name);
	free(name);
	if (!failed)
		return 0;
	if (!set || trials->err->code == SAMPLE_GRAVE || !stop_withdraw())
		return -1;
	leave_out(trials, set, trials->err->message);
	return 1;
}

static int record_finalist(const struct trials *trials, const struct search *search,
			   const struct contender *finalist)
{
	struct remedy *remedy = ARRAY_APPEND(trials->run->remedies, trials->run->nr_remedies);
	struct variant remedied;
	int result = remedies_apply(&trials->base, finalist->set, &remedied, trials->err);

	remedies_describe(&trials->base, finalist->set, remedy);
	if (!result)
		recipe_write(&trials->base, &remedied, remedy);
	variant_release(&remedied);
	search_give_rounds(search, finalist, remedy);
	return result;
}

static int record(const struct trials *trials, const struct search *search)
{
	for (size_t i = 1; i < search->count; i++) {
		const struct contender *contender = &search->contenders[i];
		bool is_single = !(contender->set & (contender->set - 1));

		if (contender->standing == STANDING_CONTENDER &&
		    record_finalist(trials, search, contender))
			return -1;
		if (contender->standing == STANDING_NO_GAIN && is_single)
			leave_out(trials, contender->set, REMEDY_NO_GAIN);
		if (contender->standing == STANDING_NO_TIME && is_single)
			leave_out(trials, contender->set, REMEDY_NO_TIME);
	}
	trials->run->tried_remedies = true;
	return 0;
}

static int search_variant(struct runner *runner, const struct variant *variant, double seconds,
			  struct error *err)
{
	struct run *run = runner_run_of(runner, variant);
	struct trials trials = { runner,
				 run,
				 { runner->plan, variant, runner_target(runner, variant), run },
				 .err = err };
	struct search search = { .remedies = remedies_choose(&trials.base),
				 .known_rate = run->levels[run->nr_levels - 1].derived.ops_per_s,
				 .seconds = seconds,
				 .combine = remedies_combine,
				 .sample = sample_set,
				 .context = &trials };
	int result = search_run(&search) ? -1 : record(&trials, &search);

	search_release(&search);
	if (runner_hold(runner, variant, result ? NULL : err))
		result = -1;
	return target_set_close(&trials.in_memory, result ? NULL : err) ? -1 : result;
}

int remedies_run(struct runner *runner, double seconds, struct error *err)
{
	const struct variants *variants = &runner->plan->variants;

	analysis_run(runner->result);
	for (size_t i = 0; i < variants->count; i++)
		if (search_variant(runner, &variants->items[i], seconds / (double)variants->count,
				   err))
			return -1;
	return 0;
}
