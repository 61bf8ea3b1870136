// SPDX-License-Identifier: GPL-2.0
#include "bench/plan/keys.h"

#include <errno.h>
#include <string.h>

#include "bench/engine/io.h"
#include "bench/workload/table.h"
#include "lib/base/array.h"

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

/* Commas part the values of --vary, so a plus stands for one within a value. */
static const char *with_commas(struct assignment *to)
{
	char *text = variant_join(to->variant, to->value, "", "");

	for (char *plus = text; (plus = strchr(plus, '+'));)
		*plus = ',';
	return text;
}

static int set_fs(struct assignment *to)
{
	to->value = to->variant->untuned_fs.type =
		string_lower(variant_join(to->variant, to->value, "", ""));
	return 0;
}

/* These follow what --mount-options and --mkfs-options give, and so win. */
static int set_mount(struct assignment *to)
{
	struct fs_spec *fs = &to->variant->untuned_fs;

	fs->mount_options = variant_join(to->variant, fs->mount_options, ",", with_commas(to));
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
	fs->mkfs_options = variant_join(to->variant, fs->mkfs_options, " ", with_commas(to));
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

int keys_assign(struct variant *variant, const struct workload *workload, const struct axis *axis,
		const char *value, struct error *err)
{
	const struct key *key = find_key(axis->key);
	struct assignment to = { variant, workload, axis, value, key, err };
	struct pairs *labels = &variant->labels;

	if (!key)
		return refuse_key(axis->key, err);
	if (!workload_takes(workload, key->name))
		return error_set(err, EINVAL, "it does not apply to %s", workload->name);
	if (key->set(&to))
		return -1;
	/* Only mount options can come twice. */
	if (axis->count > 1 || !(key->flags & KEY_ALONE_IS_INPUT))
		pairs_set(labels, axis->key,
			  variant_join(variant, pairs_get(labels, axis->key), "+", to.value));
	return 0;
}

int keys_assign_engine(struct variant *variant, const struct workload *workload, const char *value,
		       struct error *err)
{
	return set_engine(&(struct assignment){ variant, workload, NULL, value, NULL, err });
}
