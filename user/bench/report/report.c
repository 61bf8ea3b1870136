// SPDX-License-Identifier: GPL-2.0
#include "bench/report/report.h"

#include <stdlib.h>

#include "bench/analysis/analysis.h"
#include "bench/report/document.h"
#include "bench/report/formats.h"
#include "bench/report/output.h"

/* What is reported: one of the two. */
struct subject {
	const struct result *result;
	const struct contrast *contrast;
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

static int fail(const struct error *err)
{
	error_print(err);
	return EXIT_FAILURE;
}

static int write_file(const char *path, const struct writer *writer, struct subject subject)
{
	struct output output;
	struct error err;

	if (!path)
		return EXIT_SUCCESS;
	if (output_open(&output, path, &err))
		return fail(&err);
	write_subject(output.stream, writer, subject);
	return output_commit(&output, &err) ? fail(&err) : EXIT_SUCCESS;
}

/* The files come first: a closed pipe may end the process. Its errors are reported at exit. */
static int emit(struct subject subject, const struct report_options *options)
{
	int status = write_file(options->json_path, &writers[REPORT_JSON], subject);

	status |= write_file(options->html_path, &html_writer, subject);
	write_subject(stdout, &writers[options->format], subject);
	return status;
}

int report_check(const struct report_options *options)
{
	struct error err;

	if ((options->json_path && output_check(options->json_path, &err)) ||
	    (options->html_path && output_check(options->html_path, &err)))
		return fail(&err);
	return EXIT_SUCCESS;
}

int report_emit(const struct result *result, const struct report_options *options)
{
	return emit((struct subject){ .result = result }, options);
}

static struct result *load(const char *path, const struct report_options *options,
			   struct error *err)
{
	struct result *result;

	if (output_spares(options->json_path, path, err) ||
	    output_spares(options->html_path, path, err))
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
	int status = result ? report_emit(result, options) : fail(&err);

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
		struct named_result *next = RESULT_APPEND(loaded, nr_loaded);

		*next = (struct named_result){ paths[i], load(paths[i], options, &err) };
		if (!next->result || (i && add_candidate(&contrast, loaded, next, &err)))
			status = fail(&err);
	}
	if (status == EXIT_SUCCESS)
		status = emit((struct subject){ .contrast = &contrast }, options);
	contrast_release(&contrast);
	while (nr_loaded)
		result_free(loaded[--nr_loaded].result);
	free(loaded);
	return status;
}
