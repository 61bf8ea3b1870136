// SPDX-License-Identifier: GPL-2.0
#include "bench/report/report.h"

#include <errno.h>
#include <stdlib.h>

#include "bench/report/formats.h"
#include "bench/report/output.h"
#include "bench/result/save.h"

struct document {
	enum report_format format;
	/* What is reported: one of the two. */
	struct result *result;
	struct result_diff *diff;
};

static void write_document(FILE *out, const void *opaque)
{
	static const struct {
		void (*result)(FILE *out, const struct result *result);
		void (*diff)(FILE *out, const struct result_diff *diff);
	} writers[] = {
		[REPORT_TEXT] = { text_write_result, text_write_diff },
		[REPORT_CSV] = { csv_write_result, csv_write_diff },
		[REPORT_HTML] = { html_write_result, html_write_diff },
	};
	const struct document *document = opaque;

	if (document->format == REPORT_JSON && document->result)
		save_json(out, result_fields, document->result);
	else if (document->format == REPORT_JSON)
		save_json(out, result_diff_fields, document->diff);
	else if (document->result)
		writers[document->format].result(out, document->result);
	else
		writers[document->format].diff(out, document->diff);
}

static int write_file(const char *path, enum report_format format, struct document document,
		      struct error *err)
{
	document.format = format;
	return path ? output_write(path, write_document, &document, err) : 0;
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
	string_append(failures, "; ", "%s", err->message);
}

static void record_failures(struct document document, const char *failures)
{
	if (!document.result) {
		string_set(&document.diff->error, "%s", failures);
		return;
	}
	string_set(&document.result->output_error, "%s", failures);
	if (!document.result->error)
		string_set(&document.result->error, "%s", failures);
}

/* The files come first: a closed pipe may end the process. Its errors are reported at exit. */
static int emit(struct document document, const struct report_options *options)
{
	char *failures = NULL;
	struct error err;
	int status;

	if (write_file(options->json_path, REPORT_JSON, document, &err))
		add_failure(&failures, &err);
	if (check_distinct(options, &err) ||
	    write_file(options->html_path, REPORT_HTML, document, &err))
		add_failure(&failures, &err);
	if (failures && options->format == REPORT_JSON)
		record_failures(document, failures);
	status = failures ? EXIT_FAILURE : EXIT_SUCCESS;
	free(failures);
	write_document(stdout, &document);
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
	return emit((struct document){ options->format, .result = result }, options);
}

int report_emit_diff(struct result_diff *diff, const struct report_options *options)
{
	return emit((struct document){ options->format, .diff = diff }, options);
}

int report_emit_error(const struct error *err, const struct report_options *options)
{
	const char *message = err->message;

	error_print(err);
	if (options->format == REPORT_JSON)
		save_json(stdout, failure_fields, &message);
	return EXIT_FAILURE;
}
