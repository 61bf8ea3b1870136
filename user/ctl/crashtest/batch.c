// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/batch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "ctl/crashtest/check/jobs.h"
#include "ctl/crashtest/report/report.h"
#include "ctl/ops/image.h"
#include "lib/base/alloc.h"
#include "lib/base/clock.h"

#define LEAST_DEFAULT_STATES 100
#define MOST_DEFAULT_STATES 1000

struct failed {
	size_t index; /* in the plan */
	struct finding finding;
};

struct batch {
	struct test *test;
	struct plan_request request;
	struct crash_plan plan;
	size_t first_number, checked;
	struct failed *failed; /* in the order in which they were found */
	size_t failed_count;
};

static size_t number_of(const struct batch *batch, size_t index)
{
	return batch->first_number + batch->plan.states[index].number;
}

/* Of what is left of @total. The first run counts twice, since a line is lost most easily in that. */
static size_t share_of(const struct test *test, size_t total, size_t count, size_t later)
{
	size_t left = total - MIN(total, test->result.coverage.planned);

	count += !test->result.coverage.planned;
	return howmany(left * count, count + later);
}

static int make_plan(struct batch *batch, struct run *runs, size_t count, size_t later,
		     struct error *err)
{
	const struct test *test = batch->test;
	const struct crashtest_request *request = test->context.request;
	struct plan_request *wanted = &batch->request;
	int result = 0;

	*wanted = (struct plan_request){
		.runs = runs,
		.contents = alloc_zeroed(count, sizeof(*wanted->contents)),
		.run_count = count,
		.is_portable =
			request->portable && batch->first_number == 1 && !runs->history.blind_spot,
		.least =
			share_of(test, request->states.value ?: LEAST_DEFAULT_STATES, count, later),
		.most = share_of(test, request->states.value ?: MOST_DEFAULT_STATES, count, later),
		.seed = request->seed.value,
	};
	for (size_t i = 0; !result && i < count; i++)
		result = sandbox_check(err) || run_add_snapshots(&runs[i], err) ||
			 contents_read(&runs[i], &wanted->contents[i], err);
	if (result)
		return -1;
	batch->plan = crash_plan_make(wanted);
	return 0;
}

static void announce(const struct batch *batch)
{
	const struct plan_request *request = &batch->request;
	size_t events = 0, flushes = 0;

	for (const struct run *run = request->runs; run < request->runs + request->run_count;
	     run++) {
		events += run->history.count - run->history.begin;
		for (size_t i = run->history.begin; i < run->history.count; i++)
			flushes += run->history.events[i].kind == MDRAM_EVENT_FLUSH;
	}
	report_say(
		"Recorded %zu write%s and %zu flush%s in %zu run%s. Checking %zu state%s, with seed %" PRIu64
		".",
		events - flushes, plural(events - flushes, "s"), flushes, plural(flushes, "es"),
		request->run_count, plural(request->run_count, "s"), batch->plan.count,
		plural(batch->plan.count, "s"), request->seed);
}

/* Leaves @part of @whole of the time that there is. */
static void advance_deadline(struct context *context, size_t part, size_t whole)
{
	uint64_t now = clock_ns();

	if (context->deadline_ns > now)
		context->deadline_ns = now + (context->deadline_ns - now) / whole * part;
}

static bool take_finding(void *argument, size_t index, const struct finding *finding)
{
	struct batch *batch = argument;
	struct test *test = batch->test;
	bool has_failed =
		finding->outcome == OUTCOME_FAILED || finding->outcome == OUTCOME_UNMOUNTABLE;

	batch->plan.states[index].is_checked = true;
	doubts_add_finding(&test->doubts, finding);
	/* The other half is for finding the causes. */
	if (has_failed && !batch->failed_count)
		advance_deadline(&test->context, 1, 2);
	if (has_failed)
		*ARRAY_APPEND(batch->failed, batch->failed_count) =
			(struct failed){ index, *finding };
	report_progress(++batch->checked, batch->plan.count, batch->failed_count);
	return !has_failed || !test->context.request->fail_fast;
}

