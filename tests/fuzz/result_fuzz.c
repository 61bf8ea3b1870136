// SPDX-License-Identifier: GPL-2.0
/* Whatever loads must survive the analysis and every output, and load again once it is saved. */
#include <stdlib.h>
#include <string.h>

#include "bench/analysis/analysis.h"
#include "bench/analysis/compare.h"
#include "bench/analysis/gate.h"
#include "bench/report/formats.h"
#include "bench/result/load.h"
#include "bench/result/save.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void write_reports(FILE *out, struct result *result)
{
	struct side named = { .name = "result", .result = result };
	struct result_diff diff = { .gate = gate_new(10) };

	text_write_result(out, result);
	csv_write_result(out, result);
	html_write_result(out, result);
	if (!compare_results(&diff, &named, &named, NULL)) {
		gate_decide(diff.gate);
		text_write_diff(out, &diff);
		csv_write_diff(out, &diff);
		html_write_diff(out, &diff);
	}
	result_diff_release(&diff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct result *result, *again;
	struct error err;
	size_t length;
	char *text;
	FILE *out;

	result = result_parse((const char *)data, size, &err);
	if (!result)
		return 0;
	analysis_run(result);
	out = open_memstream(&text, &length);
	save_json(out, result_fields, result);
	fflush(out);
	again = result_parse(text, length, &err);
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
