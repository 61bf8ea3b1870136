// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/variant.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/engine/io.h"
#include "bench/workload/table.h"
#include "lib/base/array.h"
#include "lib/block/filesystem.h"
#include "lib/block/tuning.h"

#define DEFAULT_FILESYSTEM "ext4"
/* At the end of a key's name, it stands for any text. */
#define WILDCARD "NAME"

enum {
	KEY_HAS_OPTION = 1 << 0, /* an option of its name takes the list, so lists leave it out */
	KEY_ALONE_IS_INPUT = 1 << 1, /* a single value describes the input, and labels no variant */
	KEY_SHAPES_FILESYSTEM = 1 << 2,
};

/* One value of one key, on its way into a variant. */
struct assignment {
	struct variant *variant;
	const struct workload *workload;
	const struct axis *axis; /* NULL for --engine */
	const char *value; /* a key may put it into its usual form, for the label */
	const struct key *key;
	struct error *err;
};

/* Parsing, help and the usage checks follow from the table of these. */
struct key {
	const char *name;
	int (*set)(struct assignment *to);
	unsigned int flags;
	const struct target_kind *kind; /* if it names targets */
};

static int choose(struct assignment *to, const char *const *names, unsigned int allowed)
{
	int choice = choice_parse(to->value, names, allowed, to->err);

	if (choice >= 0)
		to->value = names[choice];
	return choice;
}

/* A string that lasts as long as @variant: the two, with @separator if both have any text. */
static char *join(struct variant *variant, const char *first, const char *separator,
		  const char *second)
{
	char **text = ARRAY_APPEND(variant->texts.items, variant->texts.count);

	string_set(text, "%s%s%s", first ?: "",
		   first && *first && second && *second ? separator : "", second ?: "");
	return *text;
}

/* Commas part the values of --vary, so a plus stands for one within a value. */
static const char *with_commas(struct assignment *to)
{
	char *text = join(to->variant, to->value, "", "");

	for (char *plus = text; (plus = strchr(plus, '+'));)
		*plus = ',';
	return text;
}

static int set_fs(struct assignment *to)
{
	to->value = to->variant->untuned_fs.type =
		string_lower(join(to->variant, to->value, "", ""));
	return 0;
}

/* These follow what --mount-options and --mkfs-options give, and so win. */
static int set_mount(struct assignment *to)
{
	struct fs_spec *fs = &to->variant->untuned_fs;

	fs->mount_options = join(to->variant, fs->mount_options, ",", with_commas(to));
	return 0;
}

static int set_mkfs(struct assignment *to)
{
	struct fs_spec *fs = &to->variant->untuned_fs;

	if (!strcasecmp(to->value, "none") || !strcasecmp(to->value, "defaults"))
		return 0;
	if (*to->value != '-')
		return error_set(
			to->err, EINVAL,
			"'%s' is not an option of mkfs; write none for no options, and + for a comma within a value",
			to->value);
	fs->mkfs_options = join(to->variant, fs->mkfs_options, " ", with_commas(to));
	return 0;
}

static int choose_switch(struct assignment *to, const char *off, const char *on, bool *is_on)
{
	int choice = choose(to, (const char *const[]){ off, on, NULL }, ALL_CHOICES);

	*is_on = choice > 0;
	return choice < 0 ? -1 : 0;
}

static int set_tune(struct assignment *to)
{
	return choose_switch(to, "none", "ram", &to->variant->is_tuned);
}

static int set_disks(struct assignment *to)
{
	return choose_switch(to, "one", "each", &to->variant->own_disks);
}

static int set_cgroups(struct assignment *to)
{
	return choose_switch(to, "one", "each", &to->variant->own_cgroups);
}

static int set_at_once(struct assignment *to)
{
	if (to->workload->without_filesystem)
		return error_set(to->err, EINVAL, "it does not apply to %s", to->workload->name);
	return count_parse_scaled(to->value, 1, MAX_CONCURRENCY, &to->variant->at_once, to->err);
}

