// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/replay.h"

#include <json.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctl/crashtest/bundle/bundle.h"
#include "ctl/crashtest/program.h"
#include "ctl/crashtest/report/report.h"
#include "ctl/ops/module.h"
#include "lib/base/alloc.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"

/* Stands in for the directory where the test started. Its name needs no quotes in a line of shell. */
#define START_COPY NAMESPACE_DIR "/start"

struct replay {
	struct context context;
	struct account user;
	struct bundle bundle;
	struct bundle_facts facts;
	char *line;
	struct finding finding;
};

static int open_bundle(struct replay *replay, struct error *err)
{
	const struct crashtest_request *request = replay->context.request;
	struct bundle_facts *facts = &replay->facts;
	const char *user;

	if (bundle_open(&replay->bundle, facts, err))
		return -1;
	replay->context.mounting =
		(struct disk_mounting){ (char *)facts->fs, (char *)facts->mount_options };
	user = request->user ?: facts->user;
	if (user && account_find(user, &replay->user, err))
		return error_hint(err, "the check ran as that user, and --user names another");
	replay->context.user = user ? &replay->user : NULL;
	return program_set_environment(replay->context.user, err) ?: module_require(err);
}

static int prepare_check(struct replay *replay, struct error *err)
{
	const struct bundle_facts *facts = &replay->facts;
	const char *given = replay->context.request->check;

	replay->line = given ? program_line(given)
			     : program_move_line(facts->check, facts->start_dir, START_COPY);
	if (setenv("MDRAM_CHECK", replay->line, true) ||
	    (!given && setenv(START_DIR_VARIABLE, START_COPY, true)))
		return error_errno(err, "cannot set the environment");
	return given ? 0 : bundle_load_files(&replay->bundle, facts->start_dir, START_COPY, err);
}

/* How the shell ends is the user's own affair. */
static int run_shell(struct replay *replay, struct checker *checker,
		     const struct control_device *disk, struct error *err)
{
	const char *name = getenv("SHELL");
	struct program shell = {
		.command = { COMMAND(name && *name ? name : "/bin/sh"),
			     .streams = (int[]){ STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO } },
		.disk = disk,
	};
	struct error failure;
	int result;

	if (checker_mount(checker, disk, &failure))
		error_warn("%s; the disk is $MDRAM_DEVICE", failure.message);
	report_say(
		"This shell is in state %zu. sh -c \"$MDRAM_CHECK\" runs the check, and exit throws the disk away.",
		replay->facts.state);
	result = program_run(&replay->context, &shell, err);
	disk_sweep(disk);
	return result < 0 ? -1 : 0;
}

static int run_in_sandbox(struct replay *replay, struct error *err)
{
	struct control_device disk = DISK_NONE;
	size_t length = 0;
	char *output = bundle_load_output(&replay->bundle, replay->facts.state, &length, err);
	int result = !output || checker_set_output(output, length, err) ||
		     prepare_check(replay, err) ||
		     bundle_load_disk(&replay->bundle, replay->facts.state, &disk, err);
	struct checker checker = CHECKER(&replay->context, replay->line);

	if (!result && replay->context.request->shell)
		result = run_shell(replay, &checker, &disk, err);
	else if (!result)
		result = checker_try_disk(&checker, &disk, &replay->finding, err);
	checker_discard(&checker, &disk);
	checker_end(&checker);
	free(output);
	return sandbox_check(err) ?: result;
}

static void print_finding(const struct replay *replay)
{
	const struct finding *finding = &replay->finding;

	if (finding->outcome == OUTCOME_PASSED)
		printf("State %zu passes.\n", replay->facts.state);
	else
		printf("State %zu fails: %s.\n", replay->facts.state, finding->why);
	report_print_output(stdout, finding->output);
}

enum verdict crashtest_replay(const struct crashtest_request *request, struct error *err)
{
	struct replay replay = { .context.request = request,
				 .bundle = BUNDLE(request->replay),
				 .facts.state = request->state.value };
	struct failure failure = { .why = replay.finding.why,
				   .output = replay.finding.output,
				   .cut = "The state is from a bundle." };
	struct crash_result result = { 0 };
	uint64_t start_ns = clock_ns();

	if (open_bundle(&replay, err) || disk_enter_sandbox(err) || run_in_sandbox(&replay, err))
		result.error = err;
	failure.number = replay.facts.state;
	result.seed = replay.facts.seed;
	result.seconds = clock_since(start_ns);
	result.checked = !result.error;
	result.failures = &failure;
	result.failure_count = !result.error && replay.finding.outcome != OUTCOME_PASSED;
	if (request->json)
		report_conclude(&result, true);
	else if (!result.error && !request->shell)
		print_finding(&replay);
	bundle_release(&replay.bundle);
	account_release(&replay.user);
	free(replay.line);
	return crash_result_verdict(&result);
}