/* Running out of time is no error. */
static int check_states(struct batch *batch, size_t count, size_t later, struct error *err)
{
	struct test *test = batch->test;
	uint64_t deadline = test->context.deadline_ns;
	int result = 0;

	announce(batch);
	advance_deadline(&test->context, count, count + later);
	test->checker.counts_reads = test->doubts.seems_buffered;
	doubts_watch(&test->doubts);
	if (batch->plan.count)
		result = jobs_run(&test->checker, &batch->plan, take_finding, batch, err);
	doubts_unwatch(&test->doubts);
	test->context.deadline_ns = deadline;
	return result && err->code != ETIME ? -1 : 0;
}

/* The output goes beside the image, since the check's verdict depends on it. */
static int save(struct test *test, const struct crash_state *state, size_t number,
		const struct control_device *disk, struct error *err)
{
	const char *path = test->context.request->save;
	struct replacement image;
	char *output = NULL;
	int result;

	if (replace_init(&image, path, BROKEN_LINK_REFUSE, err) ||
	    replace_open(&image, IMAGE_MODE, err))
		return -1;
	result = image_save(disk, &image, err) || replace_commit(&image, err);
	replace_close(&image);
	string_set(&output, "%s" SAVED_OUTPUT_ENDING, path);
	if (!result)
		result = replace_with(output, state->run->history.output, state->printed,
				      IMAGE_MODE, err);
	if (!result)
		report_say("Saved state %zu as %s, and its $MDRAM_OUTPUT as %s.", number, path,
			   output);
	test->has_saved = true;
	free(output);
	return result ? -1 : 0;
}

/* Mounting has changed each state, so it is made again. This goes on after an interrupt. */
static int keep_failures(const struct batch *batch, struct error *err)
{
	struct test *test = batch->test;
	size_t first = SIZE_MAX;
	int result = 0;

	for (size_t i = 0;
	     test->context.request->save && !test->has_saved && i < batch->failed_count; i++)
		first = MIN(first, number_of(batch, batch->failed[i].index));
	for (size_t i = 0; !result && i < batch->failed_count; i++) {
		size_t number = number_of(batch, batch->failed[i].index);
		struct control_device disk;
		struct crash_state state;

		if (number != first && !test->bundle.dir)
			continue;
		state = crash_plan_state(&batch->plan, batch->failed[i].index);
		result = checker_make_disk(&test->checker, &state, &disk, err) ||
			 (number == first && save(test, &state, number, &disk, err)) ||
			 (test->bundle.dir &&
			  bundle_add(&test->bundle, number, &disk, state.run->history.output,
				     state.printed, err));
		checker_discard(&test->checker, &disk);
		state_release(&state);
	}
	return result ? -1 : 0;
}

/* States of the disk come first, so that a cause has one of those as its example if it can. */
static void explain_failures(const struct batch *batch)
{
	struct test *test = batch->test;

	if (batch->failed_count && !test->explainer.has_stopped)
		report_say("Looking for the cause%s.", plural(batch->failed_count, "s"));
	for (int of_files = 0; of_files < 2; of_files++) {
		for (size_t i = 0; i < batch->failed_count; i++) {
			const struct failed *failed = &batch->failed[i];
			struct crash_state state = crash_plan_state(&batch->plan, failed->index);
			size_t number = number_of(batch, failed->index);

			if (state.is_of_files == of_files)
				crash_result_add(&test->result, &state, number, &failed->finding,
						 explain(&test->explainer, &state, number,
							 &failed->finding));
			state_release(&state);
		}
	}
}

int batch_check(struct test *test, struct run *runs, size_t count, size_t later, struct error *err)
{
	struct batch batch = { test, .first_number = test->result.coverage.planned + 1 };
	struct explainer *explainer = &test->explainer;
	uint64_t start_ns = clock_ns();
	int result = make_plan(&batch, runs, count, later, err)
			     ?: check_states(&batch, count, later, err);

	test->result.seconds += clock_since(start_ns);
	test->result.checked += batch.checked;
	crash_plan_add_coverage(&batch.plan, batch.first_number == 1, &test->result.coverage);
	if (keep_failures(&batch, result ? &(struct error){ 0 } : err))
		result = -1;
	explainer->has_stopped |= result != 0;
	explain_failures(&batch);
	if (!result && explainer->has_stopped && explainer->error.code != ETIME) {
		*err = explainer->error;
		result = -1;
	}
	checker_end(&test->checker);
	for (size_t i = 0; i < count; i++)
		contents_release(&batch.request.contents[i]);
	free(batch.request.contents);
	crash_plan_release(&batch.plan);
	free(batch.failed);
	return result;
}
