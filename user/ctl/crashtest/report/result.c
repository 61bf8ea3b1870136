// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/report/result.h"

#include <stdlib.h>

#include "lib/base/alloc.h"

enum verdict crash_result_verdict(const struct crash_result *result)
{
	if (result->error)
		return VERDICT_ERROR;
	if (result->failure_count)
		return VERDICT_FAILED;
	return result->weaknesses.count ? VERDICT_WEAK : VERDICT_PASSED;
}

size_t count_lines(const char *output, size_t length)
{
	size_t lines = length && output[length - 1] != '\n';

	for (size_t i = 0; i < length; i++)
		lines += output[i] == '\n';
	return lines;
}

static char *describe_cut(const struct crash_state *state)
{
	const struct history *history = &state->run->history;
	size_t lines = count_lines(history->output, state->printed);
	struct state_tally tally = state_tally(state);
	const char *when = "while the command ran";
	char *text = NULL;

	if (!state->is_of_files && state->position >= history->end)
		when = state->position == history->end ? "as the command ended"
						       : "during the write-back after the command";
	string_set(&text, "The cut came %s, after %zu call%s and %zu line%s of output.", when,
		   state->calls, plural(state->calls, "s"), lines, plural(lines, "s"));
	if (state->is_of_files)
		string_set(&text, "%s\nIt lost %zu call%s, as POSIX allows.", text,
			   state->loss_count, plural(state->loss_count, "s"));
	else
		string_set(&text, "%s\nThe schedule was %s.", text,
			   schedule_names[history->schedule]);
	if (tally.at_risk)
		string_set(&text,
			   "%s Of %zu unflushed write%s on the disk, it lost %zu and tore %zu.",
			   text, tally.at_risk, plural(tally.at_risk, "s"), tally.lost, tally.torn);
	return text;
}

void crash_result_add(struct crash_result *result, const struct crash_state *state, size_t number,
		      const struct finding *finding, size_t cause)
{
	*ARRAY_APPEND(result->failures, result->failure_count) = (struct failure){
		.number = number,
		.cause = cause,
		.why = alloc_check(strdup(finding->why)),
		.cut = describe_cut(state),
		.output = alloc_check(strdup(finding->output)),
		.is_portable = state->is_of_files,
	};
}

static int compare_failures(const void *a, const void *b)
{
	const struct failure *first = a, *second = b;

	return first->number < second->number ? -1 : 1;
}

void crash_result_sort(struct crash_result *result)
{
	if (result->failure_count)
		qsort(result->failures, result->failure_count, sizeof(*result->failures),
		      compare_failures);
}

void crash_result_release(struct crash_result *result)
{
	for (size_t i = 0; i < result->failure_count; i++) {
		free(result->failures[i].why);
		free(result->failures[i].cut);
		free(result->failures[i].output);
	}
	free(result->failures);
	strings_release(&result->weaknesses);
	strings_release(&result->notes);
}
