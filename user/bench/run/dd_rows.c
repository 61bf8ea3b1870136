// SPDX-License-Identifier: GPL-2.0
/* The comparison with dd: to the device and to a file, in each of three modes. */
#include "bench/run/measurements.h"

#include <sys/param.h>

#include "bench/analysis/stats/dd_summary.h"
#include "bench/analysis/stats/stats.h"
#include "bench/run/progress.h"
#include "bench/system/stop.h"
#include "bench/workload/dd.h"
#include "lib/base/clock.h"
#include "lib/base/units.h"

#define MODES (DD_DIRECT + 1)
#define ROWS (2 * MODES)
/* The longest that a sample of the default size should take on a slow device. */
#define DD_SECONDS 0.6
/* For rows whose samples differ. */
#define MOST_ROUNDS 15
#define EXTRA_TIME 1.0 /* of what the planned rounds took */

/* Beside other work, one variant is enough. */
static bool wants_dd(const struct plan *plan, const struct variant *variant)
{
	return plan->workload->compares_dd &&
	       (plan->workload->skips_levels || variant == plan->variants.items);
}

unsigned int dd_rows_steps(const struct plan *plan, const struct variant *variant)
{
	return wants_dd(plan, variant) ? ROWS * plan->repeat : 0;
}

/* Lowers the count to what fits, and one that the user did not give to what is quick enough. */
static int limit_count(const struct runner *runner, const struct variant *variant,
		       struct dd_task *task, struct error *err)
{
	struct run *run = runner_run_of(runner, variant);
	const struct raw *raw = &run->raw;
	uint64_t count = task->count;
	struct room room;

	if (target_reset(runner_target(runner, variant), &variant->fs, err) ||
	    target_room(runner_target(runner, variant), 0, &room, err))
		return -1;
	task->count = MIN(count, room.bytes / task->block_size);
	if (!variant->params.size && raw->nr_levels) {
		double each = MAX((double)task->block_size / raw->levels[0].write_bytes_per_s,
				  raw->latency.p50);

		task->count = MIN(task->count, (uint64_t)(DD_SECONDS / each) + 1);
	}
	if (task->count && task->count < count)
		strings_add(&run->notes,
			    "dd was shrunk to %s, to suit the target's size and speed.",
			    size_format(task->count * task->block_size).text);
	return 0;
}

/* dd times itself, while the probe also sees it start. So this goes by the probe's own total. */
static double foreign_share(const struct usage *usage)
{
	return share_of(usage->foreign_seconds, usage->foreign_seconds + usage->idle_seconds +
							usage->steal_seconds + usage->user_seconds +
							usage->system_seconds +
							usage->helper_seconds);
}

static int time_writer(struct sample_order *order, const struct workload *writer, double *seconds,
		       double *foreign, struct error *err)
{
	struct sample sample;
	int result;

	order->job.workload = writer;
	result = sample_take(order, &sample, err);
	*seconds = sample.seconds;
	*foreign = foreign_share(&sample.usage);
	sample_release(&sample);
	return result;
}

/* The two writers take turns to go first. */
static int time_writers(struct sample_order *order, struct dd_row *row, struct error *err)
{
	struct dd_sample sample = { 0 };
	double foreign = 0;

	for (size_t turn = row->nr_samples; turn < row->nr_samples + 2; turn++) {
		bool is_own = turn % 2 == 0;
		double share;

		if (!is_own && row->unavailable)
			continue;
		if (time_writer(order, is_own ? &dd_own_workload : &dd_workload,
				is_own ? &sample.own_seconds : &sample.seconds, &share, err))
			return -1;
		foreign += share / 2;
	}
	if (row->unavailable)
		sample.seconds = 0;
	*ARRAY_APPEND(row->samples, row->nr_samples) = sample;
	row->foreign_share += (foreign - row->foreign_share) / (double)row->nr_samples;
	return 0;
}

static int sample_row(const struct runner *runner, const struct variant *variant,
		      struct dd_task *task, struct error *err)
{
	const struct params params = { .engine = variant->params.engine };
	struct sample_order order = runner_order(runner, variant, 1);
	struct dd_row *row = task->row;

