// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ctl/cmd/columns.h"
#include "ctl/cmd/subcommand.h"
#include "ctl/process/worker.h"
#include "lib/base/array.h"
#include "lib/base/streams.h"
#include "lib/mdram/settings.h"

#define HELP_COLUMN 28

/* The first is the default. */
static const struct subcommand *const subcommands[] = {
	&cmd_list,     &cmd_create, &cmd_destroy, &cmd_resize, &cmd_set,   &cmd_clone,
	&cmd_rollback, &cmd_save,   &cmd_run,	  &cmd_crash,  &cmd_fault, &cmd_crashtest,
};

static enum {
	WANTS_WORK,
	WANTS_VERSION,
	WANTS_HELP
} wants;

static int set_wants(const struct option_spec *spec, void *field, const char *text,
		     struct error *err)
{
	(void)field, (void)text, (void)err;
	wants = MAX(wants, spec->flags);
	return 0;
}

static const struct option_spec common_options[] = {
	{ "help", NULL, "show this help", set_wants, .letter = 'h', .flags = WANTS_HELP },
	{ "version", NULL, "show the version", set_wants, .letter = 'V', .flags = WANTS_VERSION },
	{ 0 },
};

static const char examples[] = "  mdramctl create --size 2G --fs ext4 --mount /mnt\n"
			       "  mdramctl set /mnt bandwidth=55M latency=100us\n"
			       "  mdramctl run --from /mnt -- ./test.sh\n"
			       "  mdramctl crashtest --check ./check.sh -- ./writer\n";

static void print_options(const struct option_spec *options)
{
	for (const struct option_spec *spec = options; spec->name; spec++) {
		char lead[8] = "    --";

		if (spec->letter)
			snprintf(lead, sizeof(lead), "-%c, --", spec->letter);
		option_print(stdout, spec, lead, ' ', HELP_COLUMN);
	}
}

/* Of one subcommand, or of all if @only is NULL. */
static void print_help(const struct subcommand *only)
{
	printf("Usage: mdramctl [COMMAND] [OPTION...]\n"
	       "Manage mdram RAM disks. DEV is a path, number, label or mount point.\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		const struct subcommand *row = subcommands[i];

		if (!only || row == only)
			printf("  %s %-*s%s\n", row->name, 25 - (int)strlen(row->name),
			       row->operands, row->help);
	}
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		const struct subcommand *row = subcommands[i];

		if (row->options && (only ? row == only : row == &cmd_list || row == &cmd_create)) {
			printf("\nOptions of %s:\n", row->name);
			print_options(row->options);
		}
	}
	if (!only || only == &cmd_set)
		printf("\nKeys of set: %s\n", settings_keys().text);
	printf("\n");
	print_options(common_options);
	if (only == &cmd_list)
		columns_print_help();
	if (!only)
		printf("\nExamples:\n%s", examples);
	printf("\n%s", only ? "" : "'mdramctl COMMAND --help' shows the options of any command.\n");
	printf("K, M, G and T are binary; KB, MB, GB and TB are decimal. See mdramctl(8).\n");
}

/* The option of any subcommand that @word spells in full, with or without a value. Or NULL. */
static const struct option_spec *find_option(const char *word)
{
	size_t length = strcspn(word, "=");

	for (size_t i = 0; length > 1 && *word == '-' && i < ARRAY_SIZE(subcommands); i++) {
		for (const struct option_spec *spec = subcommands[i]->options; spec && spec->name;
		     spec++) {
			if (word[1] == '-' ? length == 2 + strlen(spec->name) &&
						     string_starts(word + 2, spec->name)
					   : word[1] == spec->letter && !word[2])
				return spec;
		}
	}
	return NULL;
}

/* The one that the first argument names, or the first that is named after some options. Or NULL. */
static const struct subcommand *find_subcommand(char **argv)
{
	for (char **word = argv + 1; *word && (word == argv + 1 || *argv[1] == '-'); word++) {
		const struct option_spec *before =
			strchr(word[-1], '=') ? NULL : find_option(word[-1]);

		for (size_t i = 0; !(before && before->argument) && i < ARRAY_SIZE(subcommands);
		     i++) {
			if (!strcmp(*word, subcommands[i]->name))
				return subcommands[i];
		}
	}
	return NULL;
}

