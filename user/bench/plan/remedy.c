// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/remedy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/analysis/stats/stats.h"
#include "bench/analysis/stats/summary.h"
#include "bench/result/facts.h"
#include "lib/base/array.h"
#include "lib/block/filesystem.h"

#define MOST_CHANGES 2
#define LEAST_SHARE 0.1 /* of the loss or of the time, that is worth a remedy */

#define LIMIT(name) CHOICE(BOTTLENECK_##name)
/* What saves work helps whichever thread or device had to do it. */
#define ANY_LIMIT ALL_CHOICES

/* Two remedies that change the same thing are not tried together. */
enum {
	CHANGES_CHECKSUMS = 1 << 0,
	CHANGES_EXTENTS = 1 << 1,
	CHANGES_CROWD = 1 << 2, /* how many workers meet at one flusher or lock */
	CHANGES_DIRTY_LIMIT = 1 << 3,
	CHANGES_MOUNT = 1 << 4,
	CHANGES_FORMAT = CHANGES_CHECKSUMS | CHANGES_EXTENTS,
	/* It gives up so much safety that it must not hide the best of the rest. */
	STANDS_ALONE = 1 << 5,
};

struct remedy_spec {
	const char *name; /* NULL for fewer workers, whose number is in the name and the value */
	bool (*applies)(const struct remedy_base *base, const struct remedy_spec *spec);
	unsigned int limits; /* that it could lift */
	unsigned int flags;
	struct key_value changes[MOST_CHANGES];
	const char *cost;
};

static const struct level *top_level(const struct remedy_base *base)
{
	return &base->run->levels[base->run->nr_levels - 1];
}

static bool writes_back(const struct remedy_base *base)
{
	return !base->plan->workload->without_filesystem && !run_is_in_memory(base->run) &&
	       level_median(top_level(base), sample_written_bytes) > 0;
}

static bool has_several_workers(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return top_level(base)->concurrency > 1;
}

static bool can_take_turns(const struct remedy_base *base, const struct remedy_spec *spec)
{
	return has_several_workers(base, spec) && !base->plan->workload->without_filesystem &&
	       !base->variant->at_once;
}

/* The work is to look up an absolute path, so it changes with the path. */
static bool walks_paths(const struct remedy_base *base)
{
	return (base->run->derived.work & WORK_COUNTS_COMPONENTS) &&
	       base->variant->params.sharing != SHARING_PRIVATE;
}

static bool is_untuned(const struct remedy_base *base, const char *type)
{
	return writes_back(base) && !base->variant->is_tuned &&
	       string_equal(base->run->target.fs, type);
}

static bool is_plain_ext4(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return is_untuned(base, "ext4");
}

static bool is_plain_xfs(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return is_untuned(base, "xfs");
}

static bool ext4_lacks_it(const struct remedy_base *base, const struct remedy_spec *spec)
{
	const struct fs_spec *fs = &base->variant->fs;
	const char *value = spec->changes[0].value, *feature = strchr(value, '^');

	return writes_back(base) && string_equal(base->run->target.fs, "ext4") &&
	       !filesystem_has_option(fs->mount_options, value) &&
	       !(feature && strstr(fs->mkfs_options ?: "", feature));
}

static bool is_another_filesystem(const struct remedy_base *base, const struct remedy_spec *spec)
{
	return !base->plan->workload->without_filesystem && !run_is_in_memory(base->run) &&
	       !string_equal(base->run->target.fs, spec->changes[0].value) &&
	       (run_made_filesystem(base->run) || !walks_paths(base));
}

static bool shares_a_disk(const struct remedy_base *base, const struct remedy_spec *spec)
{
	return has_several_workers(base, spec) && !base->variant->own_disks &&
	       base->variant->params.sharing != SHARING_SHARED;
}

static bool shares_a_flusher(const struct remedy_base *base, const struct remedy_spec *spec)
{
	return has_several_workers(base, spec) && writes_back(base) && !base->variant->own_disks &&
	       !base->variant->own_cgroups && variant_runs_programs(base->variant);
}

static bool leaves_writeback(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return writes_back(base) && base->plan->workload->can_start_writeback &&
	       !base->variant->params.starts_writeback && !variant_runs_programs(base->variant);
}

static bool passes_dirty_threshold(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return writes_back(base) && level_median(top_level(base), sample_written_bytes) >
					    (double)base->run->dirty_threshold_bytes;
}

static bool flushes_late(const struct remedy_base *base, const struct remedy_spec *spec)
{
	const struct level_summary *top = &top_level(base)->derived;

	return writes_back(base) && !passes_dirty_threshold(base, spec) &&
	       top->flush_seconds > LEAST_SHARE * top->seconds;
}

static bool shares_files(const struct remedy_base *base, const struct remedy_spec *spec)
{
	return has_several_workers(base, spec) &&
	       base->variant->params.sharing != SHARING_PRIVATE && !walks_paths(base);
}

