// SPDX-License-Identifier: GPL-2.0
#include "lib/base/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/alloc.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"
#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"
#define BLANKS " \t\n"

#define CHECK_MS 100
#define READ_BYTES 16384
/* Half of a new pipe. A child that writes this much at once gets a larger one. */
#define FLOOD_BYTES 32768
#define FLOODED_PIPE_BYTES (256 << 10)
#define GATHER_MS 1

static const atomic_bool *kill_flag;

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

static bool sets(const char *variable, const char *name)
{
	return !strncmp(variable, name, strlen(name)) && variable[strlen(name)] == '=';
}

static bool is_inherited(const struct command *command, const char *variable)
{
	if (command->clean_environment)
		return sets(variable, "PATH") || sets(variable, "LD_LIBRARY_PATH");
	return !command->c_locale || !sets(variable, "LC_ALL");
}

/* Shares its strings with environ. Built before vfork(), after which nothing may allocate. */
static char **make_environment(const struct command *command)
{
	size_t count = 0, used = 0;
	char **copy;

	while (environ[count])
		count++;
	copy = alloc_zeroed(count + 2, sizeof(*copy));
	for (size_t i = 0; i < count; i++) {
		if (is_inherited(command, environ[i]))
			copy[used++] = environ[i];
	}
	if (command->c_locale || command->clean_environment)
		copy[used] = "LC_ALL=C";
	return copy;
}

/* Each of the caller's streams is its own or a later one, so none is replaced before its use. */
static int connect_streams(const int *streams, int output)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int source = streams ? streams[fd] : -1;

		if (source < 0 && fd == STDIN_FILENO) {
			close(fd);
			if (open("/dev/null", O_RDONLY) != fd)
				return -1;
		} else if (dup2(source < 0 ? output : source, fd) < 0) {
			return -1;
		}
	}
	return 0;
}

static int join_cgroup(const char *procs)
{
	int fd = open(procs, O_WRONLY | O_CLOEXEC);

	return fd < 0 || write(fd, "0", 1) < 0 ? -1 : 0;
}

/* Runs in the child with every signal blocked, and returns only on failure. */
static void execute(const struct command *command, const char *path, char **environment, int output,
		    pid_t parent)
{
	sigset_t none;

	if (command->cgroup && join_cgroup(command->cgroup))
		return;
	if (command->user && account_become(command->user))
		return;
	/* A change of user would cancel this. The parent may have died before the request was made. */
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		return;
	if ((command->own_group && setpgid(0, 0)) || (command->dir && chdir(command->dir)))
		return;
	if (connect_streams(command->streams, output))
		return;
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execve(path, (char *const *)command->argv, environment);
}

/*
 * To copy the caller's memory, and drop it again, can take longer than a short program runs. The
 * child only makes system calls. posix_spawn() cannot ask for the child to die with its parent.
 */
static pid_t start_child(const struct command *command, const char *path, char **environment,
			 int output, int report)
{
	pid_t parent = getpid(), child;

	// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	child = vfork();
	if (!child) {
		execute(command, path, environment, output, parent);
		_exit(write(report, &errno, sizeof(errno)) < 0 ? 126 : 127);
	}
	// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	return child;
}

