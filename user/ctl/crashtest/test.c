// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/test.h"

#include <errno.h>
#include <json.h>
#include <stdlib.h>

#include "ctl/crashtest/batch.h"
#include "ctl/crashtest/program.h"
#include "ctl/crashtest/record/record.h"
#include "ctl/crashtest/report/json.h"
#include "ctl/crashtest/report/junit.h"
#include "ctl/crashtest/report/report.h"
#include "ctl/ops/create.h"
#include "ctl/ops/image.h"
#include "ctl/ops/module.h"
#include "lib/base/choice.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"
#include "lib/block/filesystem.h"

/*
 * Runs are held together while they are small, so that the harshest states of all come first. Larger
 * ones are checked and released one by one, so a test needs little more memory than one run does.
 */
#define MAX_BATCH_SIZE (32 * MIB)

#define MAX_TRIES 5

struct recorder {
	struct control_device blank;
	struct input input;
	struct run runs[SCHEDULE_COUNT];
	size_t count;
	uint64_t size; /* of those */
	unsigned int left; /* the set of schedules that are still to run */
};

static int check_writable(const char *path, const char *ending, struct error *err)
{
	struct replacement file;
	char *full = NULL;
	int result;

	if (!path)
		return 0;
	string_set(&full, "%s%s", path, ending);
	result = replace_init(&file, full, BROKEN_LINK_REFUSE, err) ||
		 replace_open(&file, IMAGE_MODE, err);
	if (!result)
		replace_close(&file);
	free(full);
	return result ? -1 : 0;
}

/* Finds what would fail later, before the command has run. */
static int check_request(const struct crashtest_request *request, struct error *err)
{
	if (check_writable(request->junit, "", err) || check_writable(request->save, "", err) ||
	    check_writable(request->save, SAVED_OUTPUT_ENDING, err) ||
	    (request->bundle && bundle_check_dir(request->bundle, err)))
		return -1;
	if (!request->from &&
	    filesystem_check(request->fs ?: CREATE_DEFAULT_FS, request->mkfs_options, err))
		return -1;
	return module_require(err);
}

static void count_run(struct test *test, struct recorder *recorder, const struct run *run)
{
	const struct history *history = &run->history;
	struct crash_result *result = &test->result;
	bool is_first = !result->schedules;

	doubts_add_run(&test->doubts, history, is_first);
	for (size_t i = 0; is_first && i < history->call_count; i++)
		result->calls += history->calls[i].kind < CALL_SYNC;
	result->schedules |= CHOICE(history->schedule);
	result->chances += history->chances;
	result->steered += history->steered;
	if (!test->context.request->schedules.given)
		recorder->left |= history->useful & ~result->schedules;
	recorder->size += run_size(run);
	recorder->count++;
}

/* A command that fails with a status may have done so only because it was followed. */
static bool deserves_another_try(const struct test *test, const struct run *run,
				 const struct error *err)
{
	return run->history.was_disturbed && err->code == EIO &&
	       test->context.request->schedules.value != CHOICE(SCHEDULE_KERNEL);
}

static int record_next(struct test *test, struct recorder *recorder, struct error *err)
{
	enum schedule schedule = __builtin_ctz(recorder->left);
	struct run *run = &recorder->runs[recorder->count];

	for (int tries = 1;; tries++) {
		bool is_over;

		if (!record_run(&test->context, &recorder->blank, &recorder->input, schedule, run,
				err)) {
			recorder->left &= ~CHOICE(schedule);
			count_run(test, recorder, run);
			return 0;
		}
		is_over = tries == MAX_TRIES || !deserves_another_try(test, run, err);
		if (is_over && run->history.was_disturbed && err->code == EIO)
			error_format_hint(
				err,
				"a signal interrupted a call that waited for the test, so give the program's handlers SA_RESTART");
		run_release(run);
		if (is_over)
			break;
		report_say(
			"A signal interrupted a call that waited for the test, and the run failed. Trying again.");
	}
	if (test->result.schedules && err->code != EINTR)
		error_format_hint(
			err,
			"that was under the schedule %s, after a run that succeeded; --schedule kernel runs the command only once",
			schedule_names[schedule]);
	return -1;
}