static bool shares_paths(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return walks_paths(base);
}

static bool is_mounted_sync(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return filesystem_has_option(base->variant->fs.mount_options, "sync");
}

static double driver_wait_share(const struct sample *sample)
{
	return quotient(sample->usage.device.lock_wait_seconds, sample->seconds);
}

static bool waits_in_driver(const struct remedy_base *base, const struct remedy_spec *spec)
{
	(void)spec;
	return level_median(top_level(base), driver_wait_share) > LEAST_SHARE;
}

#define NO_CHECKSUMS "Damage to the filesystem's metadata goes unnoticed."
#define OLD_DATA "On a real disk, a failed write can leave old data in a new file."
#define NEW_FILESYSTEM "It has its own limits, and its own behaviour after a crash."

static const struct remedy_spec specs[] = {
	{ "a disk for each worker", shares_a_disk, ANY_LIMIT, CHANGES_CROWD,
	  .changes = { { "disks", "each" } },
	  .cost = "Jobs cannot share files, and a job's files go with its disk." },
	{ "the settings for RAM", is_plain_ext4, ANY_LIMIT, CHANGES_FORMAT,
	  .changes = { { "tune", "ram" } }, .cost = NO_CHECKSUMS " " OLD_DATA },
	{ "the settings for RAM", is_plain_xfs, ANY_LIMIT, CHANGES_FORMAT,
	  .changes = { { "tune", "ram" } },
	  .cost = "Less of a damaged filesystem can be repaired." },
	{ "dioread_lock", ext4_lacks_it, ANY_LIMIT, CHANGES_EXTENTS,
	  .changes = { { "mount", "dioread_lock" } }, .cost = OLD_DATA },
	{ "no metadata checksums", ext4_lacks_it, ANY_LIMIT, CHANGES_CHECKSUMS,
	  .changes = { { "mkfs", "-O ^metadata_csum" } }, .cost = NO_CHECKSUMS },
	{ "no journal + the settings for RAM",
	  ext4_lacks_it,
	  ANY_LIMIT,
	  CHANGES_FORMAT | STANDS_ALONE,
	  { { "mkfs", "-O ^has_journal" }, { "tune", "ram" } },
	  "A crash can corrupt the filesystem. " NO_CHECKSUMS " " OLD_DATA },
	{ "a cgroup for each worker", shares_a_flusher, LIMIT(SERIAL) | LIMIT(LOCKS), CHANGES_CROWD,
	  .changes = { { "cgroups", "each" } } },
	{ "write-back by each worker", leaves_writeback, LIMIT(SERIAL) | LIMIT(DEVICE) | LIMIT(CPU),
	  CHANGES_DIRTY_LIMIT, .changes = { { "writeback", "worker" } } },
	{ "a higher dirty limit",
	  passes_dirty_threshold,
	  LIMIT(SERIAL) | LIMIT(DEVICE),
	  CHANGES_DIRTY_LIMIT,
	  { { "sysctl.vm.dirty_ratio", "60" }, { "sysctl.vm.dirty_background_ratio", "40" } },
	  "A power cut can lose more data, on every disk of the machine." },
	{ "earlier write-back", flushes_late, LIMIT(SERIAL) | LIMIT(DEVICE), CHANGES_DIRTY_LIMIT,
	  .changes = { { "sysctl.vm.dirty_background_bytes", "1048576" } },
	  .cost = "None in safety, but it holds for every disk of the machine." },
	{ REMEDY_PRIVATE, shares_files, ANY_LIMIT, .changes = { { "sharing", "private" } },
	  .cost = "The workers cannot share files." },
	{ REMEDY_PRIVATE " and bare file names", shares_paths, ANY_LIMIT,
	  .changes = { { "sharing", "private" } },
	  .cost = "The program must name its files from its own directory." },
	{ REMEDY_ASYNC, is_mounted_sync, ANY_LIMIT, CHANGES_MOUNT,
	  .changes = { { "mount", "async" } },
	  .cost = "A power cut loses what programs have not synced." },
	{ REMEDY_QUEUE_LOCKS, waits_in_driver, ANY_LIMIT, CHANGES_CROWD,
	  .changes = { { "mdram.locking", "queue" } } },
	{ NULL, can_take_turns, ANY_LIMIT, CHANGES_CROWD, .changes = { { "at-once", NULL } } },
	{ "ext4", is_another_filesystem, ANY_LIMIT, CHANGES_FORMAT, .changes = { { "fs", "ext4" } },
	  .cost = NEW_FILESYSTEM },
	{ "XFS", is_another_filesystem, ANY_LIMIT, CHANGES_FORMAT, .changes = { { "fs", "xfs" } },
	  .cost = NEW_FILESYSTEM },
	{ "btrfs", is_another_filesystem, ANY_LIMIT, CHANGES_FORMAT,
	  .changes = { { "fs", "btrfs" } }, .cost = NEW_FILESYSTEM },
	{ "tmpfs", is_another_filesystem, ANY_LIMIT, STANDS_ALONE, .changes = { { "fs", "tmpfs" } },
	  .cost = "The files reach no disk, and are lost at unmount or when the power goes." },
};