	order.job.params = &params;
	order.job.context = task;
	order.fs = row->destination == DD_FILE ? &variant->fs : NULL;
	dd_describe(task, order.fs ? NULL : order.target->path);
	/* A device has a page cache too. */
	order.memory_bytes = row->bytes * ((row->mode != DD_DIRECT) +
					   (order.target->backing != BACKING_STORAGE));
	if (!time_writers(&order, row, err))
		return 0;
	if (!row->nr_samples || !stop_check(NULL))
		string_set(&row->unavailable, "%s", err->message);
	/* That is how direct I/O is refused: for its alignment, or by the filesystem. */
	return row->mode == DD_DIRECT && err->code == EINVAL ? 0 : -1;
}

/* Beside other work, dd is only a comparison, and its failure ends nothing. */
static bool is_main_job(const struct runner *runner)
{
	return runner->plan->workload->skips_levels;
}

/* Leaves the count of @task at 0 if @variant gets no rows. */
static int choose_task(struct runner *runner, const struct variant *variant, struct dd_task *task,
		       struct error *err)
{
	if (!wants_dd(runner->plan, variant))
		return 0;
	*task = dd_task(&variant->params);
	if (runner_hold(runner, variant, err) || limit_count(runner, variant, task, err))
		return -1;
	if (!task->count && is_main_job(runner))
		return error_set(err, ENOSPC, "%s: not enough space for one block of %s for dd",
				 runner_target(runner, variant)->path,
				 size_format(task->block_size).text);
	if (!task->count)
		strings_add(&runner_run_of(runner, variant)->notes,
			    "dd was left out, as one block of %s does not fit.",
			    size_format(task->block_size).text);
	return 0;
}

/* The first round adds the rows. A row that missed a round has failed or settled, and is left alone. */
static int sample_rows(struct runner *runner, const struct variant *variant, struct dd_task *task,
		       unsigned int round, struct error *err)
{
	int first = runner_target(runner, variant)->kind->is_device ? 0 : MODES;
	struct run *run = runner_run_of(runner, variant);
	bool is_planned = round < runner->plan->repeat;

	if (runner_hold(runner, variant, err))
		return -1;
	for (int i = 0; i < ROWS; i++) {
		if (is_planned)
			progress_step("dd, round %u of %u", round + 1, runner->plan->repeat);
		if (i < first)
			continue;
		if (!round)
			*ARRAY_APPEND(run->dd, run->nr_dd) =
				(struct dd_row){ .destination = i / MODES, .mode = i % MODES };
		task->row = &run->dd[i - first];
		if (task->row->nr_samples < round || (!is_planned && dd_row_is_settled(task->row)))
			continue;
		if (sample_row(runner, variant, task, err) &&
		    (is_main_job(runner) || stop_check(NULL)))
			return -1;
	}
	return 0;
}

/* The variants take turns to go first. */
static int run_round(struct runner *runner, struct dd_task *tasks, unsigned int round,
		     struct error *err)
{
	const struct variants *variants = &runner->plan->variants;

	for (size_t turn = 0; turn < variants->count; turn++) {
		size_t i = (round + turn) % variants->count;

		if (tasks[i].count &&
		    sample_rows(runner, &variants->items[i], &tasks[i], round, err))
			return -1;
	}
	return 0;
}

int dd_rows_measure(struct runner *runner, struct error *err)
{
	const struct plan *plan = runner->plan;
	struct dd_task tasks[MAX_VARIANTS] = { 0 };
	unsigned int round = 0;
	uint64_t start, deadline;

	for (size_t i = 0; i < plan->variants.count; i++)
		if (choose_task(runner, &plan->variants.items[i], &tasks[i], err))
			return -1;
	start = clock_ns();
	while (round < plan->repeat)
		if (run_round(runner, tasks, round++, err))
			return -1;
	if (plan->request->repeat || runner->result->environment.emulated)
		return 0;
	deadline = clock_ns() + (uint64_t)(EXTRA_TIME * (double)(clock_ns() - start));
	while (round < MOST_ROUNDS && clock_ns() < deadline)
		if (run_round(runner, tasks, round++, err))
			return -1;
	return 0;
}
