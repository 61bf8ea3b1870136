// SPDX-License-Identifier: GPL-2.0
#include "bench/cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cli/option_table.h"

#define MAX_OPTIONS 64
/* getopt_long() returns this plus the index in the table. */
#define FIRST_CODE 256
#define OPERAND_CODE 1

int cli_choose(const char *text, const char *const *names, unsigned int allowed, struct error *err)
{
	char list[128] = "";

	for (int i = 0; names[i]; i++) {
		size_t used = strlen(list);

		if (!(allowed & CHOICE(i)))
			continue;
		if (!strcmp(text, names[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s", used ? ", " : "", names[i]);
	}
	return error_set(err, EINVAL, "'%s' is not one of: %s", text, list);
}

static int apply(struct options *options, const struct option_spec *spec, struct error *err)
{
	if (spec->set(spec, (char *)options + spec->offset, optarg, err))
		return error_prefix(err, "--%s", spec->name);
	return 0;
}

static int refuse_option(int code, const char *word, struct error *err)
{
	if (code == ':')
		return error_set(err, EINVAL, "%s needs a value", word);
	if (optopt >= FIRST_CODE)
		return error_set(err, EINVAL, "--%s takes no value",
				 option_specs[optopt - FIRST_CODE].name);
	if (optopt)
		return error_set(err, EINVAL, "unknown option -%c", optopt);
	return error_set(err, EINVAL, "unknown or ambiguous option %s", word);
}

/* Sets a bit of *@given for each option, by its index in the table. */
static int read_arguments(struct options *options, int argc, char **argv, uint64_t *given,
			  struct error *err)
{
	struct option known[MAX_OPTIONS + 1] = { 0 };
	int code;

	for (int i = 0; option_specs[i].name; i++)
		known[i] = (struct option){ option_specs[i].name, option_specs[i].argument != NULL,
					    NULL, FIRST_CODE + i };
	optind = 0;
	while ((code = getopt_long(argc, argv, "-:hV", known, NULL)) != -1) {
		if (code == OPERAND_CODE)
			options->operands[options->operand_count++] = optarg;
		else if (code == 'h' || code == 'V')
			*(code == 'h' ? &options->help : &options->version) = true;
		else if (code < FIRST_CODE)
			return refuse_option(code, argv[optind - 1], err);
		else if (apply(options, &option_specs[code - FIRST_CODE], err))
			return -1;
		else
			*given |= UINT64_C(1) << (code - FIRST_CODE);
	}
	while (optind < argc)
		options->operands[options->operand_count++] = argv[optind++];
	return 0;
}

/* Takes the first operand as what to do. */
static int choose_action(struct options *options, struct error *err)
{
	const char *name = options->operands[0];

	options->workload = name ? NULL : workloads[0];
	if (!name)
		return 0;
	memmove(options->operands, options->operands + 1,
		options->operand_count-- * sizeof(*options->operands));
	if (!strcmp(name, "compare") || !strcmp(name, "report")) {
		options->subcommand = name;
		return 0;
	}
	for (size_t i = 0; workloads[i]; i++)
		if (!strcmp(name, workloads[i]->name))
			options->workload = workloads[i];
	return options->workload ? 0 : error_set(err, EINVAL, "unknown workload '%s'", name);
}

static int check_applicable(const struct options *options, uint64_t given, struct error *err)
{
	const struct workload *workload = options->workload;

	for (const struct option_spec *spec = option_specs; spec->name; spec++, given >>= 1) {
		bool applies = workload ? !(spec->needs & ~workload->takes) : spec->for_saved;

		if ((given & 1) && !applies)
			return error_set(err, EINVAL, "--%s does not apply to %s", spec->name,
					 workload ? workload->name : options->subcommand);
	}
	return 0;
}

static int check_operands(struct options *options, struct error *err)
{
	size_t count = options->operand_count;

	if (options->subcommand && !strcmp(options->subcommand, "report"))
		return count == 1 ? 0 : error_set(err, EINVAL, "report takes one saved result");
	if (options->subcommand)
		return count > 1 ? 0 : error_set(err, EINVAL, "compare takes two or more results");
	if (options->workload->takes & TAKES_COMMAND) {
		options->params.command = options->operands;
		return count ? 0 : error_set(err, EINVAL, "exec needs a command after --");
	}
	return count ? error_set(err, EINVAL, "unexpected argument '%s'", options->operands[0]) : 0;
}

static bool has_axis(const struct options *options, const char *key)
{
	for (size_t i = 0; i < options->axis_count; i++)
		if (!strcmp(options->axes[i].key, key))
			return true;
	return false;
}

static int check_target(const struct options *options, struct error *err)
{
	const struct target_request *target = &options->target;
	const struct fs_spec *fs = &options->fs;
	int named = !!target->device + !!target->dir + !!target->file + has_axis(options, "device");
	bool shapes_fs = fs->type || fs->mkfs_options || fs->mount_options ||
			 has_axis(options, "fs") || has_axis(options, "mount");

	if (named > 1)
		return error_set(err, EINVAL,
				 "give only one of --device, --dir, --file and --vary device");
	if (named && target->scratch_bytes)
		return error_set(err, EINVAL, "--device-size applies only to the scratch device");
	if (shapes_fs && (target->dir || (options->workload->takes & TAKES_VOLUME)))
		return error_set(err, EINVAL,
				 "no filesystem is made %s, so its type and options cannot be set",
				 target->dir ? "under --dir" : "for raw");
	if (target->keep && (options->workload->takes & TAKES_VOLUME) && !target->dir &&
	    !target->file)
		return error_set(err, EINVAL, "raw has no files to --keep without --dir or --file");
	return 0;
}

/* --sharing and --pattern take lists, which are short for --vary. */
static int add_list_axis(struct options *options, const char *key, const char *given,
			 const char *fallback, struct error *err)
{
	char *text = NULL;
	int result;

	if (!given && (!fallback || has_axis(options, key)))
		return 0;
	string_set(&text, "%s=%s", key, given ? given : fallback);
	result = cli_add_axis(options, text, err);
	free(text);
	return result;
}

static int complete_run(struct options *options, struct error *err)
{
	const struct workload *workload = options->workload;

	if (options->params.tarball && options->params.count)
		return error_set(err, EINVAL, "--count does not apply to a --tarball");
	if (options->test_verdict && !workload->phases)
		return error_set(err, EINVAL, "--test-verdict does not apply to %s",
				 workload->name);
	if (options->no_sweep && options->levels.count > 1)
		return error_set(err, EINVAL, "--no-sweep takes one --concurrency, not a list");
	if (add_list_axis(options, "sharing", options->sharings, workload->default_sharings, err) ||
	    add_list_axis(options, "pattern", options->patterns, workload->default_patterns, err))
		return -1;
	return check_target(options, err);
}

int cli_parse(struct options *options, int argc, char **argv, struct error *err)
{
	uint64_t given = 0;

	*options = (struct options){ .operands = calloc(argc + 1, sizeof(*options->operands)) };
	if (!options->operands)
		return error_errno(err, "cannot read the arguments");
	if (read_arguments(options, argc, argv, &given, err))
		return -1;
	if (options->help || options->version)
		return 0;
	if (choose_action(options, err) || check_applicable(options, given, err) ||
	    check_operands(options, err))
		return -1;
	if (options->json && options->csv)
		return error_set(err, EINVAL, "give only one of --json and --csv");
	if (options->json || options->csv)
		options->report.format = options->json ? REPORT_JSON : REPORT_CSV;
	return options->workload ? complete_run(options, err) : 0;
}

void cli_release(struct options *options)
{
	for (size_t i = 0; i < options->axis_count; i++)
		axis_release(&options->axes[i]);
	free(options->operands);
}