static remedy_set bit_of(const struct remedy_spec *spec)
{
	return (remedy_set)1 << (spec - specs);
}

/* Where the verdict names no limit, none is ruled out. */
static unsigned int limits_met(const struct verdict *verdict)
{
	unsigned int limits = CHOICE(verdict->bottleneck);

	if (limits & (LIMIT(NONE) | LIMIT(INCONCLUSIVE)))
		return ANY_LIMIT;
	for (size_t i = 0; i < verdict->nr_limits; i++)
		if (verdict->limits[i].share >= LEAST_SHARE)
			limits |= CHOICE(verdict->limits[i].bottleneck);
	return limits;
}

remedy_set remedies_choose(const struct remedy_base *base)
{
	unsigned int limits = limits_met(&base->run->verdict);
	remedy_set set = 0;

	for (const struct remedy_spec *spec = specs; spec < specs + ARRAY_SIZE(specs); spec++)
		if ((spec->limits & limits) && spec->applies(base, spec))
			set |= bit_of(spec);
	return set;
}

static const struct remedy_spec *first_of(remedy_set set)
{
	return &specs[__builtin_ctz(set)];
}

static unsigned int flags_of(remedy_set set)
{
	unsigned int flags = 0;

	for (; set; set &= set - 1)
		flags |= first_of(set)->flags;
	return flags;
}

bool remedies_combine(remedy_set a, remedy_set b)
{
	return !(flags_of(a) & flags_of(b)) && !(flags_of(a | b) & STANDS_ALONE);
}

/* The fastest of the lower levels. Without any, half of the workers. */
static unsigned int fewer_workers(const struct remedy_base *base)
{
	const struct level *top = top_level(base), *best = base->run->levels;

	for (const struct level *level = best; level < top; level++)
		if (level->derived.ops_per_s > best->derived.ops_per_s)
			best = level;
	return best < top ? best->concurrency : top->concurrency / 2;
}

/* A filesystem in memory has no device for them to apply to. */
static void drop_mdram_settings(struct overrides *overrides)
{
	size_t kept = 0;

	for (size_t i = 0; i < overrides->count; i++)
		if (!overrides->items[i].is_mdram)
			overrides->items[kept++] = overrides->items[i];
	overrides->count = kept;
}

/* Another type would refuse the options that are particular to this one. */
static char *drop_own_options(struct fs_spec *fs)
{
	char *common = filesystem_common_options(fs->mount_options);

	fs->mkfs_options = NULL;
	fs->mount_options = common;
	return common;
}

int remedies_apply(const struct remedy_base *base, remedy_set set, struct variant *variant,
		   struct error *err)
{
	struct key_value changes[MOST_CHANGES * ARRAY_SIZE(specs)];
	struct variant from = *base->variant;
	char workers[16], *options = NULL;
	size_t count = 0;
	int result;

	*variant = (struct variant){ 0 };
	if ((flags_of(set) & (CHANGES_FORMAT | CHANGES_MOUNT)) && !run_made_filesystem(base->run))
		return error_set(err, EPERM, "mdbench did not make this filesystem");
	snprintf(workers, sizeof(workers), "%u", fewer_workers(base));
	for (; set; set &= set - 1) {
		const struct key_value *own = first_of(set)->changes;

		if (!strcmp(own->key, "fs") && !options)
			options = drop_own_options(&from.untuned_fs);
		for (size_t i = 0; i < MOST_CHANGES && own[i].key; i++)
			changes[count++] =
				(struct key_value){ own[i].key, own[i].value ?: workers };
	}
	result = variant_derive(&from, base->plan->workload, changes, count, variant, err);
	*ARRAY_APPEND(variant->texts.items, variant->texts.count) = options;
	if (filesystem_is_memory(variant->fs.type))
		drop_mdram_settings(&variant->overrides);
	return result;
}

void remedies_describe(const struct remedy_base *base, remedy_set set, struct remedy *remedy)
{
	unsigned int workers = fewer_workers(base);

	for (; set; set &= set - 1) {
		const struct remedy_spec *spec = first_of(set);
		char *name = NULL;

		string_set(&name, "%u worker%s at a time", workers, workers == 1 ? "" : "s");
		string_append(&remedy->name, " + ", "%s", spec->name ?: name);
		if (spec->cost)
			string_append(&remedy->cost, " ", "%s", spec->cost);
		free(name);
	}
	if (!remedy->cost)
		string_set(&remedy->cost, "None.");
}
