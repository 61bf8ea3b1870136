// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "bench/analysis/analysis.h"
#include "bench/run/runner.h"
#include "bench/system/stop.h"
#include "bench/system/undo.h"
#include "lib/streams.h"

static int wrong_usage(const struct error *err)
{
	error_print(err);
	fputs("Try 'mdbench --help'.\n", stderr);
	return EXIT_USAGE;
}

static void raise_soft_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(resource, &limit);
}

static void record_failure(struct result *result, struct error *err)
{
	/* Whatever else went wrong then was the signal's doing. */
	if (stop_signal())
		error_format(err, EINTR, "interrupted by SIG%s", sigabbrev_np(stop_signal()));
	error_print(err);
	if (!result->error)
		string_set(&result->error, "%s", err->message);
}

/* Everything is cleaned up before the report is written, whatever then happens to the output. */
static void measure(struct plan *plan)
{
	const struct options *options = plan->options;
	struct error err;

	if (report_check(&options->report, &err) ||
	    report_spares(&options->report, options->params.tarball, &err) ||
	    report_spares(&options->report, options->target.file, &err) || undo_start(&err)) {
		record_failure(plan->result, &err);
		return;
	}
	stop_catch_signals();
	raise_soft_limit(RLIMIT_NOFILE);
	raise_soft_limit(RLIMIT_MEMLOCK);
	environment_probe(&plan->result->environment);
	if (plan_open(plan, &err) || (!options->target.dry_run && runner_run(plan, &err)))
		record_failure(plan->result, &err);
	else if (options->target.dry_run && options->report.format == REPORT_TEXT)
		plan_print(plan, stdout);
	if (plan_close(plan, &err))
		record_failure(plan->result, &err);
	undo_finish();
}

/* A run that measured nothing replaces no file, and has a report only for programs to read. */
static int report(struct result *result, const struct options *options)
{
	struct report_options outputs = options->report;
	bool measured = result->nr_runs && (result->runs[0].nr_levels || result->runs[0].nr_dd);

	if (!measured) {
		outputs.json_path = outputs.html_path = NULL;
		if (outputs.format == REPORT_TEXT)
			return EXIT_SUCCESS;
	}
	analysis_run(result);
	return report_emit(result, &outputs);
}

static int run_benchmark(const struct options *options)
{
	static struct plan plan;
	int status = EXIT_SUCCESS;
	struct error err;

	plan.options = options;
	plan.workload = options->workload;
	if (variants_expand(options, &plan.variants, &err)) {
		status = wrong_usage(&err);
	} else {
		plan.result = result_new(plan.workload->name);
		measure(&plan);
		if (report(plan.result, options) || plan.result->error)
			status = EXIT_FAILURE;
		result_free(plan.result);
	}
	variants_release(&plan.variants);
	return status;
}

static int dispatch(const struct options *options)
{
	if (options->help)
		cli_print_help(stdout);
	else if (options->version)
		puts("mdbench " MDRAM_VERSION);
	else if (options->workload)
		return run_benchmark(options);
	else if (!strcmp(options->subcommand, "report"))
		return report_saved(options->operands[0], &options->report);
	else
		return report_compare(options->operands, options->operand_count, &options->report);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;
	int status;

	streams_init();
	status = cli_parse(&options, argc, argv, &err) ? wrong_usage(&err) : dispatch(&options);
	cli_release(&options);
	stop_resend_signal();
	return status;
}
