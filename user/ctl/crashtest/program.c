// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/program.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define BLANKS " \t\n"
#define QUOTES "\"'`"
#define WORD_ENDS BLANKS ";&|<>()"

int program_set_environment(const struct account *user, struct error *err)
{
	if (start_dir_note(err))
		return -1;
	if (setenv("PWD", DISK_DIR, true) || unsetenv("MDRAM_OUTPUT"))
		return error_errno(err, "cannot set the environment");
	return user ? account_set_environment(user, err) : 0;
}

char *program_line(const char *line)
{
	const char *start = line + strspn(line, BLANKS);
	char *word = alloc_check(strndup(start, strcspn(start, WORD_ENDS))), *text = NULL;

	string_set(&text, "%s%s", start_dir_has(word) ? "\"$" START_DIR_VARIABLE "\"/" : "", start);
	free(word);
	return text;
}

char *program_move_line(const char *line, const char *from, const char *to)
{
	char *moved = alloc_check(strdup(""));
	const char *start = line, *found;

	while (strcmp(from, "/") != 0 && (found = strstr(line, from))) {
		const char *end = found + strlen(from);
		bool is_path = (found == start || strchr(WORD_ENDS QUOTES "=", found[-1])) &&
			       strchr(WORD_ENDS QUOTES "/", *end);

		string_set(&moved, "%s%.*s%s", moved, (int)(found - line), line,
			   is_path ? to : from);
		line = end;
	}
	string_set(&moved, "%s%s", moved, line);
	return moved;
}

void program_add_words(const char *line, struct strings *words)
{
	char *text = alloc_zeroed(strlen(line) + 1, 1), *end = text, *rest;

	for (; *line; line++) {
		if (!strchr("\"'{}", *line))
			*end++ = *line;
	}
	for (char *word = strtok_r(text, WORD_ENDS "=`", &rest); word;
	     word = strtok_r(NULL, WORD_ENDS "=`", &rest))
		strings_add(words, "%s", word);
	free(text);
}

static bool is_only_in_start_dir(const char *name)
{
	char *path = disk_path(alloc_check(strdup(name)));
	struct stat st;
	bool is = *name != '/' && !stat(name, &st) && S_ISREG(st.st_mode) && access(path, F_OK);

	free(path);
	return is;
}

int program_hint(const char *const *arguments, struct error *err)
{
	struct strings words = { 0 };

	for (; *arguments; arguments++)
		program_add_words(*arguments, &words);
	for (size_t i = 0; i < words.count; i++) {
		if (is_only_in_start_dir(words.items[i])) {
			error_format_hint(
				err, "it runs in the new disk, so name your file as \"$PWD/%s\"",
				words.items[i]);
			break;
		}
	}
	strings_release(&words);
	return -1;
}

int program_run(const struct context *context, struct program *program, struct error *err)
{
	struct command *command = &program->command;
	bool has_ended, must_stop;

	command->dir = DISK_DIR;
	command->user = context->user;
	if (command_start(command, err))
		return -1;
	do {
		has_ended = command_has_ended(command);
		must_stop = context_check(context, err) ||
			    (program->watch && program->watch(program->argument, err));
	} while (!must_stop && !has_ended);
	if (!must_stop)
		return command_wait(command, err) ? 1 : 0;
	kill(command->pid, SIGKILL);
	disk_unblock(program->disk);
	command_wait(command, NULL);
	return -1;
}
