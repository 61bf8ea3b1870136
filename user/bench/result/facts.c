// SPDX-License-Identifier: GPL-2.0
#include "bench/result/facts.h"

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

bool level_counts_commands(const struct level *level)
{
	return string_equal(level->op_unit, "commands");
}

/* Every other note ends in a full stop, which would spoil a command. */
bool note_has_command(const char *note)
{
	return !*note || note[strlen(note) - 1] != '.';
}
