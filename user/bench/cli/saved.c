// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/saved.h"

#include <stdlib.h>

#include "bench/analysis/analysis.h"
#include "bench/analysis/compare.h"
#include "bench/result/load.h"

static struct result *load(const char *path, const struct report_options *options,
			   struct error *err)
{
	struct result *result;

	if (report_spares(options, path, err))
		return NULL;
	result = result_load(path, err);
	if (result)
		analysis_run(result);
	return result;
}

int saved_report(const char *path, const struct report_options *options)
{
	struct error err;
	struct result *result = load(path, options, &err);
	int status = result ? report_emit(result, options) : report_emit_error(&err, options);

	result_free(result);
	return status;
}

static int add_candidate(struct result_diff *diff, const struct named_result *baseline,
			 const struct named_result *candidate, struct error *err)
{
	if (compare_results(diff, baseline, candidate, err))
		return error_prefix(err, "cannot compare");
	return 0;
}

int saved_compare(char *const *paths, size_t count, const struct report_options *options)
{
	struct named_result *loaded = NULL;
	struct result_diff diff = { 0 };
	int status = EXIT_SUCCESS;
	size_t nr_loaded = 0;
	struct error err;

	for (size_t i = 0; i < count && status == EXIT_SUCCESS; i++) {
		struct named_result *next = ARRAY_APPEND(loaded, nr_loaded);

		*next = (struct named_result){ paths[i], load(paths[i], options, &err) };
		if (!next->result || (i && add_candidate(&diff, loaded, next, &err)))
			status = report_emit_error(&err, options);
	}
	if (status == EXIT_SUCCESS)
		status = report_emit_diff(&diff, options);
	result_diff_release(&diff);
	while (nr_loaded)
		result_free(loaded[--nr_loaded].result);
	free(loaded);
	return status;
}
