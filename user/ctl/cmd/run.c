// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>

#include "ctl/cmd/options.h"
#include "ctl/cmd/subcommand.h"
#include "ctl/job/job.h"

#define AT(field) offsetof(struct job_request, field)

static struct job_request request;

static const struct option_spec options[] = {
	OPTION_FROM(AT(from)),
	{ "size", "SIZE", "by default half of RAM, or that of --from", option_set_size, AT(size),
	  .letter = 's' },
	OPTION_LIMIT(AT(limit)),
	{ "fs", "TYPE", "of a new disk; ext4 by default", option_set_text, .offset = AT(fs) },
	OPTION_MKFS_OPTIONS(AT(mkfs_options)),
	OPTION_MOUNT_OPTIONS(AT(mount_options)),
	OPTION_TUNE(AT(tune)),
	{ "at", "DIR", "mount it here, and keep the working directory", option_set_text,
	  .offset = AT(at) },
	{ "user", "USER", "run as this user, who gets all of the disk", option_set_text,
	  .offset = AT(user) },
	{ 0 },
};

static int run(struct invocation *call, struct error *err)
{
	if (request.from && (request.fs || request.mkfs_options)) {
		error_format(err, EINVAL, "--%s is for a new disk, and does not go with --from",
			     request.fs ? "fs" : "mkfs-options");
		return WRONG_USAGE;
	}
	request.command = call->operands;
	return job_run(&request, err);
}

const struct subcommand cmd_run = {
	.name = "run",
	.operands = "-- COMMAND...",
	.least = 1,
	.most = INT_MAX,
	.help = "run a command on a disk of its own",
	.options = options,
	.fields = &request,
	.run = run,
	.comes_first = true,
	.runs_command = true,
	.failure_status = JOB_FAILED,
};
