// SPDX-License-Identifier: GPL-2.0
#include "lib/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"
#define QUOTED_OUTPUT_SIZE 400
#define BLANKS " \t\n"

static bool search(const char *directories, const char *name, char path[PATH_MAX])
{
	while (*directories) {
		int length = (int)strcspn(directories, ":");
		struct stat st;

		if (length &&
		    snprintf(path, PATH_MAX, "%.*s/%s", length, directories, name) < PATH_MAX &&
		    !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK))
			return true;
		directories += length + (directories[length] == ':');
	}
	return false;
}

int command_find(const char *name, char path[PATH_MAX], struct error *err)
{
	const char *directories = getenv("PATH");

	if (strchr(name, '/')) {
		if (snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX)
			return error_set(err, ENAMETOOLONG, "%s: the name is too long", name);
		return 0;
	}
	if (search(directories ? directories : DEFAULT_PATH, name, path) ||
	    search(SBIN_PATH, name, path))
		return 0;
	return error_set(err, ENOENT,
			 "%s: no such program; install it, or add its directory to PATH", name);
}

/* Shares its strings with environ. Built before fork(), after which nothing may allocate. */
static char **make_environment(bool c_locale)
{
	size_t count = 0, used = 0;
	char **copy;

	while (environ[count])
		count++;
	copy = calloc(count + 2, sizeof(*copy));
	if (!copy)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		if (!c_locale || strncmp(environ[i], "LC_ALL=", strlen("LC_ALL=")) != 0)
			copy[used++] = environ[i];
	}
	if (c_locale)
		copy[used] = "LC_ALL=C";
	return copy;
}

/* Runs in the child with every signal blocked, and returns only on failure. */
static void execute(const struct command *command, const char *path, char **environment,
		    pid_t parent)
{
	sigset_t none;
	int input;

	/* The parent may have died before the request was made. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		return;
	if ((command->own_group && setpgid(0, 0)) || (command->dir && chdir(command->dir)))
		return;
	if (dup2(command->capture_fd, STDOUT_FILENO) < 0 ||
	    dup2(command->capture_fd, STDERR_FILENO) < 0)
		return;
	close(STDIN_FILENO);
	input = open("/dev/null", O_RDONLY);
	if (input != STDIN_FILENO)
		return;
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execve(path, (char *const *)command->argv, environment);
}

/* Returns 0 once the program runs, or the errno value that kept it from running. */
static int spawn(struct command *command, const char *path, char **environment)
{
	pid_t parent = getpid();
	sigset_t all, previous;
	int report[2], code;

	if (pipe2(report, O_CLOEXEC))
		return errno;
	/* The caller's handlers must not run in the child. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	command->pid = fork();
	if (!command->pid) {
		execute(command, path, environment, parent);
		code = errno;
		_exit(write(report[1], &code, sizeof(code)) < 0 ? 126 : 127);
	}
	code = command->pid < 0 ? errno : 0;
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	close(report[1]);
	if (!code && TEMP_FAILURE_RETRY(read(report[0], &code, sizeof(code))) > 0)
		TEMP_FAILURE_RETRY(waitpid(command->pid, NULL, 0));
	close(report[0]);
	return code;
}

int command_start(struct command *command, struct error *err)
{
	char path[PATH_MAX], **environment;
	int code;

	if (command_find(command->argv[0], path, err))
		return -1;
	/* Unlike a pipe, a file never makes the child wait for a reader. */
	command->capture_fd = memfd_create("output", MFD_CLOEXEC);
	if (command->capture_fd < 0)
		return error_errno(err, "cannot run %s", command->argv[0]);
	/* A memfd does not lock its offset, so the child's own children could overwrite each other. */
	fcntl(command->capture_fd, F_SETFL, O_APPEND);
	environment = make_environment(command->c_locale);
	code = environment ? spawn(command, path, environment) : ENOMEM;
	free(environment);
	if (!code)
		return 0;
	close(command->capture_fd);
	command->pid = 0;
	return error_set(err, code, "cannot run %s%s%s: %s", command->argv[0],
			 command->dir ? " in " : "", command->dir ? command->dir : "",
			 strerror(code));
}

/* Reads the end or the beginning of the capture. */
static void read_capture(int fd, bool end, char *buffer, size_t size)
{
	off_t length = lseek(fd, 0, SEEK_END), room = (off_t)size - 1;
	ssize_t got = pread(fd, buffer, size - 1, end && length > room ? length - room : 0);

	buffer[got > 0 ? got : 0] = '\0';
}

/* Replaces each run of white space with one blank, and drops it at either end. */
static void join_lines(char *text)
{
	const char *from = text + strspn(text, BLANKS);
	char *to = text;

	while (*from) {
		size_t gap = strspn(from, BLANKS);

		if (gap && from[gap])
			*to++ = ' ';
		from += gap;
		if (*from)
			*to++ = *from++;
	}
	*to = '\0';
}

static int describe_failure(const struct command *command, struct error *err)
{
	char output[QUOTED_OUTPUT_SIZE], *usage;

	if (WIFSIGNALED(command->status))
		return error_set(err, EINTR, "%s was killed by signal %d (%s)", command->argv[0],
				 WTERMSIG(command->status), strsignal(WTERMSIG(command->status)));

	/* The cause comes last, unless the program follows it with its usage. */
	read_capture(command->capture_fd, false, output, sizeof(output));
	usage = strcasestr(output, "\nusage:");
	if (usage)
		*usage = '\0';
	else
		read_capture(command->capture_fd, true, output, sizeof(output));
	join_lines(output);
	return error_set(err, EIO, "%s failed with status %d%s%s", command->argv[0],
			 WEXITSTATUS(command->status), *output ? ": " : "", output);
}

int command_wait(struct command *command, struct error *err)
{
	int result = 0;

	if (TEMP_FAILURE_RETRY(wait4(command->pid, &command->status, 0, &command->usage)) < 0)
		result = error_errno(err, "cannot wait for %s", command->argv[0]);
	else if (command->status)
		result = describe_failure(command, err);
	if (command->output && command->output_size)
		read_capture(command->capture_fd, true, command->output, command->output_size);
	close(command->capture_fd);
	command->pid = 0;
	return result;
}

int command_run(const char *const *argv, struct error *err)
{
	struct command command = { .argv = argv };

	return command_start(&command, err) ? -1 : command_wait(&command, err);
}

/* Copies one word to *@to. Returns what follows it, or NULL if a quote stays open. */
static const char *copy_word(const char *from, char **to)
{
	char quote = '\0';

	for (; *from && (quote || !strchr(BLANKS, *from)); from++) {
		if (*from == quote)
			quote = '\0';
		else if (!quote && (*from == '\'' || *from == '"'))
			quote = *from;
		else if (*from == '\\' && from[1] &&
			 (!quote || (quote == '"' && strchr("\"\\$`", from[1]))))
			*(*to)++ = *++from;
		else
			*(*to)++ = *from;
	}
	*(*to)++ = '\0';
	return quote ? NULL : from;
}

char **command_split(const char *text, struct error *err)
{
	size_t length = strlen(text), slots = length / 2 + 2, count = 0;
	char **words = calloc(1, slots * sizeof(*words) + length + 1);
	const char *from = text;
	char *to;

	if (!words) {
		error_format_errno(err, "cannot split '%s'", text);
		return NULL;
	}
	to = (char *)(words + slots);
	while (*(from += strspn(from, BLANKS))) {
		words[count++] = to;
		from = copy_word(from, &to);
		if (!from) {
			error_format(err, EINVAL, "%s: a quote is not closed", text);
			free(words);
			return NULL;
		}
	}
	return words;
}