static int set_writeback(struct assignment *to)
{
	if (!to->workload->can_start_writeback)
		return error_set(to->err, EINVAL, "it does not apply to %s", to->workload->name);
	return choose_switch(to, "kernel", "worker", &to->variant->params.starts_writeback);
}

static int set_engine(struct assignment *to)
{
	int choice;

	/* fio's names for the same. */
	if (!strcasecmp(to->value, "io_uring") || !strcasecmp(to->value, "io-uring"))
		to->value = engine_names[ENGINE_URING];
	else if (!strcasecmp(to->value, "psync"))
		to->value = engine_names[ENGINE_SYNC];
	choice = choose(to, engine_names, to->workload->engines | CHOICE(ENGINE_SYNC));
	to->variant->params.engine = choice;
	return choice < 0 ? -1 : 0;
}

static int set_target(struct assignment *to)
{
	to->variant->target.kind = to->key->kind;
	to->variant->target.path = to->value;
	return 0;
}

static int set_sharing(struct assignment *to)
{
	int choice = choose(to, sharing_names, to->workload->sharings);

	to->variant->params.sharing = choice;
	return choice < 0 ? -1 : 0;
}

static int set_pattern(struct assignment *to)
{
	int choice = choose(to, pattern_names, to->workload->patterns);

	to->variant->params.pattern = choice;
	return choice < 0 ? -1 : 0;
}

static int set_block_size(struct assignment *to)
{
	struct params *params = &to->variant->params;

	if (to->workload->compares_dd && !to->workload->skips_levels)
		return error_set(
			to->err, EINVAL,
			"for %s it sets only the block of dd, and cannot vary; try mdbench dd or raw",
			to->workload->name);
	params->block_size_text = to->value;
	params->several_block_sizes = to->axis->count > 1;
	return size_parse_up_to(to->value, IO_MAX_BLOCK_BYTES, &params->block_size, to->err);
}

static int set_depth(struct assignment *to)
{
	to->variant->params.several_depths = to->axis->count > 1;
	return count_parse_scaled(to->value, 1, IO_MAX_DEPTH, &to->variant->params.depth, to->err);
}

static int set_override(struct assignment *to)
{
	const struct override override = { to->axis->key, to->value,
					   string_starts(to->axis->key, "mdram.") };

	return overrides_add(&to->variant->overrides, override, to->err);
}

static const struct key keys[] = {
	{ "fs", set_fs, .flags = KEY_SHAPES_FILESYSTEM },
	{ "mkfs", set_mkfs, .flags = KEY_SHAPES_FILESYSTEM },
	{ "mount", set_mount, .flags = KEY_SHAPES_FILESYSTEM },
	{ "tune", set_tune, .flags = KEY_SHAPES_FILESYSTEM },
	{ "disks", .set = set_disks },
	{ "cgroups", .set = set_cgroups },
	{ "at-once", .set = set_at_once },
	{ "writeback", .set = set_writeback },
	{ "engine", .set = set_engine },
	{ "device", set_target, .kind = &device_kind },
	{ "dir", set_target, .kind = &directory_kind },
	{ "sharing", set_sharing, .flags = KEY_HAS_OPTION },
	{ "pattern", set_pattern, .flags = KEY_HAS_OPTION | KEY_ALONE_IS_INPUT },
	{ "block-size", set_block_size, .flags = KEY_HAS_OPTION },
	{ "depth", set_depth, .flags = KEY_HAS_OPTION },
	{ "sysctl." WILDCARD, .set = set_override },
	{ "mdram." WILDCARD, .set = set_override },
};

static const struct key *find_key(const char *name)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		const char *wildcard = strstr(key->name, WILDCARD);

		if (wildcard ? !strncmp(name, key->name, wildcard - key->name)
			     : !strcmp(name, key->name))
			return key;
	}
	return NULL;
}

