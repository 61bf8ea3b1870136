// SPDX-License-Identifier: GPL-2.0
#include "bench/report/report.h"

#include <errno.h>
#include <stdlib.h>

#include "bench/analysis/analysis.h"
#include "bench/analysis/compare.h"
#include "bench/report/formats.h"
#include "bench/report/output.h"
#include "bench/result/document.h"

/* What is reported: one of the two. */
struct subject {
	struct result *result;
	struct contrast *contrast;
};

static void write_result_json(FILE *out, const struct result *result)
{
	document_write(out, result_fields, result);
}

static void write_contrast_json(FILE *out, const struct contrast *contrast)
{
	document_write(out, contrast_fields, contrast);
}

static const struct writer {
	void (*result)(FILE *out, const struct result *result);
	void (*contrast)(FILE *out, const struct contrast *contrast);
} writers[] = {
	[REPORT_TEXT] = { text_write_result, text_write_contrast },
	[REPORT_JSON] = { write_result_json, write_contrast_json },
	[REPORT_CSV] = { csv_write_result, csv_write_contrast },
}, html_writer = { html_write_result, html_write_contrast };

static void write_subject(FILE *out, const struct writer *writer, struct subject subject)
{
	if (subject.result)
		writer->result(out, subject.result);
	else
		writer->contrast(out, subject.contrast);
}

/* There is nothing to report, but a program that asked for JSON still gets a document. */
static int fail(const struct error *err, const struct report_options *options)
{
	const char *message = err->message;

	error_print(err);
	if (options->format == REPORT_JSON)
		document_write(stdout, failure_fields, &message);
	return EXIT_FAILURE;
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
	if (subject.contrast) {
		string_set(&subject.contrast->error, "%s", failures);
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

static struct result *load(const char *path, const struct report_options *options,
			   struct error *err)
{
	struct result *result;

	if (report_spares(options, path, err))
		return NULL;
	result = document_load(path, err);
	if (result)
		analysis_run(result);
	return result;
}

int report_saved(const char *path, const struct report_options *options)
{
	struct error err;
	struct result *result = load(path, options, &err);
	int status = result ? report_emit(result, options) : fail(&err, options);

	result_free(result);
	return status;
}

static int add_candidate(struct contrast *contrast, const struct named_result *baseline,
			 const struct named_result *candidate, struct error *err)
{
	struct pairs before = { 0 }, after = { 0 };

	if (compare_results(contrast, baseline, candidate, err))
		return error_prefix(err, "cannot compare");
	document_describe(baseline->result, &before);
	document_describe(candidate->result, &after);
	compare_pairs(contrast, candidate->name, &before, &after);
	pairs_release(&before);
	pairs_release(&after);
	return 0;
}

int report_compare(char *const *paths, size_t count, const struct report_options *options)
{
	struct named_result *loaded = NULL;
	struct contrast contrast = { 0 };
	int status = EXIT_SUCCESS;
	size_t nr_loaded = 0;
	struct error err;

	for (size_t i = 0; i < count && status == EXIT_SUCCESS; i++) {
		struct named_result *next = ARRAY_APPEND(loaded, nr_loaded);

		*next = (struct named_result){ paths[i], load(paths[i], options, &err) };
		if (!next->result || (i && add_candidate(&contrast, loaded, next, &err)))
			status = fail(&err, options);
	}
	if (status == EXIT_SUCCESS)
		status = emit((struct subject){ .contrast = &contrast }, options);
	contrast_release(&contrast);
	while (nr_loaded)
		result_free(loaded[--nr_loaded].result);
	free(loaded);
	return status;
}
