// SPDX-License-Identifier: GPL-2.0
/* Each cause is a test case that has failed. A weak test and an error are errors, so neither passes. */
#include "ctl/crashtest/report/junit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/crashtest/report/report.h"
#include "lib/base/alloc.h"
#include "lib/base/replace.h"
#include "lib/base/text.h"

static void print_attribute(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	text_print_markup(out, value);
	fputc('"', out);
}

static void begin_case(FILE *out, const char *suite, const char *name)
{
	fputs("    <testcase", out);
	print_attribute(out, "classname", suite);
	print_attribute(out, "name", name);
	fputs(">\n", out);
}

/* Either @cause or @result. */
static void print_text(FILE *out, const struct cause *cause, const struct crash_result *result)
{
	char *text, *rest;
	size_t size;
	FILE *memory = alloc_check(open_memstream(&text, &size));

	if (cause)
		report_print_cause(memory, cause);
	else
		report_print(memory, result);
	fclose(memory);
	for (rest = text; rest && *rest; fputc('\n', out))
		text_print_markup(out, strsep(&rest, "\n"));
	free(text);
}

static void print_failure(FILE *out, const char *suite, const struct cause *cause)
{
	char *name = cause->step_count ? cause_format_step(cause->steps) : NULL;

	if (name)
		string_set(&name, "%s at %s: %s", name, cause->steps->source, cause->steps->fate);
	begin_case(out, suite, name ?: cause->finding.why);
	fputs("      <failure", out);
	print_attribute(out, "message", cause->advice);
	fputc('>', out);
	print_text(out, cause, NULL);
	fputs("</failure>\n    </testcase>\n", out);
	free(name);
}

static void print_document(FILE *out, const char *name, const struct crash_result *result)
{
	const char *problem = result->weaknesses.count ? *result->weaknesses.items : NULL;
	bool has_own_case = result->error || !result->cause_count;

	if (result->error)
		problem = result->error->message;
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
	print_attribute(out, "name", name);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\" time=\"%.3f\">\n",
		result->cause_count + has_own_case, result->cause_count, !!problem,
		result->seconds);
	fprintf(out,
		"    <properties><property name=\"seed\" value=\"%" PRIu64 "\"/></properties>\n",
		result->seed);
	for (size_t i = 0; i < result->cause_count; i++)
		print_failure(out, name, &result->causes[i]);
	if (has_own_case) {
		begin_case(out, name, "crash states");
		if (problem) {
			fputs("      <error", out);
			print_attribute(out, "message", problem);
			fputs("/>\n", out);
		}
		fputs("      <system-out>", out);
		print_text(out, NULL, result);
		fputs("</system-out>\n    </testcase>\n", out);
	}
	fputs("  </testsuite>\n</testsuites>\n", out);
}

int report_write_junit(const char *path, const char *name, const struct crash_result *result,
		       struct error *err)
{
	char *text;
	size_t size;
	FILE *memory = alloc_check(open_memstream(&text, &size));
	int status;

	print_document(memory, name, result);
	fclose(memory);
	status = replace_with(path, text, size, 0644, err);
	free(text);
	return status;
}