struct choice_text variant_key_list(void)
{
	const char *names[ARRAY_SIZE(keys) + 1] = { 0 };

	for (size_t i = 0, count = 0; i < ARRAY_SIZE(keys); i++)
		if (!(keys[i].flags & KEY_HAS_OPTION))
			names[count++] = keys[i].name;
	return choice_list(names, ALL_CHOICES, ", ", ", ");
}

size_t request_varied_targets(const struct request *request)
{
	size_t count = 0;

	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
		count += key->kind && axes_find(&request->axes, key->name);
	return count;
}

const struct target_kind *request_target_kind(const struct request *request)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
		if (key->kind && axes_find(&request->axes, key->name))
			return key->kind;
	return request->target.kind;
}

bool request_shapes_filesystem(const struct request *request)
{
	const struct fs_spec *fs = &request->fs;

	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++)
		if ((key->flags & KEY_SHAPES_FILESYSTEM) && axes_find(&request->axes, key->name))
			return true;
	return fs->type || fs->mkfs_options || fs->mount_options;
}

static int refuse_key(const char *name, struct error *err)
{
	struct nearest nearest = { .typed = name, .length = strlen(name) };
	const char *names[ARRAY_SIZE(keys) + 1] = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		names[i] = keys[i].name;
		nearest_consider(&nearest, names[i]);
	}
	error_format(err, EINVAL, "no such key for --vary");
	if (nearest.name)
		return error_hint(err, "did you mean %s?", nearest.name);
	return error_hint(err, "use %s", choice_list(names, ALL_CHOICES, ", ", " or ").text);
}

static int assign(struct assignment *to)
{
	const struct key *key = find_key(to->axis->key);
	struct pairs *labels = &to->variant->labels;

	if (!key)
		return refuse_key(to->axis->key, to->err);
	if (!workload_takes(to->workload, key->name))
		return error_set(to->err, EINVAL, "it does not apply to %s", to->workload->name);
	to->key = key;
	if (key->set(to))
		return -1;
	/* Only mount options can come twice. */
	if (to->axis->count > 1 || !(key->flags & KEY_ALONE_IS_INPUT))
		pairs_set(labels, to->axis->key,
			  join(to->variant, pairs_get(labels, to->axis->key), "+", to->value));
	return 0;
}

bool variant_runs_programs(const struct variant *variant)
{
	return variant->params.argv || variant->params.engine == ENGINE_TAR;
}

/* Follows the last assignment, since the keys may come in any order. */
static int complete(struct variant *variant, struct error *err)
{
	const struct fs_spec *own = &variant->untuned_fs;
	struct tuning tuning = tuning_for_ram(variant->is_tuned ? own->type : NULL);

	variant->fs = *own;
	if (*tuning.mkfs && !tuning_clashes(own->type, own->mkfs_options))
		variant->fs.mkfs_options = join(variant, tuning.mkfs, " ", own->mkfs_options);
	if (*tuning.mount)
		variant->fs.mount_options = join(variant, tuning.mount, ",", own->mount_options);
	if (filesystem_is_memory(own->type)) {
		variant->target.kind = &memory_kind;
		variant->target.path = NULL;
	}
	if (variant->own_disks && variant->target.path)
		return error_set(err, EINVAL,
				 "disks=each makes its own scratch disks, so it cannot use %s",
				 variant->target.path);
	if (variant->own_disks && variant->params.sharing == SHARING_SHARED)
		return error_set(
			err, EINVAL,
			"with disks=each, the workers cannot share files; add --sharing=private");
	if (variant->own_cgroups && !variant_runs_programs(variant))
		return error_set(err, EINVAL,
				 "cgroups=each needs processes; use exec, or extract --engine=tar");
	if (variant->params.starts_writeback && variant_runs_programs(variant))
		return error_set(err, EINVAL,
				 "tar cannot do writeback=worker; use another --engine");
	return 0;
}