/* Recording may take half of the time that is left. Each run counts as long as the last. */
static bool is_short_of_time(const struct context *context, uint64_t batch_ns, uint64_t run_ns)
{
	return context->deadline_ns &&
	       2 * clock_ns() - run_ns > batch_ns + (context->deadline_ns - batch_ns) / 2;
}

static int record_batch(struct test *test, struct recorder *recorder, struct error *err)
{
	uint64_t batch_ns = clock_ns(), run_ns;

	do {
		run_ns = clock_ns();
		if (record_next(test, recorder, err))
			return -1;
	} while (recorder->left && recorder->size < MAX_BATCH_SIZE &&
		 !is_short_of_time(&test->context, batch_ns, run_ns));
	return 0;
}

static bool has_enough(const struct test *test)
{
	const struct crashtest_request *request = test->context.request;

	return (request->fail_fast && test->result.failure_count) ||
	       (request->states.given && test->result.coverage.planned >= request->states.value);
}

static int run_batches(struct test *test, struct recorder *recorder, struct error *err)
{
	int result = 0;

	while (!result && recorder->left && !has_enough(test)) {
		result = record_batch(test, recorder, err)
				 ?: batch_check(test, recorder->runs, recorder->count,
						__builtin_popcount(recorder->left), err);
		while (recorder->count)
			run_release(&recorder->runs[--recorder->count]);
		recorder->size = 0;
	}
	test->result.wanted_schedules = test->result.schedules | recorder->left;
	test->result.has_skipped_runs = result && err->code == ETIME;
	return test->result.has_skipped_runs ? 0 : result;
}

static int run_in_sandbox(struct test *test, struct error *err)
{
	const struct crashtest_request *request = test->context.request;
	struct recorder recorder = { DISK_NONE,
				     .left = request->schedules.value ?: CHOICE(SCHEDULE_KERNEL) };
	int result;

	input_init(&recorder.input, request->schedules.value != CHOICE(SCHEDULE_KERNEL));
	result = disk_make(request, &recorder.blank, &test->context.mounting, err)
			 ?: run_batches(test, &recorder, err);
	disk_destroy(&recorder.blank);
	input_release(&recorder.input);
	/* An interrupt makes the programs fail too, and is the true cause. */
	return sandbox_check(err) ?: result;
}

/* The files come first, so that the standard output can tell of a failure to write them. */
static void conclude(struct test *test, struct error *err)
{
	const struct crashtest_request *request = test->context.request;
	struct crash_result *result = &test->result;
	struct error *own = result->error ? &(struct error){ 0 } : err;
	struct json_object *document;

	result->fs = test->context.mounting.type;
	result->causes = test->explainer.causes;
	result->cause_count = test->explainer.cause_count;
	crash_result_sort(result);
	doubts_conclude(&test->doubts, request, result);
	document = report_json(result);
	if (bundle_finish(&test->bundle, &test->context, test->checker.line, document, own))
		result->error = err;
	else if (test->bundle.index)
		report_say("Kept the failures in %s, for --replay.", request->bundle);
	json_object_put(document);
	if (request->junit && report_write_junit(request->junit, *request->command, result,
						 result->error ? NULL : err))
		result->error = err;
	report_conclude(result, request->json);
}

enum verdict crashtest_run(const struct crashtest_request *request, struct error *err)
{
	char *line = program_line(request->check);
	struct account user = { 0 };
	enum verdict verdict;
	struct test test = {
		.context = { request, request->user ? &user : NULL,
			     .deadline_ns = request->time_limit.value
						    ? clock_ns() + request->time_limit.value
						    : 0 },
		.checker = CHECKER(&test.context, line),
		.explainer.checker = &test.checker,
		.bundle = BUNDLE(request->bundle),
		.result.seed = request->seed.value,
	};

	if ((request->user && account_find(request->user, &user, err)) ||
	    check_request(request, err) || program_set_environment(test.context.user, err) ||
	    disk_enter_sandbox(err) || run_in_sandbox(&test, err))
		test.result.error = err;
	conclude(&test, err);
	verdict = crash_result_verdict(&test.result);
	crash_result_release(&test.result);
	doubts_release(&test.doubts);
	bundle_release(&test.bundle);
	explainer_release(&test.explainer);
	account_release(&user);
	free(test.context.mounting.type);
	free(test.context.mounting.options);
	free(line);
	return verdict;
}
