// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/parse.h"

#include <errno.h>
#include <string.h>

#include "bench/plan/keys.h"
#include "bench/workload/raw.h"
#include "bench/workload/table.h"

static bool is_given(const struct options *options, const struct option_spec *spec)
{
	return arguments_have(&options->arguments, &option_table, spec);
}

/* Takes the first operand as what to do, and returns its name. */
static const char *choose_action(struct options *options)
{
	struct arguments *arguments = &options->arguments;
	const char *name = (options->defaults_to_raw ? &raw_workload : workloads[0])->name;

	if (arguments->operand_count) {
		name = *arguments->operands++;
		arguments->operand_count--;
	}
	if (!strcasecmp(name, "report"))
		options->action = ACTION_REPORT;
	else if (!strcasecmp(name, "compare"))
		options->action = ACTION_COMPARE;
	else
		options->request.workload = workload_find(name);
	return name;
}

static int refuse_action(const char *name, struct error *err)
{
	struct nearest nearest = { .typed = name, .length = strlen(name) };

	for (size_t i = 0; workloads[i]; i++)
		nearest_consider(&nearest, workloads[i]->name);
	nearest_consider(&nearest, "report");
	nearest_consider(&nearest, "compare");
	error_format(err, EINVAL, "unknown workload '%s'", name);
	return nearest.name ? error_hint(err, "did you mean %s?", nearest.name) : -1;
}

static bool applies(const struct options *options, const struct option_spec *spec)
{
	if (spec->flags & OPTION_FOR_COMPARE)
		return options->action == ACTION_COMPARE;
	if (options->action != ACTION_MEASURE)
		return spec->flags & OPTION_FOR_SAVED;
	return workload_takes(options->request.workload, spec->name);
}

static int check_applicable(const struct options *options, const char *action, struct error *err)
{
	for (const struct option_spec *spec = option_table.specs; spec->name; spec++) {
		const struct workload *const *taker = workloads;

		if (!is_given(options, spec) || applies(options, spec))
			continue;
		error_format(err, EINVAL, "--%s does not apply to %s", spec->name, action);
		if (spec->flags & OPTION_FOR_COMPARE)
			return error_hint(err, "try mdbench compare");
		while (!workload_takes(*taker, spec->name))
			taker++;
		return options->request.workload ? error_hint(err, "try mdbench %s", (*taker)->name)
						 : -1;
	}
	return 0;
}

static int take_operands(struct options *options, struct error *err)
{
	struct request *request = &options->request;
	char **operands = options->arguments.operands;
	int count = options->arguments.operand_count;

	if (options->action == ACTION_REPORT)
		return count == 1 ? 0 : error_set(err, EINVAL, "report takes one saved result");
	if (options->action == ACTION_COMPARE)
		return count > 1 ? 0 : error_set(err, EINVAL, "compare takes two or more results");
	if (!request->workload->takes_command)
		return count ? error_set(err, EINVAL, "unexpected argument '%s'", operands[0]) : 0;
	if (!count)
		return error_set(err, EINVAL, "%s needs a command after --",
				 request->workload->name);
	request->params.argv = (const char *const *)operands;
	return 0;
}

static int check_target(const struct options *options, struct error *err)
{
	const struct request *request = &options->request;
	const struct workload *workload = request->workload;
	const struct target_kind *kind = request_target_kind(request);
	size_t named = request_varied_targets(request);
	const char *option = "vary dir";

	for (const struct option_spec *spec = option_table.specs; spec->name; spec++) {
		if ((spec->flags & OPTION_NAMES_TARGET) && is_given(options, spec)) {
			option = spec->name;
			named++;
		}
	}
	if (named > 1)
		return error_set(
			err, EINVAL,
			"give only one of --device, --dir, --file, --vary device and --vary dir");
	if (named && request->target.scratch_bytes)
		return error_set(err, EINVAL, "--device-size applies only to the scratch device");
	if (request_shapes_filesystem(request)) {
		bool is_mounted = kind && !kind->is_volume;

		if (is_mounted || workload->without_filesystem)
			return error_set(
				err, EINVAL,
				"no filesystem is made %s%s, so its type and options cannot be set",
				is_mounted ? "under --" : "for ",
				is_mounted ? option : workload->name);
	}
	if (request->target.keep && workload->without_filesystem && (!kind || kind->is_device))
		return error_set(err, EINVAL, "%s has no files to --keep without --dir or --file",
				 workload->name);
	return 0;
}

static int add_implied_axes(struct options *options, struct error *err)
{
	const char *fallback = options->request.workload->default_vary;
	struct axes *axes = &options->request.axes;

	for (const struct option_spec *spec = option_table.specs; spec->name; spec++) {
		const char *const *list = (const void *)((const char *)options + spec->offset);

		if ((spec->flags & OPTION_IS_VARY) && is_given(options, spec) &&
		    axes_add_values(axes, spec->name, *list, err))
			return -1;
	}
	return fallback && !axes_find(axes, fallback) ? axes_add(axes, fallback, err) : 0;
}

static int complete_request(struct options *options, struct error *err)
{
	struct request *request = &options->request;
	const struct params *params = &request->params;

	request->no_sweep |= options->levels_as_given && request->levels.count == 1;
	if (params->tarball && params->count)
		return error_set(err, EINVAL, "--count does not apply to a --tarball");
	if (!params->tarball && (params->decompress || params->copies))
		return error_set(err, EINVAL, "--%s needs a --tarball",
				 params->decompress ? "decompress" : "copies");
	if ((request->test_verdict || request->remedies) && request->workload->skips_levels)
		return error_set(err, EINVAL, "--%s does not apply to %s",
				 request->remedies ? "remedies" : "test-verdict",
				 request->workload->name);
	if (request->remedies && request->target.keep)
		return error_set(err, EINVAL,
				 "give only one of --keep and --remedies, whose samples come last");
	if (request->no_sweep && request->levels.count > 1)
		return error_set(err, EINVAL, "--no-sweep takes one --concurrency, not a list");
	return add_implied_axes(options, err) ? -1 : check_target(options, err);
}

int cli_parse(struct options *options, int argc, char **argv, struct error *err)
{
	const char *action;

	*options = (struct options){ 0 };
	if (arguments_parse(&option_table, argc, argv, options, &options->arguments, err))
		return -1;
	if (options->help || options->version)
		return 0;
	action = choose_action(options);
	if (options->action == ACTION_MEASURE && !options->request.workload)
		return refuse_action(action, err);
	if (check_applicable(options, action, err) || take_operands(options, err))
		return -1;
	if (options->json && options->csv)
		return error_set(err, EINVAL, "give only one of --json and --csv");
	if (options->json || options->csv)
		options->report.format = options->json ? REPORT_JSON : REPORT_CSV;
	return options->action == ACTION_MEASURE ? complete_request(options, err) : 0;
}

void cli_release(struct options *options)
{
	axes_release(&options->request.axes);
	strings_release(&options->texts);
	strings_release(&options->arguments.joined);
}
