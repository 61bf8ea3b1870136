// SPDX-License-Identifier: GPL-2.0
#include "bench/result/facts.h"

#include <libmount.h>
#include <string.h>

#include "lib/base/units.h"
#include "lib/block/filesystem.h"

static bool agree_on(const struct pairs *a, const struct pairs *b, const char *key)
{
	const char *left = pairs_get(a, key), *right = pairs_get(b, key);
	uint64_t left_bytes, right_bytes;

	if (left && right && !strcmp(key, KEY_BLOCK_SIZE) && !size_parse(left, &left_bytes, NULL) &&
	    !size_parse(right, &right_bytes, NULL))
		return left_bytes == right_bytes;
	return string_equal(left, right);
}

bool variants_equal(const struct pairs *a, const struct pairs *b)
{
	for (size_t i = 0; i < a->count; i++)
		if (!agree_on(a, b, a->items[i].key))
			return false;
	return a->count == b->count;
}

static bool sweeps(const struct result *result, const char *key)
{
	bool differs = false, has_levels = false;

	for (size_t i = 0; i < result->nr_runs; i++) {
		differs |= !agree_on(&result->runs->variant, &result->runs[i].variant, key);
		has_levels |= result->runs[i].nr_levels > 0;
	}
	return differs && has_levels;
}

const char *result_swept_key(const struct result *result)
{
	if (sweeps(result, KEY_BLOCK_SIZE))
		return KEY_BLOCK_SIZE;
	return sweeps(result, KEY_DEPTH) ? KEY_DEPTH : NULL;
}

char *run_label_without(const struct run *run, const char *key, const char *other_key)
{
	struct pairs rest = { 0 };
	char *label = NULL;

	for (size_t i = 0; i < run->variant.count; i++) {
		const struct pair *pair = &run->variant.items[i];

		if (!string_equal(pair->key, key) && !string_equal(pair->key, other_key))
			pairs_set(&rest, pair->key, pair->value);
	}
	pairs_join(&label, &rest);
	pairs_release(&rest);
	return label;
}

bool result_has_own_interval(const struct result *result)
{
	return pairs_get(&result->settings, "interval");
}

bool result_is_direct(const struct result *result)
{
	return string_equal(pairs_get(&result->settings, "direct"), "true");
}

bool run_is_unflushed(const struct run *run)
{
	return run->nr_levels && run->levels->nr_samples && run->levels->samples->unflushed;
}

bool runs_differ_in_flush(const struct run *a, const struct run *b)
{
	return run_is_unflushed(a) != run_is_unflushed(b) && !run_is_in_memory(a) &&
	       !run_is_in_memory(b);
}

bool runs_do_same_work(const struct run *a, const struct run *b)
{
	return !runs_differ_in_flush(a, b) && agree_on(&a->variant, &b->variant, "pattern") &&
	       agree_on(&a->variant, &b->variant, KEY_BLOCK_SIZE) &&
	       agree_on(&a->variant, &b->variant, KEY_DEPTH);
}

static const char *given_depth(const struct result *result, const struct run *run)
{
	return pairs_get(&run->variant, KEY_DEPTH) ?: pairs_get(&result->settings, KEY_DEPTH);
}

bool runs_differ_in_depth(const struct result *a, const struct run *run_a, const struct result *b,
			  const struct run *run_b)
{
	const char *left = given_depth(a, run_a), *right = given_depth(b, run_b);

	return left && right && strcmp(left, right) != 0;
}

bool run_is_in_memory(const struct run *run)
{
	return filesystem_is_memory(run->target.fs);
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

void dd_split_command(const struct dd_row *row, char **shared, char **own)
{
	const char *command = row->command, *output = strstr(command, " of=");
	const char *size = output ? strstr(output, " bs=") : NULL;
	const char *count = size ? strstr(size, " count=") : NULL, *flag;

	if (!count) {
		string_set(own, "%s", command);
		return;
	}
	flag = strchrnul(count + 1, ' ');
	string_set(shared, "%.*s%.*s", (int)(output - command), command, (int)(flag - size), size);
	string_set(own, "%.*s%s", (int)(size - output - 1), output + 1, flag);
}
