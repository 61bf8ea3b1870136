// SPDX-License-Identifier: GPL-2.0
#include "bench/report/report.h"

#include <errno.h>
#include <stdlib.h>

#include "bench/report/formats.h"
#include "bench/report/output.h"
#include "bench/result/save.h"

/* What is reported: one of the two. */
struct subject {
	struct result *result;
	struct result_diff *diff;
};

static void write_result_json(FILE *out, const struct result *result)
{
	save_json(out, result_fields, result);
}

static void write_diff_json(FILE *out, const struct result_diff *diff)
{
	save_json(out, result_diff_fields, diff);
}

static const struct writer {
	void (*result)(FILE *out, const struct result *result);
	void (*diff)(FILE *out, const struct result_diff *diff);
} writers[] = {
	[REPORT_TEXT] = { text_write_result, text_write_diff },
	[REPORT_JSON] = { write_result_json, write_diff_json },
	[REPORT_CSV] = { csv_write_result, csv_write_diff },
}, html_writer = { html_write_result, html_write_diff };

static void write_subject(FILE *out, const struct writer *writer, struct subject subject)
{
	if (subject.result)
		writer->result(out, subject.result);
	else
		writer->diff(out, subject.diff);
}

static int write_file(const char *path, const struct writer *writer, struct subject subject,
		      struct error *err)
{
	struct output output;

	if (!path)
		return 0;
	if (output_open(&output, path, err))
		return -1;
	write_subject(output.stream, writer, subject);
	return output_commit(&output, err);
}

static int check_distinct(const struct report_options *options, struct error *err)
{
	if (output_spares(options->html_path, options->json_path, NULL))
		return error_set(err, EINVAL,
				 "%s: is also the --output; name another file for --html",
				 options->html_path);
	return 0;
}

static void add_failure(char **failures, const struct error *err)
{
	error_print(err);
	string_set(failures, "%s%s%s", *failures ?: "", *failures ? "; " : "", err->message);
}

static void record_failures(struct subject subject, const char *failures)
{
	if (!subject.result) {
		string_set(&subject.diff->error, "%s", failures);
		return;
	}
	string_set(&subject.result->output_error, "%s", failures);
	if (!subject.result->error)
		string_set(&subject.result->error, "%s", failures);
}

/* The files come first: a closed pipe may end the process. Its errors are reported at exit. */
static int emit(struct subject subject, const struct report_options *options)
{
	char *failures = NULL;
	struct error err;
	int status;

	if (write_file(options->json_path, &writers[REPORT_JSON], subject, &err))
		add_failure(&failures, &err);
	if (check_distinct(options, &err) ||
	    write_file(options->html_path, &html_writer, subject, &err))
		add_failure(&failures, &err);
	if (failures && options->format == REPORT_JSON)
		record_failures(subject, failures);
	status = failures ? EXIT_FAILURE : EXIT_SUCCESS;
	free(failures);
	write_subject(stdout, &writers[options->format], subject);
	return status;
}

int report_check(const struct report_options *options, struct error *err)
{
	if ((options->json_path && output_check(options->json_path, err)) ||
	    (options->html_path && output_check(options->html_path, err)))
		return -1;
	return check_distinct(options, err);
}

int report_spares(const struct report_options *options, const char *input, struct error *err)
{
	if (output_spares(options->json_path, input, err))
		return -1;
	return output_spares(options->html_path, input, err);
}

int report_emit(struct result *result, const struct report_options *options)
{
	return emit((struct subject){ .result = result }, options);
}

int report_emit_diff(struct result_diff *diff, const struct report_options *options)
{
	return emit((struct subject){ .diff = diff }, options);
}

int report_emit_error(const struct error *err, const struct report_options *options)
{
	const char *message = err->message;

	error_print(err);
	if (options->format == REPORT_JSON)
		save_json(stdout, failure_fields, &message);
	return EXIT_FAILURE;
}
