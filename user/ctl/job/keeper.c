// SPDX-License-Identifier: GPL-2.0
#include "ctl/job/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctl/process/namespace.h"
#include "ctl/process/start_dir.h"
#include "lib/base/file.h"

#define KEEPER_NAME "mdram-job"

/* The keeper's exit frees the strings. */
struct launch {
	char **argv;
	const struct account *user;
	const struct job_disk *disk;
	char *mount_dir;
	char *program;
	const char *work_dir; /* NULL to stay */
};

static int choose_dirs(const char *at, struct launch *launch, struct error *err)
{
	const char *start = getenv(START_DIR_VARIABLE) ?: "";
	size_t length;

	if (!at) {
		if (namespace_mount_dir(&launch->mount_dir, err))
			return -1;
		launch->work_dir = launch->mount_dir;
		if (mkdir(launch->mount_dir, 0) || chmod(launch->mount_dir, 0755))
			return error_errno(err, "cannot make %s", launch->mount_dir);
		return 0;
	}
	launch->mount_dir = realpath(at, NULL);
	if (!launch->mount_dir)
		return error_errno(err, "cannot mount on %s", at);
	length = strlen(launch->mount_dir);
	if (length == 1)
		return error_set(err, EINVAL, "cannot mount on /: no path would lead to the disk");
	/* A process that stayed there would write to what the disk covers. */
	if (!strncmp(start, launch->mount_dir, length) && strchr("/", start[length]))
		launch->work_dir = start;
	return 0;
}

/* The disk may cover the program. The command then gets a descriptor, which still leads to it. */
static void find_program(struct launch *launch)
{
	const char *name = *launch->argv;

	launch->program = start_dir_resolve(name);
	if (strcmp(launch->program, name) != 0 && access(launch->program, F_OK))
		string_set(&launch->program, "/proc/self/fd/%d/%s", open(".", O_PATH), name);
}

static int set_environment(const struct job_disk *disk, const struct launch *launch,
			   struct error *err)
{
	if (setenv("MDRAM_DEVICE", disk->device.path, true) ||
	    (launch->work_dir && setenv("PWD", launch->work_dir, true)))
		return error_errno(err, "cannot set the environment");
	return launch->user ? account_set_environment(launch->user, err) : 0;
}

/* The steward leaves for the mounts of /proc/1, so it starts while that is still the machine's. */
static int prepare(struct job_disk *disk, struct launch *launch, struct error *err)
{
	struct strings warnings = { 0 };
	int result;

	result = namespace_own_mounts(err) || choose_dirs(disk->request->at, launch, err) ||
		 job_disk_mount(disk, launch->mount_dir, launch->user, &warnings, err) ||
		 namespace_mount_proc(err) || set_environment(disk, launch, err);
	error_print_warnings(&warnings);
	if (result)
		return -1;
	find_program(launch);
	if (launch->work_dir && chdir(launch->work_dir))
		return error_errno(err, "cannot enter %s on the job's disk", launch->work_dir);
	return 0;
}

/* Returns 0 once the command runs, or else an exit status. */
static int spawn(const struct launch *launch, const struct relay *relay, pid_t *command,
		 struct error *err)
{
	volatile int failure = 0, code = 0;

	// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	pid_t pid = vfork();

	if (!pid) {
		if (launch->user && account_become(launch->user)) {
			failure = JOB_FAILED;
		} else {
			relay_restore(relay);
			execvp(launch->program, launch->argv);
			failure = errno == ENOENT ? JOB_NOT_FOUND : JOB_CANNOT_RUN;
		}
		code = errno;
		_exit(failure);
	}
	// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
	*command = pid;
	if (pid > 0 && !failure)
		return 0;
	errno = code ?: errno;
	error_format_errno(err, "cannot run %s", *launch->argv);
	return failure ?: JOB_FAILED;
}

/* A signal that pkill aims at mdramctl must not seem to be one for the whole group. */
static void change_name(char **command)
{
	char *start = program_invocation_name, *end;

	while (command[1])
		command++;
	end = strchr(*command, '\0');
	program_invocation_short_name = "mdramctl";
	memset(start, 0, end - start);
	snprintf(start, end - start, KEEPER_NAME);
	prctl(PR_SET_NAME, KEEPER_NAME);
}

static void unblock(const void *context)
{
	const struct launch *launch = context;

	job_disk_unblock(launch->disk, launch->mount_dir);
}

int keeper_main(struct job_disk *disk, const struct account *user, const struct relay *relay)
{
	struct launch launch = { disk->request->command, .user = user, .disk = disk };
	int failure = JOB_FAILED;
	struct error err;
	pid_t command;

	if (!prepare(disk, &launch, &err)) {
		relay_begin(relay);
		failure = spawn(&launch, relay, &command, &err);
	}
	if (!failure) {
		change_name(launch.argv);
		failure = relay_deliver(relay, command, &err) ? JOB_FAILED : 0;
		namespace_clear(unblock, &launch);
	}
	if (failure)
		error_print(&err);
	return failure;
}
