// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/report/report.h"

#include <json.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctl/crashtest/report/json.h"
#include "lib/base/alloc.h"
#include "lib/base/choice.h"
#include "lib/base/text.h"

#define PROGRESS_LINES 10
#define ERASE_LINE "\r\033[K"
#define COLUMN_GAP 3

void report_progress(size_t done, size_t total, size_t failed)
{
	bool is_terminal = isatty(STDERR_FILENO);

	if (is_terminal || done * PROGRESS_LINES / total != (done - 1) * PROGRESS_LINES / total)
		fprintf(stderr, "%sChecked %zu of %zu; %zu failed%s", is_terminal ? ERASE_LINE : "",
			done, total, failed, is_terminal ? "" : "\n");
}

void report_say(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = string_vformat(format, args);
	va_end(args);
	if (isatty(STDERR_FILENO))
		fputs(ERASE_LINE, stderr);
	text_print(stderr, text);
	if (*text)
		fputc('\n', stderr);
	free(text);
}

void report_print_output(FILE *stream, const char *output)
{
	while (*output) {
		char *line = alloc_check(strndup(output, strcspn(output, "\n")));

		fputs("  | ", stream);
		text_print(stream, line);
		fputc('\n', stream);
		output += strlen(line);
		output += *output == '\n';
		free(line);
	}
}

static void print_cell(FILE *stream, const char *text, size_t width)
{
	text_print(stream, text);
	fprintf(stream, "%*s", (int)(width - strlen(text) + COLUMN_GAP), "");
}

void report_print_cause(FILE *stream, const struct cause *cause)
{
	struct strings calls = { 0 };
	size_t call_width = 0, source_width = 0;

	for (size_t i = 0; i < cause->step_count; i++) {
		*ARRAY_APPEND(calls.items, calls.count) = cause_format_step(&cause->steps[i]);
		call_width = MAX(call_width, strlen(calls.items[i]));
		source_width = MAX(source_width, strlen(cause->steps[i].source));
	}
	for (size_t i = 0; i < cause->step_count; i++) {
		const struct step *step = &cause->steps[i];

		fputs("  ", stream);
		print_cell(stream, calls.items[i], call_width);
		print_cell(stream, step->source, source_width);
		fprintf(stream, "%s%s%s", step->fate, step->reason ? ": " : "", step->reason ?: "");
		if (step->count > 1)
			fprintf(stream, ", as were %zu more", step->count - 1);
		fputc('\n', stream);
	}
	strings_release(&calls);
	report_print_output(stream, cause->finding.output);
	text_print(stream, cause->advice);
	fputc('\n', stream);
	if (cause->is_portable)
		fputs("Found by --portable: POSIX allows this, though the filesystem did not do it.\n",
		      stream);
	if (cause->states > 1)
		fprintf(stream, "In %zu states, such as state %zu, ", cause->states,
			cause->example);
	else
		fprintf(stream, "In state %zu, ", cause->example);
	fprintf(stream, "%s.\n", cause->finding.why);
}

static void print_coverage(FILE *stream, const struct crash_result *result)
{
	const struct coverage *coverage = &result->coverage;

	fprintf(stream, "They cover %zu of %zu cut%s", coverage->covered_cuts, coverage->cuts,
		plural(coverage->cuts, "s"));
	if (coverage->lines)
		fprintf(stream, ", and %zu of the %zu just after a printed line",
			coverage->covered_lines, coverage->lines);
	fprintf(stream, ". Of the states, %zu tear a write", coverage->torn);
	if (coverage->portable)
		fprintf(stream, ", and %zu lose what only POSIX allows", coverage->portable);
	fprintf(stream, ".\nThe command made %zu change%s on ", result->calls,
		plural(result->calls, "s"));
	text_print(stream, result->fs);
	fprintf(stream, ", under the schedule%s %s.\n",
		plural(__builtin_popcount(result->schedules), "s"),
		choice_list(schedule_names, result->schedules, ", ", " and ").text);
}

void report_print(FILE *stream, const struct crash_result *result)
{
	if (!result->failure_count) {
		fprintf(stream, "0 of %zu crash state%s failed, in %.1f s.\n", result->checked,
			plural(result->checked, "s"), result->seconds);
		if (result->checked)
			print_coverage(stream, result);
		return;
	}
	fprintf(stream, "%zu of %zu state%s failed, from %zu cause%s:\n", result->failure_count,
		result->checked, plural(result->checked, "s"), result->cause_count,
		plural(result->cause_count, "s"));
	for (size_t i = 0; i < result->cause_count; i++) {
		if (i)
			fputc('\n', stream);
		report_print_cause(stream, &result->causes[i]);
	}
}

void report_conclude(const struct crash_result *result, bool as_json)
{
	struct json_object *document = as_json ? report_json(result) : NULL;

	report_say("%s", "");
	if (document)
		text_print_json(document);
	else if (!result->error || result->failure_count)
		report_print(stdout, result);
	json_object_put(document);
	fflush(stdout);
	if (result->error && result->coverage.planned)
		report_say("Stopped after %zu of %zu states; %zu failed.", result->checked,
			   result->coverage.planned, result->failure_count);
	for (size_t i = 0; i < result->notes.count; i++)
		error_warn("%s", result->notes.items[i]);
	for (size_t i = 0; i < result->weaknesses.count; i++)
		error_warn("too weak to pass: %s", result->weaknesses.items[i]);
}
