// SPDX-License-Identifier: GPL-2.0
#include "lib/arguments.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "lib/choice.h"

/* What getopt_long() returns for an operand, and for the first row, which is above any letter. */
#define OPERAND_CODE 1
#define FIRST_ROW_CODE 256
#define HELP_WIDTH 80

struct getopt_lists {
	struct option names[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
};

static void fill_lists(const struct option_spec *specs, struct getopt_lists *lists)
{
	char *end = lists->letters + sprintf(lists->letters, "-:");

	for (int i = 0; specs[i].name; i++) {
		const struct option_spec *spec = &specs[i];

		assert(i < MAX_OPTIONS);
		lists->names[i] =
			(struct option){ spec->name, !!spec->argument, NULL, FIRST_ROW_CODE + i };
		if (spec->letter)
			end += sprintf(end, "%c%s", spec->letter, spec->argument ? ":" : "");
	}
}

static const struct option_spec *find_spec(const struct option_spec *specs, int code)
{
	for (int i = 0; code && specs[i].name; i++)
		if (code == specs[i].letter || code == FIRST_ROW_CODE + i)
			return &specs[i];
	return NULL;
}

static int refuse(const struct option_table *table, const char *word, struct error *err)
{
	const struct option_spec *spec = find_spec(table->specs, optopt);
	const char *quote = table->quote;

	if (spec && spec->argument)
		return error_set(err, EINVAL, "--%s needs %s", spec->name,
				 table->missing ? table->missing : spec->argument);
	if (spec)
		return error_set(err, EINVAL, "--%s takes no value", spec->name);
	if (optopt)
		return error_set(err, EINVAL, "unknown option %s-%c%s", quote, optopt, quote);
	return error_set(err, EINVAL, "unknown or ambiguous option %s%s%s", quote, word, quote);
}

int arguments_parse(const struct option_table *table, int argc, char **argv, void *fields,
		    struct arguments *arguments, struct error *err)
{
	struct getopt_lists lists = { 0 };
	int code;

	fill_lists(table->specs, &lists);
	/* An operand only ever moves to a place that getopt_long() has left behind. */
	*arguments = (struct arguments){ .operands = argv };
	optind = 0;
	while ((code = getopt_long(argc, argv, lists.letters, lists.names, NULL)) != -1) {
		const struct option_spec *spec = find_spec(table->specs, code);

		if (code == OPERAND_CODE)
			argv[arguments->operand_count++] = optarg;
		else if (!spec)
			return refuse(table, argv[optind - 1], err);
		else if (spec->set(spec, (char *)fields + spec->offset, optarg, err))
			return error_prefix(err, "--%s", spec->name);
		else
			arguments->given |= UINT64_C(1) << (spec - table->specs);
	}
	while (optind < argc)
		argv[arguments->operand_count++] = argv[optind++];
	argv[arguments->operand_count] = NULL;
	return 0;
}

int option_set_flag(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec, (void)text, (void)err;
	*(bool *)field = true;
	return 0;
}

int option_set_text(const struct option_spec *spec, void *field, const char *text,
		    struct error *err)
{
	(void)spec, (void)err;
	*(const char **)field = text;
	return 0;
}

/* The length of the first line of @text, when it breaks at a blank to fit in @room. */
static int first_line(const char *text, int room)
{
	int length = (int)strlen(text);
	const char *blank = length > room ? memrchr(text, ' ', room + 1) : NULL;

	return blank ? (int)(blank - text) : length;
}

void option_print(FILE *stream, const struct option_spec *spec, const char *lead, char joint,
		  int column)
{
	int used = fprintf(stream, "  %s%s", lead, spec->name);

	if (spec->choices)
		used += fprintf(stream, "%c%s", joint,
				choice_list(spec->choices, ALL_CHOICES, "|", "|").text);
	else if (spec->argument)
		used += fprintf(stream, "%c%s", joint, spec->argument);
	if (used >= column) {
		fputc('\n', stream);
		used = 0;
	}
	for (const char *text = spec->help; *text; used = 0) {
		int length = first_line(text, HELP_WIDTH - column);

		fprintf(stream, "%*s%.*s\n", column - used, "", length, text);
		text += length + (text[length] == ' ');
	}
}
