// SPDX-License-Identifier: GPL-2.0
/* Whatever loads must survive the analysis and every output, and load again once it is saved. */
#include <stdlib.h>
#include <string.h>

#include "bench/analysis/analysis.h"
#include "bench/analysis/compare.h"
#include "bench/result/document.h"
#include "bench/report/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_reports(FILE *out, struct result *result)
{
	struct named_result named = { "result", result };
	struct contrast contrast = { 0 };

	text_write_result(out, result);
	csv_write_result(out, result);
	html_write_result(out, result);
	if (!compare_results(&contrast, &named, &named, NULL)) {
		text_write_contrast(out, &contrast);
		csv_write_contrast(out, &contrast);
		html_write_contrast(out, &contrast);
	}
	contrast_release(&contrast);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct result *result, *again;
	struct error err;
	size_t length;
	char *text;
	FILE *out;

	result = document_parse((const char *)data, size, &err);
	if (!result)
		return 0;
	analysis_run(result);
	out = open_memstream(&text, &length);
	document_write(out, result_fields, result);
	fflush(out);
	again = document_parse(text, length, &err);
	if (!again)
		abort();
	write_reports(out, result);
	fclose(out);
	if (memchr(text, '\033', length))
		abort();
	free(text);
	result_free(again);
	result_free(result);
	return 0;
}
