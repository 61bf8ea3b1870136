// SPDX-License-Identifier: GPL-2.0
/*
 * The user's process holds the disk and waits for the keeper. If making the disk may wait for
 * another, a worker stands between them and does both. The disk is made outside the namespace, since
 * a guardian must survive the job to thaw a clone's source.
 */
#include "ctl/job/job.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/job/keeper.h"
#include "ctl/process/namespace.h"
#include "ctl/process/start_dir.h"
#include "ctl/process/worker.h"
#include "ctl/steward/watcher.h"

struct job {
	struct job_disk disk;
	const struct account *user;
	struct relay relay;
	bool is_worker;
};

static int end_as(int status)
{
	if (WIFSIGNALED(status))
		worker_die_of(WTERMSIG(status));
	return WEXITSTATUS(status);
}

/* Returns the command's status as from wait(), or else the keeper's. */
static int run_keeper(struct job *job, struct error *err)
{
	pid_t keeper;
	int status;

	/* A worker's usual signal may be meant for the command. */
	if (job->is_worker)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	relay_block();
	keeper = namespace_fork(NULL, err);
	if (keeper < 0)
		return -1;
	if (!keeper)
		_exit(keeper_main(&job->disk, job->user, &job->relay));
	if (!job->is_worker)
		status = relay_report(&job->relay, keeper);
	else if (TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0)) < 0)
		return error_errno(err, "cannot wait for the job");
	return status ?: job->relay.shared->status;
}

/* A command's own failure says more than JOB_FAILED would, and so does an earlier one of ours. */
static int add_failure(int status, const struct error *failure, struct error *err)
{
	if (!status)
		return error_set(err, failure->code, "%s", failure->message);
	error_print(failure);
	return status;
}

static void watch_new_disks(const struct job *job)
{
	struct strings warnings = { 0 };

	namespace_fork_outside();
	watcher_replace(job->disk.device.id + 1, &warnings);
	error_print_warnings(&warnings);
}

static int run_on_disk(struct job *job, struct error *err)
{
	struct strings warnings = { 0 };
	int status = job_disk_make(&job->disk, &warnings, err);
	struct error failure;

	error_print_warnings(&warnings);
	if (!status) {
		status = run_keeper(job, err);
		watch_new_disks(job);
	}
	if (status >= 0 && job_disk_check(&job->disk, &failure))
		status = add_failure(status, &failure, err);
	if (control_dismiss(&job->disk.device, &failure))
		status = add_failure(status, &failure, err);
	return status < 0 ? -1 : end_as(status);
}

static int run(struct job *job, struct error *err)
{
	const struct mount_request mount = { .dir = job->disk.request->at };
	pid_t worker;

	if (mount_check_directory(&mount, err) || start_dir_note(err) ||
	    job_disk_plan(&job->disk, err) || relay_open(&job->relay, err))
		return -1;
	job->is_worker = job_disk_waits(&job->disk);
	worker = job->is_worker ? worker_fork(err) : 0;
	if (worker < 0)
		return -1;
	return worker ? end_as(relay_report(&job->relay, worker)) : run_on_disk(job, err);
}

int job_run(const struct job_request *request, struct error *err)
{
	struct account user = { 0 };
	struct job job = { .disk.request = request, .user = request->user ? &user : NULL };
	int result = job.user && account_find(request->user, &user, err) ? -1 : run(&job, err);

	account_release(&user);
	return result;
}
