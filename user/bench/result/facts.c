// SPDX-License-Identifier: GPL-2.0
#include "bench/result/facts.h"

#include <libmount.h>
#include <string.h>

bool result_is_direct(const struct result *result)
{
	return string_equal(pairs_get(&result->settings, "direct"), "true");
}

bool runs_do_same_work(const struct run *a, const struct run *b)
{
	return string_equal(pairs_get(&a->variant, "pattern"), pairs_get(&b->variant, "pattern"));
}

bool run_is_in_memory(const struct run *run)
{
	return string_equal(run->target.fs, "tmpfs") || string_equal(run->target.fs, "ramfs");
}

bool run_made_filesystem(const struct run *run)
{
	return run->target.fs && !string_equal(run->target.kind, "directory") &&
	       !string_equal(run->target.kind, "file");
}

bool run_mounted_sync(const struct run *run)
{
	const char *options = run->target.mount_options;

	return options && (!mnt_optstr_get_option(options, "sync", NULL, NULL) ||
			   !mnt_optstr_get_option(options, "dirsync", NULL, NULL));
}

bool run_shares_files(const struct result *result, const struct run *run)
{
	const char *sharing =
		pairs_get(&run->variant, "sharing") ?: pairs_get(&result->settings, "sharing");

	return sharing && strcmp(sharing, "private") != 0;
}

bool run_is_on_stand_in(const struct run *run)
{
	return run->target.scratch && string_equal(run->target.kind, "loop");
}

bool level_counts_commands(const struct level *level)
{
	return string_equal(level->op_unit, "commands");
}

const char *helper_job(const char *name)
{
	const char *sign = string_starts(name, "kworker/") ? strpbrk(name, "+-") : NULL;

	return sign ? sign + 1 : name;
}

enum time_kind helper_kind(const char *name)
{
	const char *job = helper_job(name);

	if (string_starts(job, "flush-"))
		return TIME_WRITEBACK;
	if (string_starts(job, "jbd2/") || string_starts(job, "xfs-cil/") ||
	    string_starts(job, "btrfs-transacti"))
		return TIME_JOURNAL;
	return TIME_UNEXPLAINED;
}

/* Every other note ends in a full stop, which would spoil a command. */
bool note_has_command(const char *note)
{
	return !*note || note[strlen(note) - 1] != '.';
}