/* Returns 0 once the program runs, or the errno value that kept it from running. */
static int spawn(struct command *command, const char *path, char **environment, int output)
{
	sigset_t all, previous;
	int report[2], code;

	if (pipe2(report, O_CLOEXEC))
		return errno;
	/* The caller's handlers must not run in the child. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	command->pid = start_child(command, path, environment, output, report[1]);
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
	int output[2], code;

	if (command_find(command->argv[0], path, err))
		return -1;
	if (pipe2(output, O_CLOEXEC))
		return error_errno(err, "cannot run %s", command->argv[0]);
	environment = make_environment(command);
	code = spawn(command, path, environment, output[1]);
	free(environment);
	close(output[1]);
	if (!code) {
		fcntl(output[0], F_SETFL, O_NONBLOCK);
		command->capture = (struct command_capture){ .fd = output[0] };
		command->pid_fd = (int)syscall(SYS_pidfd_open, command->pid, 0);
		return 0;
	}
	close(output[0]);
	command->pid = 0;
	return error_set(err, code, "cannot run %s%s%s: %s", command->argv[0],
			 command->dir ? " in " : "", command->dir ? command->dir : "",
			 strerror(code));
}

static void capture_keep(struct command_capture *capture, const char *bytes, size_t length)
{
	size_t first = MIN(length, sizeof(capture->head) - capture->head_length);
	size_t last = MIN(length, sizeof(capture->tail));
	size_t kept = MIN(capture->tail_length, sizeof(capture->tail) - last);

	memcpy(capture->head + capture->head_length, bytes, first);
	capture->head_length += first;
	memmove(capture->tail, capture->tail + capture->tail_length - kept, kept);
	memcpy(capture->tail + kept, bytes + length - last, last);
	capture->tail_length = kept + last;
}

/* Takes what the pipe holds now and no more, as a writer may never stop. Returns the amount. */
static int capture_drain(struct command_capture *capture)
{
	char bytes[READ_BYTES];
	int waiting = 0;
	ssize_t got;

	if (capture->fd < 0 || ioctl(capture->fd, FIONREAD, &waiting))
		return 0;
	if (waiting >= FLOOD_BYTES && !capture->is_flooded) {
		fcntl(capture->fd, F_SETPIPE_SZ, FLOODED_PIPE_BYTES);
		capture->is_flooded = true;
	}
	for (ssize_t left = waiting; left > 0; left -= got) {
		got = read(capture->fd, bytes, sizeof(bytes));
		if (got <= 0)
			break;
		capture_keep(capture, bytes, got);
	}
	return waiting;
}

static void capture_close(struct command_capture *capture)
{
	if (capture->fd >= 0)
		close(capture->fd);
	capture->fd = -1;
}

/* Makes a string of as many of the last @length @bytes as fit. A NUL among them becomes a blank. */
static void copy_end(char *buffer, size_t size, const char *bytes, size_t length)
{
	size_t count = MIN(length, size - 1);

	memcpy(buffer, bytes + length - count, count);
	for (size_t i = 0; i < count; i++)
		if (!buffer[i])
			buffer[i] = ' ';
	buffer[count] = '\0';
}

/* The child's own children may hold the pipe for longer, so its closing is not waited for. */
bool command_has_ended(struct command *command)
{
	struct pollfd events[] = { { .fd = command->pid_fd, .events = POLLIN },
				   { .fd = command->capture.fd, .events = POLLIN } };
	siginfo_t info = { 0 };

	poll(events, 2, command->pid_fd < 0 ? 1 : CHECK_MS);
	if (events[1].revents) {
		int taken = capture_drain(&command->capture);

		/* Waking up for each line would cost the child more than writing it does. */
		if (taken && taken < READ_BYTES)
			poll(events, 1, GATHER_MS);
		else if (!taken && (events[1].revents & POLLHUP))
			capture_close(&command->capture);
	}
	/* While another thread traces the child, its stops are reported here too. */
	return waitid(P_PID, command->pid, &info, WEXITED | WNOHANG | WNOWAIT) ||
	       (info.si_pid && info.si_code != CLD_TRAPPED);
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
	const struct command_capture *capture = &command->capture;
	char output[COMMAND_QUOTE_SIZE + 1], *usage;

	if (WIFSIGNALED(command->status))
		return error_set(err, EINTR, "%s was killed by signal %d (%s)", command->argv[0],
				 WTERMSIG(command->status), strsignal(WTERMSIG(command->status)));

	/* The cause comes last, unless the program follows it with its usage. */
	copy_end(output, sizeof(output), capture->head, capture->head_length);
	usage = strcasestr(output, "\nusage:");
	if (usage)
		*usage = '\0';
	else
		copy_end(output, sizeof(output), capture->tail, capture->tail_length);
	join_lines(output);
	return error_set(err, EIO, "%s failed with status %d%s%s", command->argv[0],
			 WEXITSTATUS(command->status), *output ? ": " : "", output);
}

void command_kill_when(const atomic_bool *flag)
{
	kill_flag = flag;
}

int command_wait(struct command *command, struct error *err)
{
	struct command_capture *capture = &command->capture;
	int result = 0;

	while (!command_has_ended(command))
		if (kill_flag && atomic_load(kill_flag))
			kill(command->pid, SIGKILL);
	capture_drain(capture);
	capture_close(capture);
	if (command->pid_fd >= 0)
		close(command->pid_fd);
	if (TEMP_FAILURE_RETRY(wait4(command->pid, &command->status, 0, &command->usage)) < 0)
		result = error_errno(err, "cannot wait for %s", command->argv[0]);
	else if (command->status)
		result = describe_failure(command, err);
	if (command->output && command->output_size)
		copy_end(command->output, command->output_size, capture->tail,
			 capture->tail_length);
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
	char **words = alloc_zeroed(1, slots * sizeof(*words) + length + 1);
	const char *from = text;
	char *to = (char *)(words + slots);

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
