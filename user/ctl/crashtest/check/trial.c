// SPDX-License-Identifier: GPL-2.0
#include "ctl/crashtest/check/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/crashtest/check/tree.h"
#include "ctl/crashtest/program.h"
#include "ctl/fs/table.h"
#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/block/filesystem.h"

#define OUTPUT_PATH NAMESPACE_DIR "/output"

int checker_mount(struct checker *checker, const struct control_device *disk, struct error *err)
{
	const struct disk_mounting *mounting = &checker->context->mounting;

	if (fs_kind_of(mounting->type)->mounts_one_copy)
		disk_destroy(&checker->previous);
	return disk_mount(disk, mounting, err);
}

void checker_discard(struct checker *checker, struct control_device *disk)
{
	disk_destroy(&checker->previous);
	disk_abandon(disk);
	checker->previous = *disk;
}

void checker_end(struct checker *checker)
{
	disk_destroy(&checker->previous);
}

int checker_make_disk(struct checker *checker, const struct crash_state *state,
		      struct control_device *disk, struct error *err)
{
	const struct run *run = state->run;
	struct mdram_replay_parts request = { .recording = run->recording,
					      .parts = (uintptr_t)state->kept,
					      .count = state->kept_count };

	*disk = DISK_NONE;
	if (run_make_disk(run, state->is_of_files ? run->history.begin : state->durable, disk, err))
		return -1;
	if (request.count && control_replay_parts(disk, &request, err))
		return error_prefix(err, "cannot repeat the command's writes");
	if (!state->is_of_files)
		return 0;
	if (checker_mount(checker, disk, err) || tree_make(state, err) ||
	    filesystem_unmount(DISK_DIR, err))
		return -1;
	return disk_check_memory(disk, err);
}

/* A new file each time, since the check may have changed the last. Its time of access is 0. */
int checker_set_output(const char *output, size_t length, struct error *err)
{
	const struct timespec times[] = { { 0 }, { .tv_nsec = UTIME_OMIT } };
	int fd;

	unlink(OUTPUT_PATH);
	fd = open(OUTPUT_PATH, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0);
	if (fd < 0 ||
	    file_close_after(fd, file_write_all(fd, output, length, 0) || fchmod(fd, 0644) ||
					 futimens(fd, times)) ||
	    setenv("MDRAM_OUTPUT", OUTPUT_PATH, true))
		return error_errno(err, "cannot write " OUTPUT_PATH);
	return 0;
}

static int watch_time(void *deadline_ns, struct error *err)
{
	return clock_ns() < *(uint64_t *)deadline_ns ? 0 : error_set(err, ETIMEDOUT, "timed out");
}

static int run_check(const struct checker *checker, const struct control_device *disk,
		     struct finding *finding, struct error *err)
{
	uint64_t timeout = checker->context->request->check_timeout.value;
	uint64_t deadline = clock_ns() + timeout;
	struct program check = {
		.command = { COMMAND("/bin/sh", "-c", checker->line), .output = finding->output,
			     .output_size = sizeof(finding->output) },
		.disk = disk,
		.watch = timeout ? watch_time : NULL,
		.argument = &deadline,
	};
	int result = program_run(checker->context, &check, err), status = check.command.status;
	const size_t size = sizeof(finding->why);

	if (result < 0 && err->code != ETIMEDOUT)
		return -1;
	if (result < 0)
		snprintf(finding->why, size, "the check took over %s",
			 duration_format(timeout).text);
	else if (WIFSIGNALED(status))
		snprintf(finding->why, size, "the check was killed by signal %d", WTERMSIG(status));
	else if (result)
		snprintf(finding->why, size, "the check exited with status %d",
			 WEXITSTATUS(status));
	finding->outcome = result ? OUTCOME_FAILED : OUTCOME_PASSED;
	return 0;
}

static uint64_t count_reads(const struct checker *checker, const struct control_device *disk)
{
	uint64_t reads = 0;

	if (checker->counts_reads)
		control_read_u64(disk, "reads", &reads);
	return reads;
}

static int wait_for_turn(const struct checker *checker, struct error *err)
{
	while (checker->turns &&
	       sem_timedwait(checker->turns, &(struct timespec){ .tv_sec = time(NULL) + 1 })) {
		if (context_check(checker->context, err))
			return -1;
	}
	return 0;
}

int checker_try_disk(struct checker *checker, const struct control_device *disk,
		     struct finding *finding, struct error *err)
{
	struct error failure;
	struct stat st;
	uint64_t reads;
	int result;

	*finding = (struct finding){ OUTCOME_UNMOUNTABLE, .why = "it does not mount" };
	if (checker_mount(checker, disk, &failure)) {
		snprintf(finding->output, sizeof(finding->output), "%s", failure.message);
		return disk_check_memory(disk, err);
	}
	reads = count_reads(checker, disk);
	if (wait_for_turn(checker, err))
		return -1;
	result = context_check(checker->context, err) ?: run_check(checker, disk, finding, err);
	disk_sweep(disk);
	if (checker->turns && !(checker->failure_keeps_turn && finding->outcome == OUTCOME_FAILED))
		sem_post(checker->turns);
	finding->has_read_disk = count_reads(checker, disk) > reads;
	finding->has_read_output = stat(OUTPUT_PATH, &st) || st.st_atime;
	return result || finding->outcome == OUTCOME_PASSED ? result : disk_check_memory(disk, err);
}

int checker_try(struct checker *checker, const struct crash_state *state, struct finding *finding,
		struct error *err)
{
	struct control_device disk = DISK_NONE;
	int result = context_check(checker->context, err) ||
		     checker_set_output(state->run->history.output, state->printed, err) ||
		     checker_make_disk(checker, state, &disk, err) ||
		     checker_try_disk(checker, &disk, finding, err);

	checker_discard(checker, &disk);
	return result ? -1 : 0;
}