int variant_derive(const struct variant *base, const struct workload *workload,
		   const struct key_value *changes, size_t count, struct variant *variant,
		   struct error *err)
{
	*variant = *base;
	variant->labels = (struct pairs){ 0 };
	variant->texts = (struct strings){ 0 };
	for (size_t i = 0; i < count; i++) {
		const struct axis axis = { .key = changes[i].key, .count = 1 };
		struct assignment to = { variant, workload, &axis, changes[i].value, NULL, err };

		if (assign(&to))
			return -1;
	}
	return complete(variant, err);
}

/* The last axis changes fastest. */
static int make_variant(const struct request *request, size_t number, size_t total,
			struct variant *variant, struct error *err)
{
	struct assignment to = { variant, request->workload, NULL, request->engine, NULL, err };

	*variant = (struct variant){ .params = request->params,
				     .untuned_fs = request->fs,
				     .target = request->target };
	if (!request->fs.type)
		variant->untuned_fs.type = DEFAULT_FILESYSTEM;
	variant->params.engine = to.workload->engines ? ENGINE_URING : ENGINE_SYNC;
	if (request->engine && set_engine(&to))
		return error_prefix(err, "--engine, for %s", to.workload->name);
	for (size_t i = 0; i < request->axes.count; i++) {
		to.axis = &request->axes.items[i];
		total /= to.axis->count;
		to.value = to.axis->values[number / total % to.axis->count];
		if (assign(&to))
			return error_prefix(err, "%s", to.axis->key);
	}
	return complete(variant, err);
}

static int check_variants(const struct request *request, struct variants *variants,
			  struct error *err)
{
	const struct workload *workload = request->workload;
	unsigned int patterns = 0;
	bool needs_device = false, has_mkfs = false;

	for (size_t i = 0; i < variants->count; i++) {
		const struct target_kind *kind = variants->items[i].target.kind;

		patterns |= CHOICE(variants->items[i].params.pattern);
		needs_device |= !kind || !kind->is_filesystem;
		has_mkfs |= variants->items[i].fs.mkfs_options != NULL;
	}
	if (!needs_device && (request_target_kind(request) || has_mkfs))
		return error_set(err, EINVAL, "%s has no device and no mkfs; leave out %s",
				 variants->items->fs.type,
				 !has_mkfs		    ? "the device"
				 : request->fs.mkfs_options ? "--mkfs-options"
							    : "--vary mkfs");
	for (size_t i = 0; i < variants->count; i++) {
		variants->items[i].params.patterns = patterns;
		if (workload->check && workload->check(&variants->items[i].params, err))
			return -1;
	}
	return 0;
}

/* A name that the user gave twice is two targets, so it is the pointers that are compared. */
static void number_targets(struct variants *variants)
{
	size_t count = 0;

	for (size_t i = 0; i < variants->count; i++) {
		struct variant *variant = &variants->items[i], *first = variants->items;

		while (first->target.path != variant->target.path ||
		       first->target.kind != variant->target.kind)
			first++;
		variant->target_index = first == variant ? count++ : first->target_index;
	}
}

int variants_expand(const struct request *request, struct variants *variants, struct error *err)
{
	size_t total = 1;

	variants->count = 0;
	for (size_t i = 0; i < request->axes.count; i++) {
		total *= request->axes.items[i].count;
		if (total > MAX_VARIANTS)
			return error_set(err, E2BIG,
					 "--vary: more than the limit of %d combinations",
					 MAX_VARIANTS);
	}
	for (size_t number = 0; number < total; number++)
		if (make_variant(request, number, total, &variants->items[variants->count++], err))
			return -1;
	number_targets(variants);
	return check_variants(request, variants, err);
}

void variant_release(struct variant *variant)
{
	pairs_release(&variant->labels);
	strings_release(&variant->texts);
}

void variants_release(struct variants *variants)
{
	for (size_t i = 0; i < variants->count; i++)
		variant_release(&variants->items[i]);
}