static int parse_options(const struct subcommand *subcommand, int argc, char **argv,
			 struct arguments *arguments, struct error *err)
{
	struct option_spec specs[MAX_OPTIONS];
	const struct option_table table = { specs, .quote = "'" };
	const struct option_spec *foreign;
	size_t count = 0;

	for (; subcommand->options && subcommand->options[count].name; count++)
		specs[count] = subcommand->options[count];
	memcpy(specs + count, common_options, sizeof(common_options));
	if (!arguments_parse(&table, argc, argv, subcommand->fields ?: &wants, arguments, err))
		return 0;
	foreign = find_option(arguments->unknown ?: "");
	if (foreign)
		error_format(err, EINVAL, "--%s does not apply to %s", foreign->name,
			     subcommand->name);
	if (subcommand->runs_command && arguments->operand_count > 1)
		error_format_hint(err, "put -- before the command");
	return -1;
}

/* Fills in the options of the subcommand that is @named, or of the default, and the operands. */
static int parse(const struct subcommand *named, int argc, char **argv, struct invocation *call,
		 struct error *err)
{
	bool is_first = named && !strcmp(argv[1], named->name);
	struct arguments arguments;
	int result;

	result = parse_options(named ?: subcommands[0], argc, argv, &arguments, err);
	if (!result && wants != WANTS_WORK)
		return 0;
	if (!named && arguments.operand_count)
		return error_set(err, EINVAL, "unknown command '%s'", *arguments.operands);
	if (result || !named)
		return result;
	/* The name may have been an option's value. */
	if (!string_equal(*arguments.operands, named->name) || (named->comes_first && !is_first))
		return error_set(err, EINVAL, "%s must come before its options", named->name);
	call->operands = arguments.operands + 1;
	call->operand_count = arguments.operand_count - 1;
	if (call->operand_count < named->least)
		return error_set(err, EINVAL, "%s needs %s", named->name, named->operands);
	if (call->operand_count > named->most)
		return error_set(err, EINVAL, "%s: unexpected argument '%s'", named->name,
				 call->operands[named->most]);
	return 0;
}

/* What may wait for a disk goes on in a worker, so that the user can still kill this process. */
static void fork_worker(void)
{
	struct error err;

	if (worker_enter(&err)) {
		error_print(&err);
		exit(EXIT_FAILURE);
	}
}

static int run(const struct subcommand *subcommand, struct invocation *call, struct error *err)
{
	if (subcommand->waits && subcommand->waits(call))
		fork_worker();
	return subcommand->run(call, err);
}

static int run_subcommand(int argc, char **argv)
{
	const struct subcommand *named = find_subcommand(argv);
	struct invocation call = { 0 };
	struct error err;
	int result = 0;

	if (parse(named, argc, argv, &call, &err))
		result = WRONG_USAGE;
	else if (wants == WANTS_HELP)
		print_help(named);
	else if (wants == WANTS_VERSION)
		printf("mdramctl %s\n", MDRAM_VERSION);
	else
		result = run(named ?: subcommands[0], &call, &err);
	error_print_warnings(&call.warnings);
	if (result >= 0)
		return result;
	error_print(&err);
	if (result == WRONG_USAGE)
		fprintf(stderr, "Try 'mdramctl %s%s--help'.\n", named ? named->name : "",
			named ? " " : "");
	if (named && named->failure_status)
		return named->failure_status;
	return result == WRONG_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}

/* Links to this program give it its other names. */
int main(int argc, char **argv)
{
	const char *name = program_invocation_short_name;

	streams_init();
	/* Tables need the width of characters; numbers and messages stay as they are. */
	setlocale(LC_CTYPE, "");
	if (!strcmp(name, "mount.mdram")) {
		fork_worker();
		return helper_main(argc, argv);
	}
	if (!strcmp(name, "mdram-unit"))
		return unit_main(argc, argv);
	if (!strcmp(name, "mdram-generator"))
		return generator_main(argc, argv);
	return run_subcommand(argc, argv);
}
