// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "ctl/cmd/options.h"
#include "ctl/cmd/subcommand.h"
#include "ctl/crashtest/replay.h"
#include "ctl/crashtest/test.h"
#include "lib/base/units.h"

#define CHECK_FAILED 3
#define TOO_WEAK 4
#define MAX_STATES 1000000
#define MAX_JOBS 128
#define AT(field) offsetof(struct crashtest_request, field)

/* The flags of an option. With neither, it serves both a test and a replay. */
#define FOR_TEST 1
#define FOR_REPLAY 2
#define FOR_NEW_DISK (FOR_TEST | 4)

static struct crashtest_request request = {
	.size.value = GIB,
	.max_recording.value = GIB,
	.jobs.value = 1,
	.check_timeout.value = NS_PER_S * 60 * 5,
};

static const struct option_spec options[] = {
	{ "check", "LINE",
	  "shell that fails in a bad state; $MDRAM_OUTPUT names a file with what COMMAND had printed",
	  option_set_text, .offset = AT(check) },
	{ "prepare", "LINE", "shell to run before COMMAND", option_set_text, AT(prepare),
	  .flags = FOR_TEST },
	{ "user", "USER", "run all three as this user", option_set_text, .offset = AT(user) },
	{ "size", "SIZE", "of the disk (1G)", option_set_size, AT(size), .letter = 's',
	  .flags = FOR_NEW_DISK },
	OPTION_FROM(AT(from), .flags = FOR_TEST),
	{ "sector-size", "BYTES", "the least that a torn write keeps whole", option_set_sector_size,
	  AT(sector_size), .flags = FOR_NEW_DISK, .choices = option_sector_sizes },
	{ "fs", "TYPE", "the filesystem (ext4)", option_set_text, AT(fs), .flags = FOR_TEST },
	OPTION_MKFS_OPTIONS(AT(mkfs_options), .flags = FOR_NEW_DISK),
	OPTION_MOUNT_OPTIONS(AT(mount_options), .flags = FOR_TEST),
	{ "schedule", "LIST",
	  "the ways to time write-back, each a run of COMMAND: kernel, names, order, later, reverse, mixed, part",
	  option_set_choices, AT(schedules), .flags = FOR_TEST, .data = schedule_names },
	{ "portable", NULL, "also check states that POSIX allows and this filesystem hides",
	  option_set_flag, AT(portable), .flags = FOR_TEST },
	{ "states", "N", "how many crash states to check (100 to 1000)", option_set_positive,
	  AT(states), .flags = FOR_TEST, .max = MAX_STATES },
	OPTION_SEED(AT(seed), .flags = FOR_TEST),
	{ "jobs", "N", "how many checks may run at once (1)", option_set_positive, AT(jobs),
	  .flags = FOR_TEST, .max = MAX_JOBS },
	{ "check-timeout", "TIME", "a check that takes longer has failed (5m)", option_set_duration,
	  .offset = AT(check_timeout) },
	{ "time-limit", "TIME", "end the test by then", option_set_duration, AT(time_limit),
	  .flags = FOR_TEST },
	{ "fail-fast", NULL, "stop at the first state that fails", option_set_flag, AT(fail_fast),
	  .flags = FOR_TEST },
	{ "max-recording", "SIZE", "the most writes to record in a run (1G)", option_set_bytes,
	  AT(max_recording), .flags = FOR_TEST },
	{ "json", NULL, "print one JSON document", option_set_flag, AT(json), .letter = 'J' },
	{ "junit", "FILE", "also write a report in JUnit's XML", option_set_text, AT(junit),
	  .flags = FOR_TEST },
	{ "save", "FILE", "keep the first failing state as a raw image", option_set_text, AT(save),
	  .flags = FOR_TEST },
	{ "bundle", "DIR", "keep all failing states, and the check", option_set_text, AT(bundle),
	  .flags = FOR_TEST },
	{ "replay", "DIR", "check a state of this bundle again; takes no COMMAND", option_set_text,
	  .offset = AT(replay) },
	{ "state", "N", "with --replay: which state", option_set_positive, AT(state),
	  .flags = FOR_REPLAY, .max = MAX_STATES },
	{ "shell", NULL, "with --replay: open a shell in the state", option_set_flag, AT(shell),
	  .flags = FOR_REPLAY },
	{ 0 },
};

static bool is_given(const struct option_spec *spec)
{
	const void *field = (const char *)&request + spec->offset;

	if (spec->set == option_set_flag)
		return *(const bool *)field;
	if (spec->set == option_set_text)
		return *(const char *const *)field;
	return ((const struct optional *)field)->given;
}

static int check_option(const struct option_spec *spec, struct error *err)
{
	if (request.replay && (spec->flags & FOR_TEST))
		return error_set(err, EINVAL, "--%s is for a test, and does not go with --replay",
				 spec->name);
	if (!request.replay && spec->flags == FOR_REPLAY)
		return error_set(err, EINVAL, "--%s needs --replay%s", spec->name,
				 spec->offset == AT(state)
					 ? "; for how many states to check, give --states"
					 : "");
	if (request.from && spec->flags == FOR_NEW_DISK)
		return error_set(err, EINVAL, "--%s is for a new disk, and does not go with --from",
				 spec->name);
	return 0;
}

static int check_usage(const struct invocation *call, struct error *err)
{
	for (const struct option_spec *spec = options; spec->name; spec++) {
		if (is_given(spec) && check_option(spec, err))
			return -1;
	}
	if (!request.replay == !call->operand_count)
		return error_set(err, EINVAL, "%s",
				 request.replay ? "--replay takes no command"
						: "crashtest needs -- COMMAND...");
	if (request.check ? !request.check[strspn(request.check, " \t\n")] : !request.replay)
		return error_set(
			err, EINVAL,
			"crashtest needs --check, a line of shell that fails in a bad state");
	if (request.shell && request.json)
		return error_set(err, EINVAL, "--json does not go with --shell");
	if (!request.max_recording.value)
		return error_set(err, EINVAL, "--max-recording cannot be 0");
	return 0;
}

static int run(struct invocation *call, struct error *err)
{
	static const int statuses[] = {
		[VERDICT_PASSED] = 0,
		[VERDICT_FAILED] = CHECK_FAILED,
		[VERDICT_WEAK] = TOO_WEAK,
		[VERDICT_ERROR] = -1,
	};

	if (check_usage(call, err))
		return WRONG_USAGE;
	request.command = call->operands;
	option_choose_seed(&request.seed);
	return statuses[request.replay ? crashtest_replay(&request, err)
				       : crashtest_run(&request, err)];
}

const struct subcommand cmd_crashtest = {
	.name = "crashtest",
	.operands = "-- COMMAND...",
	.most = INT_MAX,
	.help = "check that a program's files survive power cuts",
	.options = options,
	.fields = &request,
	.run = run,
	.comes_first = true,
	.runs_command = true,
};
